from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hefspark.scores.key import ScoreKey
from hefspark.scores.shares import share_interval, summarize_scores


def interval(by_author):
    """by_author: (authors, posts) shares."""
    share = by_author.mean()
    residuals = ((by_author - share).sum(axis=1) ** 2).sum()
    return share_interval(*map(np.array, (share, residuals, by_author.size, len(by_author))))


def test_weekly_shares_are_the_means_without_smoothing(command, demo_run, demo_scores, tmp_path):
    out = tmp_path / "weeks.csv"
    command(
        "summarize", demo_run, "--by", "week", "lang", "--set", "time_zone=Asia/Tokyo", "--out", out
    )
    table = pd.read_csv(out)
    week = demo_scores["tokyo"].dt.tz_localize(None).dt.to_period("W").dt.start_time.astype(str)
    groups = demo_scores.groupby([week, "lang"])
    assert len(table) == 15 * len(groups)
    for row in table.itertuples():
        posts = groups.get_group((row.week, row.lang))[row.aspect]
        assert (row.posts, row.share) == (len(posts), pytest.approx(posts.mean(), abs=1e-6))
        assert 0 <= row.low < row.share < row.high <= 1


def test_the_screen_shows_the_whole_when_nothing_groups(command, demo_run, demo_scores):
    printed = command("summarize", demo_run, "--aspect", "eating")
    assert f"All: {len(demo_scores)} posts" in printed
    assert f"Eating  {demo_scores['Eating'].mean():6.1%}" in printed


def test_an_unknown_column_is_named_with_the_way_to_keep_it(command, demo_run):
    assert "input.keep=region" in command("summarize", demo_run, "--by", "region", status=1)


def test_lists_nulls_and_authors_are_grouped_whatever_the_sessions_zone(spark):
    sunday_night = datetime(2026, 6, 7, 23, 30, tzinfo=UTC)
    rows = [
        *((f"a{n}", "ann", sunday_night, ["x", "x", "y"], "A", 1.0, 0.0) for n in range(5)),
        *((f"b{n}", "bob", sunday_night, ["x"], "B", 0.0, 1.0) for n in range(5)),
        ("c", None, None, [], "A", 0.75, 0.25),
        ("unscored", None, None, [], None, None, None),
    ]
    schema = "id string, user_id string, created_at timestamp, `tag.s` array<string>"
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    scores = session.createDataFrame(rows, f"{schema}, aspect string, p_a double, p_b double")
    key = ScoreKey(["A", "B"], 0, "Asia/Tokyo")
    table = summarize_scores(scores, key, ["weekday", "hour", "tag.s"], ["A"]).to_pylist()
    assert [tuple(row.values())[:-2] for row in table] == [
        ("Mon", 8, "x", "A", 10, 0.5),
        ("Mon", 8, "y", "A", 5, 1.0),
        (None, None, None, "A", 1, 0.75),
    ]
    assert (table[0]["low"], table[0]["high"]) == pytest.approx(
        interval(np.repeat([[1], [0]], 5, 1))
    )


@pytest.mark.parametrize("hits", [0, 3, 40])
def test_one_authors_all_or_nothing_posts_get_wilsons_interval(hits):
    wilson = stats.binomtest(hits, 40).proportion_ci(method="wilson")
    assert interval((np.arange(40) < hits)[None]) == pytest.approx(tuple(wilson), abs=1e-5)


@pytest.mark.parametrize(
    ("authors", "posts", "share"), [(30, 40, 0.2), (8, 200, 0.3), (25, 1, 0.02)]
)
def test_intervals_hold_the_true_share_when_authors_have_habits(authors, posts, share):
    rng = np.random.default_rng(0)
    habits = rng.beta(4 * share, 4 * (1 - share), (500, authors, 1))
    samples = (rng.random((500, authors, posts)) < habits) * 1.0
    assert np.mean([low <= share <= high for low, high in map(interval, samples)]) >= 0.92
