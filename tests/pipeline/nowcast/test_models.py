import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, MultiTaskLasso

from hefspark.pipeline.nowcast.bilinear import Cells, Penalty, descend, fit_bilinear
from hefspark.pipeline.nowcast.forward import Plan, validate
from hefspark.pipeline.nowcast.linear import linear_learner
from hefspark.pipeline.nowcast.verdicts import judge

PERIODS = 60
TIMES, PLAN = np.arange(PERIODS, dtype=float), Plan.of(PERIODS, 15, 5, 3)


def planted_words():
    random = np.random.default_rng(0)
    values = random.uniform(1, 9, (PERIODS, 1))
    counts = random.poisson(20, (PERIODS, 40))
    counts[:, :2] = random.poisson(40 * values, (PERIODS, 2))
    return counts, values


def validated(method, counts, values):
    kinds = 1 + np.arange(counts.shape[1]) % 2
    learn = linear_learner(method, counts, np.full(PERIODS, 1000), TIMES, kinds, False, 0)
    return validate(learn, learn, values, PLAN)


def as_cells(dense):
    return Cells(dense.nonzero(), dense[dense.nonzero()], dense.shape)


@pytest.mark.parametrize("method", ["keyphrase", "ridge", "lasso", "elastic-net", "bolasso"])
def test_each_linear_method_finds_the_planted_words(method):
    counts, values = planted_words()
    result = validated(method, counts[:, :2] if method == "keyphrase" else counts, values)
    assert set(np.argsort(-result.final.weights[result.chosen[0], :, 0])[:2]) == {0, 1}
    for estimates in (result.tested.text, result.tested.with_last_value):
        assert np.sqrt(((estimates - values[45:]) ** 2).mean()) < 0.5 * values.std()


def test_no_estimate_depends_on_a_later_value_or_later_posts():
    counts, values = planted_words()
    before = validated("elastic-net", counts, values).tested
    values[50:], counts[53:] = 1000, counts[53:, ::-1] * 3
    after = validated("elastic-net", counts, values).tested
    for earlier, later in zip(before, after, strict=True):
        assert np.array_equal(earlier[:8], later[:8])
        assert not np.allclose(earlier[10:], later[10:])
    assert set(before.last_value[5:10, 0]) == {values[49, 0]}
    assert before.mean[5, 0] == pytest.approx(values[:50].mean())


@pytest.mark.parametrize("method", ["keyphrase", "ridge", "bolasso"])
def test_useless_terms_and_a_flat_series_give_the_mean(method):
    result = validated(method, np.zeros((PERIODS, 3)), np.full((PERIODS, 1), 2.0))
    assert result.tested.with_last_value == pytest.approx(np.full((15, 1), 2))


def test_cells_contract_as_the_dense_array_does():
    random = np.random.default_rng(0)
    dense = random.poisson(0.5, (5, 4, 6)).astype(float)
    users, words = (
        random.normal(size=(4, 2)),
        random.normal(size=(6, 2)) * (np.arange(6) > 1)[:, None],
    )
    assert as_cells(dense).over_users(users) == pytest.approx(
        np.einsum("iuw,ut->tiw", dense, users)
    )
    assert as_cells(dense).over_words(words) == pytest.approx(
        np.einsum("iuw,wt->tiu", dense, words)
    )


@pytest.mark.parametrize(
    ("tasks", "penalty", "peer"),
    [(1, Penalty(0.1, 0.1), ElasticNet(0.2)), (3, Penalty(0.2, 0), MultiTaskLasso(0.2))],
)
def test_half_a_round_solves_what_scikit_learn_does(tasks, penalty, peer):
    random = np.random.default_rng(0)
    features = random.normal(size=(50, 12)) * random.uniform(0.3, 3, 12)
    targets = features[:, :3] @ random.normal(size=(3, tasks)) + random.normal(size=(50, tasks))
    weights = np.zeros((12, tasks))
    for _ in range(3):
        weights, _ = descend(np.stack([features] * tasks), targets, weights, penalty)
    expected = peer.set_params(fit_intercept=False, tol=1e-9).fit(features, targets).coef_
    assert pytest.approx(np.atleast_2d(expected), abs=2e-3) == weights.T


@pytest.mark.parametrize(("tasks", "l1_share"), [(1, 0.5), (2, 1)], ids=["BEN", "BGL"])
def test_planted_users_and_words_are_recovered_as_the_objective_falls(tasks, l1_share):
    dense = np.random.default_rng(0).poisson(0.4, (400, 20, 50)).astype(float)
    users, words = np.zeros((20, 2)), np.zeros((50, 2))
    users[[3, 7, 11]], words[[5, 20, 41]] = [[1, 1], [1, 0.7], [0.8, 1]], [[1, -1], [-1, 1], [1, 1]]
    targets = np.einsum("iuw,ut,wt->it", dense, users, words)[:, :tasks]
    targets = (targets - targets[:350].mean(axis=0)) / targets.std(axis=0)
    fit = fit_bilinear(as_cells(dense), targets[:350], 0.2, l1_share)
    for task in range(tasks):
        assert set(np.argsort(-abs(fit.users[:, task]))[:3]) == {3, 7, 11}
        assert set(np.argsort(-abs(fit.words[:, task]))[:3]) == {5, 20, 41}
    assert np.all(np.diff(fit.objective) <= 1e-12)
    assert fit.objective[-1] < fit.objective[0] / 2
    assert np.sqrt(((fit.estimates - targets)[350:] ** 2).mean()) < 0.2


def test_the_verdict_says_when_a_baseline_wins():
    rows = pd.DataFrame({"target": "t", "actual": [1.0, 2], "mean": 5.0, "last_value": 1.0})
    _, (lost,) = judge(rows.assign(predicted=3.0, text_only=3.0), "ridge", True)
    metrics, (won,) = judge(rows.assign(predicted=1.5, text_only=3.0), "ridge", True)
    _, (tied,) = judge(rows.assign(predicted=1.001, text_only=3.0), "ridge", True)
    assert tied["verdict"].startswith("It only ties")
    assert lost["verdict"].startswith("A baseline wins: the last value")
    assert won["verdict"].endswith(
        "29% less error than the last value. Text alone loses to that baseline."
    )
    assert list(metrics["rmse"] ** 2) == pytest.approx([0.25, 2.5, 12.5, 0.5])
