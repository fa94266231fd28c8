import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from hefspark.pipeline.impact.clusters import cluster_words, count_pairs, npmi
from hefspark.pipeline.impact.gaussian_process import SparseGP, likelihood_gradient
from hefspark.pipeline.impact.groups import high_and_low
from hefspark.pipeline.impact.regression import Sample, cross_validate, predict_out_of_fold
from hefspark.spark.executors import in_process


def pairs_of(posts, vocabulary):
    return count_pairs(pa.array(vocabulary), pa.record_batch({"terms": posts}))


def test_npmi_matches_a_worked_example():
    posts, pairs = pairs_of([["a", "b", "a"], ["a", "b", "c"], ["a"], ["c"], ["d"]], list("abcd"))
    values = npmi(pairs.toarray(), posts)
    assert values[0, 1] == pytest.approx(np.log(0.4 / (0.6 * 0.4)) / -np.log(0.4))
    assert values[0, 2] == pytest.approx(np.log(0.2 / (0.6 * 0.4)) / -np.log(0.2))
    assert values[0, 3] == -1


def test_planted_word_clusters_are_recovered_and_a_lone_word_is_in_none():
    random, topics = np.random.default_rng(0), np.arange(48).reshape(4, 12)
    posts = [list(map(str, random.choice(topics[n % 4], 4))) for n in range(800)] + [["48"]] * 9
    count, pairs = pairs_of(posts, list(map(str, range(49))))
    assert list(map(sorted, cluster_words(pairs, count, 4, 0))) == topics.tolist()


def test_posts_without_shared_words_give_no_clusters():
    count, pairs = pairs_of([["a"], ["b"]], ["a", "b"])
    assert cluster_words(pairs, count, 100, 0) == []


@given(st.integers(0, 1000))
def test_the_gradient_equals_that_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x, y, logs = random.normal(size=(15, 3)), random.normal(size=15), random.normal(size=5)
    kernel = ConstantKernel(np.exp(logs[0])) * RBF(np.exp(-logs[2:])) + WhiteKernel(np.exp(logs[1]))
    exact = GaussianProcessRegressor(kernel, optimizer=None).fit(x, y)
    _, (signal, *scales, noise) = exact.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    expected = [signal, noise, *np.negative(scales)]
    np.testing.assert_allclose(likelihood_gradient(x, y, logs), expected, rtol=1e-5, atol=1e-6)


def test_the_sparse_process_finds_the_relevant_feature_and_follows_the_exact_one():
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 6))
    y = np.sin(2 * x[:, 2]) + 0.2 * random.normal(size=900)
    gp = SparseGP(np.full(6, 0.1), 0).fit(x[:800], y[:800])
    assert gp.relevance[2] > 5 * np.delete(gp.relevance, 2).max()
    exact = GaussianProcessRegressor(RBF(1 / gp.weights), alpha=gp.mean[-1].alpha_, optimizer=None)
    expected = exact.fit(x[:800], y[:800]).predict(x[800:])
    assert np.abs(gp.predict(x[800:]) - expected).mean() < 0.01
    step = 1e-4 * np.eye(6)[2]
    rise = (gp.predict(x[:9] + step) - gp.predict(x[:9] - step)) / 2e-4
    np.testing.assert_allclose(gp.slopes(x[:9])[:, 2], rise, atol=1e-3)


def test_a_folds_own_scores_never_reach_its_predictions():
    random = np.random.default_rng(0)
    x, fold = random.normal(size=(90, 4)), np.arange(90) % 2
    x[::7, 1], x[:, 3] = np.nan, np.nan
    impact = 3 * x[:, 0] + random.normal(size=90)

    def validated(scores):  # the third fold is empty
        sample = Sample(x, scores, fold, np.arange(4) == 2, 0)
        return cross_validate(sample, {"all": np.arange(4)}, 3, in_process)

    first, second = validated(impact), validated(np.where(fold == 0, -impact, impact))
    np.testing.assert_array_equal(first.predicted[fold == 0], second.predicted[fold == 0])
    np.testing.assert_allclose(predict_out_of_fold(first.models, x, fold), first.predicted)
    assert (first.metrics["r"] > 0.8).all()


@given(st.lists(st.sampled_from([0, 0, 1, 2, 50, np.nan]), min_size=1, max_size=40))
def test_every_high_value_is_above_every_low_one(values):
    values = pd.Series(values, dtype=float)
    high, low = (values[members] for members in high_and_low(values))
    assert high.notna().all() and low.notna().all()
    if values.nunique() > 1:
        assert high.min() > low.max()
