import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from hefspark.pipeline.nowcast.baselines import History, best_average, best_season
from hefspark.pipeline.nowcast.verdicts import chance_of_gain, error_table, judge


def test_baselines_on_a_worked_example_with_a_gap():
    history = History(np.array([0.0, 1, 2, 3, 5, 6]), np.array([1.0, 5, 9, 3, 11, 8]), season=3)
    found = history.baselines(np.array([2.0, 5, 6, 7]), delay=1)
    assert list(found.last_value) == [5, 3, 11, 8]
    assert found.mean == pytest.approx([3, 4.5, 5.8, 37 / 6])
    assert found.seasonal == pytest.approx([np.nan, 9, 2, 5], nan_ok=True)
    late = history.baselines(np.array([6.0]), delay=4)
    assert (late.last_value[0], late.seasonal[0]) == (9, 1)


@pytest.mark.parametrize("season", [7, 365.25])
def test_the_season_that_fits_is_chosen(season):
    days = np.arange(900.0)
    values = np.sin(2 * np.pi * days / season) + np.random.default_rng(0).normal(0, 0.01, 900)
    values += (season == 7) * days / 100
    assert best_season(days, [values], 24, 850) == season
    assert best_season(days[:40], [values[:40]], 168, 30) is None


def test_the_average_has_the_weights_that_a_general_solver_finds():
    misses = np.random.default_rng(0).normal(size=(4000, 3)) @ [[1, 0.5, 2], [0, 1, 1], [0, 0, 1]]
    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    expected = optimize.minimize(
        lambda w: ((misses @ w) ** 2).mean(), [1, 0, 0], bounds=[(0, 1)] * 3, constraints=whole
    )
    assert best_average(np.eye(3), misses, np.full(3, 4000)) == pytest.approx(expected.x, abs=2e-3)


def test_with_a_delay_of_one_the_chance_is_the_paired_t_tests():
    gains = np.random.default_rng(0).normal(0.3, 1, 30)
    expected = stats.ttest_1samp(gains, 0, alternative="greater").pvalue
    assert chance_of_gain(gains, 1) == pytest.approx(expected)
    assert chance_of_gain(gains.repeat(4), 4) > chance_of_gain(gains.repeat(4), 1)


@pytest.mark.parametrize(
    ("predicted", "verdict"),
    [
        (1.5, "The text adds nothing: the seasonal baseline does"),
        ([0, 1.3] * 4, "The text adds no more than chance could: 8% less"),
        ([0.4, 0.6] * 4, "The text helps: 49% less error than the best baseline, the seasonal"),
    ],
)
def test_the_text_is_judged_against_the_best_baseline(predicted, verdict):
    rows = pd.DataFrame({"target": "t", "actual": np.zeros(8), "predicted": predicted})
    rows = rows.assign(text_only=3.0, mean=5.0, last_value=2.0, seasonal=1.0, without_text=1.2)
    metrics = error_table(rows, "ridge", True)
    assert list(metrics["rmse"][1:]) == pytest.approx([3, 5, 2, 1, 1.2])
    assert judge("t", rows, metrics, 1, "").verdict.startswith(verdict)
