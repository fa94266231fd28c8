import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, MultiTaskLasso

from hefspark.errors import InputError
from hefspark.pipeline.nowcast.baselines import History
from hefspark.pipeline.nowcast.bilinear import Cells, Penalty, descend, fit_bilinear
from hefspark.pipeline.nowcast.forward import Plan, combine, walk_forward
from hefspark.pipeline.nowcast.linear import linear_learner

PERIODS = 60
TIMES = np.arange(PERIODS, dtype=float)


def planted_words():
    random = np.random.default_rng(0)
    values = random.uniform(1, 9, (PERIODS, 1))
    counts = random.poisson(20, (PERIODS, 40))
    counts[:, :2] = random.poisson(40 * values, (PERIODS, 2))
    return counts, values


def validated(method, counts, values, delay=1, season=None):
    """The walk, and the last 15 periods of the text's estimate, the combined one and baselines."""
    kinds, plan = 1 + np.arange(counts.shape[1]) % 2, Plan.of(TIMES, PERIODS, delay, 15, 5, 3)
    learn = linear_learner(method, counts, np.full(PERIODS, 1000), TIMES, kinds, False, 0, season)
    walk = walk_forward(learn, learn, values, plan)
    combined, baselines = combine([walk], 0, values[:, 0], History(TIMES, values[:, 0], 7), plan)
    return walk, np.stack([walk.unseen(0), combined, *baselines])[:, 45:]


def as_cells(dense):
    return Cells(dense.nonzero(), dense[dense.nonzero()], dense.shape)


@pytest.mark.parametrize("method", ["keyphrase", "ridge", "lasso", "elastic-net", "bolasso"])
def test_each_linear_method_finds_the_planted_words(method):
    counts, values = planted_words()
    walk, tested = validated(method, counts[:, :2] if method == "keyphrase" else counts, values)
    assert set(np.argsort(-walk.final.weights[walk.chosen[0], :, 0])[:2]) == {0, 1}
    for estimates in tested[:2]:
        assert np.sqrt(((estimates - values[45:, 0]) ** 2).mean()) < 0.5 * values.std()


@pytest.mark.parametrize("delay", [1, 3, 8])
def test_no_estimate_depends_on_an_unreported_value_or_later_posts(delay):
    counts, values = planted_words()
    _, before = validated("elastic-net", counts, values, delay, season=7)
    assert list(before[3]) == list(values[45 - delay : -delay, 0])
    assert before[2, 0] == pytest.approx(values[: 46 - delay].mean())
    values[47:], counts[47 + delay :] = 1000, counts[47 + delay :, ::-1] * 3
    _, after = validated("elastic-net", counts, values, delay, season=7)
    assert np.array_equal(before[:, : 2 + delay], after[:, : 2 + delay])
    assert (before[1:4, 2 + delay] != after[1:4, 2 + delay]).all()


def test_a_delay_that_leaves_nothing_to_learn_from_is_refused():
    with pytest.raises(InputError, match="With a delay of 45 periods"):
        validated("ridge", *planted_words(), delay=45)


@pytest.mark.parametrize("method", ["keyphrase", "ridge", "bolasso"])
def test_useless_terms_and_a_flat_series_give_the_mean(method):
    _, tested = validated(method, np.zeros((PERIODS, 3)), np.full((PERIODS, 1), 2.0))
    assert tested == pytest.approx(np.full((6, 15), 2))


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
