import math
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.pipeline.run.coherence import mean_npmi, pair_counts
from hefspark.pipeline.run.totals import add_up
from hefspark.report.page import masked
from hefspark.scores.key import ScoreKey
from hefspark.store.locations import locate
from hefspark.store.manifest import read_manifest

TERMS = st.sampled_from("abcdefghijklmn")
TERM_LISTS = pa.list_(pa.string())


def test_totals_agree_with_pandas_however_the_posts_are_split(spark, demo_run):
    manifest = read_manifest(locate(demo_run), "scores")
    names, smoothing = manifest["aspects"], manifest["smoothing"]
    key, frame = (
        ScoreKey(names, smoothing, "Asia/Kathmandu"),
        spark.read.parquet(str(demo_run / "scores")),
    )
    whole, totals = (
        add_up(f, key, with_examples=True, seed=0) for f in (frame, frame.repartition(3))
    )
    everything = pd.read_parquet(demo_run / "scores")
    posts = everything.dropna(subset="aspect")
    shares = (posts.filter(regex="^p_").astype(float) - smoothing / len(names)) / (1 - smoothing)
    sums, local = shares.assign(posts=1), posts["created_at"].dt.tz_convert("Asia/Kathmandu").dt
    about = np.array([[name in aspects for name in names] for aspects in posts["aspects"]], int)

    assert totals.overall == pytest.approx(sums.sum().to_numpy(), abs=1e-3)
    assert (totals.together == about.T @ about).all()
    assert totals.unscored_languages.total() == len(everything) - len(posts)
    days = (local.tz_localize(None) - pd.Timestamp(0)).dt.days
    for found, keys in (
        (totals.by_day, days),
        (totals.by_week_hour, 24 * local.weekday + local.hour),
    ):
        expected = sums.groupby(keys).sum()
        assert found.index.tolist() == expected.index.tolist()
        assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-3)
    assert totals.examples == whole.examples
    surest = posts.nlargest(3, "p_weather")["text"].tolist()
    assert [post.text for post in totals.examples[names.index("Weather"), "surest"]] == surest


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
    st.lists(st.lists(TERMS, max_size=10, unique=True), min_size=1, max_size=4),
    st.lists(st.lists(TERMS, max_size=12), min_size=2, max_size=12),
)
def test_coherence_is_the_mean_npmi_of_pairs(tops, posts):
    parts = [pa.array(part, TERM_LISTS) for part in (posts[:1], posts[1:])]
    counts = sum(pair_counts(pa.array(tops, TERM_LISTS), part) for part in parts)
    assert mean_npmi(counts) == pytest.approx([plain_npmi(t, posts) for t in tops], nan_ok=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fish &amp; chips with &#64;ann", "fish & chips with @…"),
        ("RT @taro_1: 雨だ", "RT @…: 雨だ"),
        ("ありがとう@taroさん、＠ｈａｎａ、@たろう また", "ありがとう@…さん、@…、@… また"),
        ("@ann@social.example and @bob", "@… and @…"),
        ("mail ann.lee@example.com.", "mail @…."),
        ("https://x.example/taro/1 example.com/taro 見て", "[link] [link] 見て"),
        ("2 @ 50p", "2 @ 50p"),
        ("雨" * 5000, "雨" * 279 + "…"),
    ],
    ids=range(8),
)
def test_a_quote_names_nobody(text, expected):
    assert masked(text) == expected
