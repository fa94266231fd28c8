import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA

from hefspark.pipeline.mood import series as mood_series


def test_equal_periods_give_the_plain_z_score():
    matches = np.random.default_rng(0).integers(10, 90, 40)
    posts = np.full(40, 200)
    scores = mood_series.Scale.of(matches, posts).scores(matches, posts)
    assert scores == pytest.approx(stats.zscore(matches))


def test_a_period_of_two_posts_makes_no_peak_and_a_real_rise_does():
    posts, matches = np.full(60, 500), np.random.default_rng(0).binomial(500, 0.05, 60)
    posts[10], matches[10], matches[40] = 2, 2, 70
    scale = mood_series.Scale.of(matches, posts)
    assert abs(scale.scores(matches, posts)[10]) < 1
    assert list(scale.high(matches, posts)) == [40]
    assert scale.stays_high(60, 480)
    assert not scale.stays_high(27, 457)


def test_a_peak_hides_lower_ones_beside_it():
    assert mood_series.apart(np.array([40, 43, 10, 44])) == [0, 2, 3]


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
