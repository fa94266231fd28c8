import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hefspark.errors import SettingsError
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings, build_settings
from hefspark.store.locations import locate
from hefspark.topics import gibbs, learn, mllib, parts
from hefspark.topics.model import TopicModel

PLANTED = [
    ["rain", "snow", "wind", "cloud", "storm", "fog"],
    ["bus", "train", "road", "taxi", "tram", "ferry"],
    ["rice", "soup", "bread", "cake", "salad", "pasta"],
]


@pytest.fixture(scope="module")
def corpus(spark, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("planted"), np.random.default_rng(0)
    texts = [" ".join(random.choice(PLANTED[n % 3], 9)) for n in range(300)]
    posts = {"text": [*texts, texts[0], "zebra giraffe"], "is_retweet": [False] * 301 + [True]}
    pq.write_table(pa.table(posts), folder / "posts.parquet")
    prepare([str(folder / "posts.parquet")], folder / "corpus", Settings())
    return folder / "corpus"


def train(corpus, out, *overrides):
    topics(
        corpus, out, build_settings(overrides=["topics.count=3", "topics.alpha=0.1", *overrides])
    )
    return TopicModel.load(locate(out))


@pytest.mark.parametrize(
    "overrides",
    [
        ["topics.iterations=40"],
        ["topics.engine=mllib", "mllib.optimizer=em", "topics.iterations=12"],
        ["topics.engine=mllib", "mllib.optimizer=online", "topics.iterations=15", "topics.alpha=1"],
    ],
)
def test_each_engine_recovers_planted_topics_as_counts(spark, corpus, tmp_path, overrides):
    model = train(corpus, tmp_path / "topics", *overrides)
    found = model.summary(6)["terms"].to_pylist()
    assert sorted(map(sorted, found)) == sorted(map(sorted, PLANTED))
    assert model.posts == 300  # the repeat and the retweet are left out
    assert model.runs[0].counts.sum() == pytest.approx(2700, rel=0.05)
    assert spark.sparkContext.getCheckpointDir() is None


@pytest.mark.parametrize("on_driver", [True, False])
def test_partitioned_training_is_repeatable_even_through_a_crash(
    corpus, tmp_path, monkeypatch, on_driver
):
    settings = ["topics.iterations=2", "topics.partitions=2"]
    expected = train(corpus, tmp_path / "whole", *settings).runs[0]
    monkeypatch.setattr(learn, "trains_on_driver", lambda *_: on_driver)
    advance, rounds = gibbs._Sampler.advance, []

    def advance_or_crash(sampler, sweeps):
        rounds.append(sampler.round)
        if rounds == [0, 1, 2]:
            raise KeyboardInterrupt
        advance(sampler, sweeps)

    monkeypatch.setattr(gibbs._Sampler, "advance", advance_or_crash)
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "resumed", *settings, "topics.checkpoint_seconds=0")
    resumed = train(corpus, tmp_path / "resumed", *settings).runs[0]
    assert rounds == [0, 1, 2, 2, 3]
    np.testing.assert_array_equal(resumed.counts.toarray(), expected.counts.toarray())
    assert (resumed.log_likelihood, resumed.curve) == (expected.log_likelihood, expected.curve)
    assert resumed.counts.sum() == 2700


def test_a_task_that_is_retried_without_its_report_changes_nothing(corpus, tmp_path, monkeypatch):
    settings = ["topics.iterations=3", "topics.partitions=2"]
    expected, update = train(corpus, tmp_path / "whole", *settings).runs[0], parts.LocalParts.update

    def lose_a_report(self, function):
        return dict(list(update(self, function).items())[1:])

    monkeypatch.setattr(parts.LocalParts, "update", lose_a_report)
    found = train(corpus, tmp_path / "retried", *settings).runs[0]
    np.testing.assert_array_equal(found.counts.toarray(), expected.counts.toarray())


def test_mllib_refuses_a_model_that_cannot_fit_in_memory(spark):
    with pytest.raises(SettingsError, match=r"10,000 topics, 200,000 terms.*--engine gibbs"):
        mllib.check_memory(spark.sparkContext, "online", 1000, 200_000, 10_000)
