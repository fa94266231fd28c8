"""The rules of daily runs, in SQLite, against their promises. test_days.py runs them on Spark."""

import sqlite3
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.corpus import day_rules as rules

POSTS = st.integers(0, 11)


class Run(NamedTuple):
    posts: set[int]
    notices: set[int]
    day: int
    model: int
    replace: bool


def runs(replace):
    run = st.builds(
        Run,
        st.sets(POSTS),
        st.sets(POSTS, max_size=2),
        st.integers(0, 2),
        st.integers(0, 1),
        replace,
    )
    return st.lists(run, min_size=1, max_size=6)


def day_of(post, run):
    """Every fourth post has no time, and goes with its run."""
    return run.day if post % 4 == 3 else post % 4


def apply(run, stored, withdrawn):
    """`stored` is a list of rows, so that a post could stand in it twice."""
    database = sqlite3.connect(":memory:")
    arrived = [(post, post, day_of(post, run), "", run.model) for post in run.posts]
    for name, rows in (("arrived", arrived), ("stored", stored)):
        database.execute(f"CREATE TABLE {name} (post_key, id, day, arrival, version)")
        database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
    for name, ids in (("notices", run.notices - withdrawn), ("withdrawn", run.notices | withdrawn)):
        database.execute(f"CREATE TABLE {name} (id)")
        database.executemany(f"INSERT INTO {name} VALUES (?)", [(post,) for post in ids])
    tables = {name: name for name in ("arrived", "stored", "notices", "withdrawn")}
    query = rules.CHANGES.format(
        **tables, known="stored", replace=run.replace, first=run.day, last=run.day
    )
    changes = database.execute(query).fetchall()
    database.close()
    coming = (row for row in changes if row[3] in (rules.ADDED, rules.RENEWED))
    staying = [row for row in stored if row[0] not in {change[0] for change in changes}]
    return staying + [(post, post, day, "", run.model) for post, day, _, _ in coming], changes


@settings(max_examples=300)
@given(runs(replace=st.just(False)), st.data())
def test_any_order_and_repetition_stores_every_post_once_less_the_withdrawn(some_runs, data):
    repeated = some_runs + data.draw(st.lists(st.sampled_from(some_runs), max_size=4))
    stored, withdrawn, last_model = [], set(), {}
    for run in data.draw(st.permutations(repeated)):
        stored, _ = apply(run, stored, withdrawn)
        withdrawn |= run.notices
        last_model |= dict.fromkeys(run.posts, run.model)
        expected = [(post, model) for post, model in last_model.items() if post not in withdrawn]
        assert sorted((row[0], row[4]) for row in stored) == sorted(expected)


@given(runs(replace=st.booleans()))
def test_replacing_removes_only_what_the_input_lacks_of_its_days_and_counts_it(some_runs):
    stored, withdrawn = [], set()
    for run in some_runs:
        before = {row[0]: row[2] for row in stored}
        stored, changes = apply(run, stored, withdrawn)
        withdrawn |= run.notices
        gone = {post for post, day in before.items() if run.replace and day == run.day}
        gone -= run.posts | withdrawn
        assert sorted(row[0] for row in changes if row[3] == rules.REPLACED) == sorted(gone)
        expected = (before.keys() | run.posts) - gone - withdrawn
        assert sorted(row[0] for row in stored) == sorted(expected)
        assert all(before.get(row[0], row[2]) == row[2] for row in stored), "a post moved"
