import numpy as np
import pytest
from scipy import stats

from hefspark.scores.intervals import share_interval, t_limit, t_tails

FREEDOMS = np.array([1, 1.4, 3, 29, 1e4, np.inf])


def interval(by_author):
    """by_author: (authors, posts) shares."""
    share = by_author.mean()
    residuals = ((by_author - share).sum(axis=1) ** 2).sum()
    return share_interval(*map(np.array, (share, residuals, by_author.size, len(by_author))))


@pytest.mark.parametrize("t", [0, -0.7, 3, 9])
def test_tails_of_t_are_scipys(t):
    assert t_tails(t, FREEDOMS) == pytest.approx(2 * stats.t.sf(abs(t), FREEDOMS), rel=1e-3)


@pytest.mark.parametrize("level", [0.05, 0.05 / 15, 0.05 / 2000])
def test_limits_of_t_are_scipys(level):
    assert t_limit(level, FREEDOMS) == pytest.approx(stats.t.isf(level / 2, FREEDOMS), rel=1e-5)


@pytest.mark.parametrize("hits", [0, 3, 40])
def test_one_authors_all_or_nothing_posts_get_wilsons_interval(hits):
    wilson = stats.binomtest(hits, 40).proportion_ci(method="wilson")
    assert interval((np.arange(40) < hits)[None]) == pytest.approx(tuple(wilson), abs=1e-5)


@pytest.mark.parametrize(
    ("authors", "posts", "share"), [(30, 40, 0.2), (8, 200, 0.3), (25, 1, 0.02)]
)
def test_intervals_hold_the_true_share_when_authors_have_habits(authors, posts, share):
    rng = np.random.default_rng(0)
    habits = rng.beta(4 * share, 4 * (1 - share), (500, authors, 1))
    samples = (rng.random((500, authors, posts)) < habits) * 1.0
    assert np.mean([low <= share <= high for low, high in map(interval, samples)]) >= 0.92
