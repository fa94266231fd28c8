from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA

from hefspark.pipeline.bursts import indices as burst_indices
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.pipeline.mood import series as mood_series


def test_equal_periods_give_the_plain_z_score():
    matches = np.random.default_rng(0).integers(10, 90, 40)
    scores = mood_series.standardised(matches, np.full(40, 200))
    assert scores == pytest.approx(stats.zscore(matches))


def test_a_period_of_two_posts_makes_no_peak_and_a_real_rise_does():
    posts, matches = np.full(60, 500), np.random.default_rng(0).binomial(500, 0.05, 60)
    posts[10], matches[10], matches[40] = 2, 2, 70
    scores = mood_series.standardised(matches, posts)
    assert abs(scores[10]) < 1
    assert mood_series.peaks(np.arange(60), scores, matches, posts) == [40]


@given(st.sets(st.integers(0, 60), min_size=1), st.integers(1, 15))
def test_smoothing_skips_gaps_as_pandas_does(days, window):
    periods = np.array(sorted(days))
    whole = pd.Series(np.sin(periods), periods).reindex(range(61))
    expected = whole.rolling(window, center=True, min_periods=1).mean()[periods]
    assert mood_series.smoothed(periods, np.sin(periods), window) == pytest.approx(expected.values)


def test_the_shift_is_highest_where_a_step_begins():
    shifts = mood_series.shift(np.arange(60), 3.0 * (np.arange(60) >= 25), 14)
    assert (np.nanargmax(shifts), np.nanmax(shifts)) == (25, 3)
    assert np.isnan(shifts[0])


def test_the_projection_is_scikit_learns():
    scores = stats.zscore(np.random.default_rng(0).normal(size=(50, 4)).cumsum(axis=1))
    ours, theirs = mood_series.project(scores), PCA(2).fit(scores)
    assert abs(ours.points) == pytest.approx(abs(theirs.transform(scores)))
    assert ours.explained == pytest.approx(theirs.explained_variance_ratio_)
    assert mood_series.project(scores[:, :1]).explained == pytest.approx([1, 0])


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(any))
def test_the_burst_path_is_the_cheapest_of_all(counts):
    def cost(levels):
        rates = np.mean(counts) * burst_indices._RATE_STEP ** np.array(levels)
        climbs = np.diff(levels, prepend=0).clip(0).sum()
        return climbs * np.log(4) + (rates - counts * np.log(rates)).sum()

    found = burst_indices.burst_levels(np.array(counts), np.ones(4))
    assert cost(found) == pytest.approx(min(map(cost, product(range(5), repeat=4))))


def test_a_collection_that_grows_is_no_burst():
    totals = np.repeat([1000, 7000], 100)
    assert not burst_indices.burst_levels(totals // 20, burst_indices.usual_volume(totals)).any()


def test_the_equations_on_a_worked_example():
    new, words = np.array([4, 0, 8, 2]), np.array([4, 4, 8, 16])
    assert burst_indices.information(new, words, True) == pytest.approx([2, 0, 2, 10 / 32])
    bits = burst_indices.information(new, words, False)
    assert bits == pytest.approx(new * 5 / 32)
    table = burst_indices.indices(np.array([0, 4, 3, 0]), bits, BurstSettings(alpha=0.5, window=1))
    assert list(table["focused"]) == [0, 0, 0.75, 0]
    assert list(table["unfocused"]) == [0.5, 0, 0.25, 0.25]
    assert list(table["flagged"]) == [False, False, True, False]
    assert list(table["flagged_unfocused"]) == [False, False, True, True]
