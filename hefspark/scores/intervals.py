"""Confidence intervals of shares. Student's t is computed here, as SciPy is slow to import."""

import math

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05
"""How often an interval may miss."""

_STEP = 0.25
_OFFSETS = np.exp(np.arange(-25, 30, _STEP))
_MOST_FREEDOM = 1e7  # beyond it, t is the normal distribution to six digits


def t_tails(t: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """The two-sided p-value of Student's t: `2 * scipy.stats.t.sf(abs(t), freedom)`."""
    size, freedom = np.broadcast_arrays(np.abs(t), np.minimum(freedom, _MOST_FREEDOM))
    # The trapezoid rule, on a scale on which the tail is a smooth bump.
    densities = _t_density(size[..., None] + _OFFSETS, freedom[..., None])
    return np.minimum(2 * _STEP * densities @ _OFFSETS, 1)


def t_limit(level: float, freedom: ArrayLike) -> np.ndarray:
    """The size of t whose two-sided p-value is `level`: `scipy.stats.t.isf(level / 2, freedom)`."""
    distinct, places = np.unique(np.minimum(freedom, _MOST_FREEDOM), return_inverse=True)
    t = np.full(len(distinct), 2.0)
    for _ in range(8):  # Newton's method, on the logarithms
        tails = t_tails(t, distinct)
        t *= np.exp(np.log(tails / level) * tails / (2 * t * _t_density(t, distinct)))
    return t[places].reshape(np.shape(freedom))


def share_interval(
    share: np.ndarray, residuals: np.ndarray, posts: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A 95% Wilson interval on the effective number of posts, as posts by one author are alike.

    residuals: the sum over authors of (their sum of shares - share · their posts)². The effective
    number never exceeds the real one, which keeps a rare aspect's interval wide in a small group.
    """
    variance = author_variance(residuals, posts, authors)
    effective = 1 / np.maximum(variance / _bound(share), 1 / posts)
    return wilson(
        share, effective, np.where((authors > 1) & (authors < posts), authors - 1, np.inf)
    )


def author_variance(residuals: np.ndarray, posts: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """The cluster-robust variance of a share; 0 with one author."""
    return residuals / posts**2 * authors / np.maximum(authors - 1, 1) * (authors > 1)


def wilson(
    share: np.ndarray, posts: np.ndarray, freedom: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for a share of so many all-or-nothing posts."""
    pull = t_limit(LEVEL, freedom) ** 2 / posts
    centre, reach = share + pull / 2, np.sqrt(pull * _bound(share) + pull**2 / 4)
    return ((centre - reach) / (1 + pull)).clip(0, 1), ((centre + reach) / (1 + pull)).clip(0, 1)


def pooled_freedom(variances: ArrayLike, freedoms: ArrayLike) -> np.ndarray:
    """Satterthwaite's degrees of freedom for a sum of variances, which lie along the first axis."""
    parts = np.asarray(variances) + 1e-30
    return np.maximum(parts.sum(axis=0) ** 2 / (parts**2 / np.maximum(freedoms, 1)).sum(axis=0), 1)


def _bound(share: np.ndarray) -> np.ndarray:
    """The variance of a post that is all or nothing."""
    return np.maximum(share * (1 - share), 1e-12)


def _t_density(t: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    log_gamma = np.vectorize(math.lgamma, otypes=[float])
    scale = log_gamma((freedom + 1) / 2) - log_gamma(freedom / 2) - np.log(freedom * np.pi) / 2
    return np.exp(scale - (freedom + 1) / 2 * np.log1p(t**2 / freedom))
