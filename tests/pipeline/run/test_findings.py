import math
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.model.term_tables import count_terms
from hefspark.pipeline.run import timeline, totals
from hefspark.pipeline.run.examples import Wanted, draw_examples
from hefspark.pipeline.run.peaks import aspect_counts, find_spans, topic_counts
from hefspark.pipeline.run.topic_lists import coherence
from hefspark.scores import local_rows
from hefspark.scores.measures import Measure
from hefspark.scores.table import Scores
from hefspark.settings import Settings

LETTERS = "abcdefghijklmn"
ZONE = "Asia/Kathmandu"
QUAKE = (pd.Timestamp("2021-03-11") - pd.Timestamp(0)).days


def made_posts(seed=0, count=20_000):
    """Two years in which nothing happens. A post is wholly about Rare one time in fifty."""
    random = np.random.default_rng(seed)
    seconds = pd.to_timedelta(random.integers(730 * 86_400, size=count), "s")
    return pd.DataFrame(
        {
            "id": np.arange(count).astype(str),
            "text": [f"post {number}" for number in range(count)],
            "created_at": pd.Timestamp("2020-01-01", tz=ZONE) + seconds,
            "has_time": random.random(count) < 0.8,
            "user_id": random.integers(30, size=count).astype(str),
            "topic": random.integers(20, size=count).astype("int32"),
            "p_rare": (random.random(count) < 0.02) * 1.0,
        }
    )


def as_scores(posts):
    aspect = np.where(posts["p_rare"] > 0.5, "Rare", "Usual")
    posts = posts.assign(p_usual=1 - posts["p_rare"], aspect=aspect, aspects=[[a] for a in aspect])
    scores = Scores.open(posts, Settings(time_zone=ZONE))
    return scores, Measure.of_aspects(scores)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_stands_out_where_nothing_happened(seed):
    scores, measure = as_scores(made_posts(seed))
    assert find_spans(aspect_counts(scores, measure)) == find_spans(topic_counts(scores, 20)) == []


def test_what_happened_to_everyone_outranks_one_authors_busy_day():
    posts = made_posts()
    is_quake = posts["created_at"].dt.strftime("%F").between("2021-03-11", "2021-03-13")
    posts.loc[is_quake & (posts.index % 2 == 0), ["p_rare", "topic"]] = 1.0, 7
    busy = posts.head(150).assign(created_at=pd.Timestamp("2020-06-01", tz=ZONE), user_id="busy")
    scores, measure = as_scores(pd.concat([posts, busy.assign(p_rare=1.0, topic=np.int32(3))]))
    first, second = find_spans(aspect_counts(scores, measure))
    assert (first.subject, first.first, first.last) == (0, QUAKE, QUAKE + 2)
    assert (first.posts, first.share) == (is_quake.sum(), posts["p_rare"][is_quake].mean())
    assert first.usual_share == pytest.approx(0.02, abs=0.005)
    assert second.first == second.last == QUAKE - 283
    assert [span.subject for span in find_spans(topic_counts(scores, 20))][:1] == [7]


def test_totals_and_examples_agree_with_pandas_however_the_posts_are_split(monkeypatch):
    posts = made_posts(count=3000)
    posts["p_rare"] = np.random.default_rng(1).random(len(posts))
    scores, measure = as_scores(posts)
    wanted = [Wanted(0, 3, surest=True), Wanted(4, 5, True, (QUAKE, QUAKE + 200))]
    whole = draw_examples(scores, measure, wanted, 0)
    monkeypatch.setattr(local_rows, "BATCH_ROWS", 700)
    assert draw_examples(scores, measure, wanted, 0) == whole
    assert [post.text for post in whole[0]] == posts.nlargest(3, "p_rare")["text"].tolist()
    drawn = posts.set_index("text").loc[[post.text for post in whole[1]]]
    assert drawn["topic"].tolist() == [4] * 5
    assert drawn["created_at"].dt.strftime("%F").tolist() == [post.day for post in whole[1]]

    sums, times = totals.add_totals(scores, measure, 20), posts["created_at"].dt
    by_hour = posts[posts["has_time"]].groupby(times.hour)["p_rare"]
    assert sums.by_hour[[0, -1]] == pytest.approx(np.array([by_hour.sum(), by_hour.size()]))
    assert sums.by_weekday[0] == pytest.approx(posts.groupby(times.weekday)["p_rare"].sum())
    assert sums.by_topic.tolist() == posts.groupby("topic").size().tolist()


def test_the_timeline_has_each_days_share_and_stops_at_a_unit_that_fits():
    posts = made_posts()
    scores, measure = as_scores(posts)
    days = aspect_counts(scores, measure).days
    by_day, by_week = timeline.levels(scores, measure, days, by_author=True)
    expected = posts.groupby(posts["created_at"].dt.date)["p_rare"].mean()
    assert by_day.share[0] == pytest.approx(10_000 * expected.to_numpy(), abs=0.51)
    assert (by_week.unit, sum(by_week.posts)) == ("week", len(posts))


def test_a_pair_is_listed_only_if_it_is_clearly_above_chance():
    together = np.diag([1000.0, 1000, 1000, 3])
    together[0, 1:] = [200, 20, 1]  # chance gives 100, 100 and 0.3
    assert totals.pairs_above_chance(together, "ABCD", 10_000) == [("A + B", 200, 2)]


def plain_npmi(top, posts):
    def share(*terms):
        return sum(set(terms) <= set(post) for post in posts) / len(posts)

    values = [
        {0: -1, 1: 1}.get(both := share(a, b))
        or math.log(both / share(a) / share(b)) / -math.log(both)
        for a, b in combinations([term for term in top if share(term)], 2)
    ]
    return np.mean(values) if values else np.nan


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(st.sampled_from(LETTERS), min_size=1, max_size=10, unique=True),
        min_size=1,
        max_size=4,
    ),
    st.lists(st.lists(st.sampled_from(LETTERS), max_size=12), min_size=2, max_size=12),
)
def test_coherence_is_the_mean_npmi_of_pairs(tops, posts):
    present = count_terms(pa.array(posts, pa.list_(pa.string())), pa.array(list(LETTERS))).sign()
    found = coherence(present, [np.array(list(map(LETTERS.index, top))) for top in tops])
    expected = [plain_npmi(top, posts) for top in tops]
    assert found == pytest.approx(expected, nan_ok=True, abs=1e-5)
