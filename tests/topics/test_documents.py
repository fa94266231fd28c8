import pickle

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.settings.model import TopicSettings
from hefspark.topics.documents import MAX_DOCUMENT_LENGTH, Documents, PostBlock
from hefspark.topics.gibbs import Schedule
from hefspark.topics.parts import LocalParts, SparkParts
from hefspark.topics.plan import make_plan
from hefspark.topics.selection import _add_counts, training_posts
from hefspark.topics.word_vectors import count_pairs, train_word_vectors, vectors_from_pairs


def documents(posts, vocabulary, pool_tokens):
    rows = [
        {"pool": p, "time": 0, "id": str(i), "tie": 0, "lang": "en", "terms": "\t".join(t)}
        for p, i, t in posts
    ]
    words, starts = PostBlock.from_table(pa.Table.from_pylist(rows)).documents(
        pa.array(list(vocabulary)), pool_tokens
    )
    return ["".join(vocabulary[word] for word in part) for part in np.split(words, starts[1:-1])]


def test_posts_pool_in_order_until_the_pool_is_full():
    posts = [(1, 10, "cc"), (2, 1, "d"), (1, 8, "aa"), (1, 9, "bxb"), (3, 2, "x")]
    assert documents(posts, "abcd", 4) == ["aabb", "cc", "d"]
    assert documents(posts, "abcd", 1) == ["aa", "bb", "cc", "d"]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 700)), min_size=1), st.integers(1, 250))
def test_pooling_keeps_every_token_and_bounds_every_document(posts, pool_tokens):
    found = documents(
        [(p, n, "abc"[p] * size) for n, (p, size) in enumerate(posts)], "abc", pool_tokens
    )
    assert sum(map(len, found)) == sum(size for _, size in posts)
    assert all(len(set(text)) == 1 and len(text) <= MAX_DOCUMENT_LENGTH for text in found)


@pytest.mark.parametrize(
    ("posts", "topics", "min_posts", "share"),
    [(300, 26, 1, 1), (30_000, 260, 2, 1), (500_000, 1000, 3, 1), (100_000_000, 1000, 5, 0.02)],
)
def test_the_plan_follows_the_size_of_the_corpus(posts, topics, min_posts, share):
    plan = make_plan(TopicSettings(), posts, 10 * posts, cores=2)
    assert (plan.runs[0].topic_count, plan.min_posts, plan.sample_share) == (
        topics,
        min_posts,
        share,
    )


def test_a_given_count_trains_one_lda_and_nothing_else():
    plan = make_plan(TopicSettings(count=7), 1000, 10_000, cores=2)
    assert ([run.topic_count for run in plan.runs], plan.word_vectors) == ([7], False)


@given(st.integers(1, 40), st.integers(1, 120))
def test_every_shard_sweeps_every_slice_as_often_as_asked(shards, iterations):
    schedule = Schedule(shards, iterations, term_count=10)
    done = np.zeros((shards, 10), int)
    for number, sweeps in enumerate(schedule.sweeps()):
        for shard in range(shards):
            done[shard, schedule.words(schedule.slice_of(shard, number))] += sweeps
    assert (done == iterations).all()


def test_terms_that_keep_the_same_company_get_close_vectors():
    random = np.random.default_rng(0)
    words = np.concatenate([10 * (n % 3) + random.integers(10, size=5) for n in range(600)])
    pairs = count_pairs(Documents(words, np.arange(0, len(words) + 1, 5)), 30)
    vectors = vectors_from_pairs(pairs, 0).astype(float)
    similarity = vectors @ vectors.T
    assert similarity[0, 1:10].min() > 0.1 + similarity[0, 10:].max()


def test_cutting_keeps_every_word_and_every_start():
    documents = Documents(np.arange(12), np.array([0, 3, 10, 12]))
    assert documents.cut(3).starts.tolist() == [0, 3, 6, 9, 10, 12]


def test_the_counts_of_a_large_vocabulary_travel_at_their_own_size():
    terms = pa.array([f"#tag{number}" for number in range(300_000)])
    counts = 1, pa.table({"term": terms, "posts": np.ones(len(terms), int)})
    posts, summed = _add_counts(counts, counts)
    assert (posts, len(summed), set(summed["posts"].to_numpy())) == (2, len(terms), {2})
    assert len(pickle.dumps(summed)) < 1.5 * counts[1].nbytes


def test_word_vectors_from_pieces_on_spark_equal_those_from_one_matrix(spark, monkeypatch):
    monkeypatch.setattr("hefspark.topics.word_vectors._TERMS_A_PIECE", 7)
    words = np.random.default_rng(0).integers(20, size=600)
    halves = [Documents(half, np.arange(0, 301, 3)) for half in np.split(words, 2)]
    expected = vectors_from_pairs(count_pairs(Documents(words, np.arange(0, 601, 3)), 20), 0)
    parts = list(enumerate(halves))
    for held in (SparkParts(spark.sparkContext.parallelize(parts, 2)), LocalParts(parts, 2)):
        assert np.array_equal(train_word_vectors(held, 20, 0), expected)


@pytest.mark.parametrize(("max_posts", "seeds"), [(5000, range(4)), (30_000, [0])])
def test_a_collection_on_one_hashtag_is_sampled_and_partitioned_evenly(spark, max_posts, seeds):
    posts = spark.range(30_000).selectExpr(
        "string(id) AS id",
        "concat('#storm number', id) AS text",
        "array('#storm', concat('number', id)) AS terms",
        "timestamp_seconds(86400 * (id % 2)) AS created_at",
        "false AS is_retweet",
        "'en' AS lang",
        *(f"string(null) AS {name}" for name in ("user_id", "conversation_id")),
    )
    plan = make_plan(TopicSettings(max_posts=max_posts, partitions=4), 30_000, 60_000, cores=2)
    for seed in seeds:
        drawn = training_posts(posts, plan, seed).groupBy("partition").count()
        sizes = [row["count"] for row in drawn.collect()]
        assert sum(sizes) == pytest.approx(max_posts, rel=0.1)
        assert sizes == pytest.approx([max_posts / 4] * 4, rel=0.2)
