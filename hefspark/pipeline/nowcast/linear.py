"""Linear models of a series on the shares of terms and aspects. No Spark."""

import warnings
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from hefspark.pipeline.nowcast.forward import Candidates, Learner

# A half-life in periods, and a power of the shares. A few hundred posts give a noisy share, which
# earlier periods can steady. The root gives a rare term about the same noise as a common one, and
# the share itself can follow the target far beyond its usual range.
_FORMS = ((0, 1), (0, 0.5), (2, 0.5), (4, 0.5), (8, 0.5))
_STRENGTHS = np.geomspace(0.5, 0.01, 5)
_MIN_PRESENCE = 0.2  # of the known periods
_MAX_FEATURES = 1000  # for the methods that iterate
_SAMPLES, _SAMPLED_FEATURES, _CONSENSUS = 16, 200, 0.5

_HARMONICS, _MIN_SEASONAL_PERIODS = 3, 24

_L1_SHARES = {"lasso": 1, "elastic-net": 0.9}


def smoothed_shares(
    counts: np.ndarray, posts: np.ndarray, times: np.ndarray, half_life: float
) -> np.ndarray:
    """(periods, features) shares of the posts so far, each weighing less with its age."""
    sums = np.column_stack([counts, posts]).astype(float)
    for at in range(1, len(sums) if half_life else 0):
        sums[at] += 0.5 ** ((times[at] - times[at - 1]) / half_life) * sums[at - 1]
    return sums[:, :-1] / sums[:, -1:]


def linear_learner(
    method: str,
    counts: np.ndarray,
    posts: np.ndarray,
    times: np.ndarray,
    kinds: np.ndarray,
    is_listed: bool,
    seed: int,
    season: float | None = None,
) -> Learner:
    """`counts` is (periods, features). `kinds` has each feature's words, or 0 for an aspect.

    `is_listed`: the user chose the terms, so rare ones stay. With a `season`, terms must explain
    what the time of the season does not, and the estimates are the sum of both parts.
    """
    is_plain = method == "keyphrase"
    forms = _FORMS[:1] if is_plain else _FORMS
    features = [smoothed_shares(counts, posts, times, life) ** power for life, power in forms]
    names = [
        "the sum of the shares"
        if is_plain
        else f"half-life {half_life}, power {power} and strength {strength:.2g}"
        for (half_life, power), strength in product(forms, _STRENGTHS)
    ]

    def learn(targets: np.ndarray) -> Candidates:
        known = len(targets)
        is_present = (counts[:known] > 0).mean(axis=0) >= (0 if is_listed else _MIN_PRESENCE)
        usable = np.flatnonzero(is_present & (np.ptp(features[0][:known], axis=0) > 1e-12))
        parts, waves = [], _waves(times, known, season)
        on_waves = np.linalg.pinv(waves[:known], 1e-6)
        usual = waves @ (on_waves @ targets)
        unusual = (targets - usual[:known]).T
        for whole, (_, power) in zip(features, forms, strict=True):
            mean, spread = whole[:known, usable].mean(axis=0), whole[:known, usable].std(axis=0)
            standard = (whole[:, usable] - mean) / spread
            standard -= waves @ (on_waves @ standard[:known])
            if is_plain:
                fits = [_keyphrase(standard[:known] * spread, y) * spread for y in unusual]
            else:
                fits = [_path(method, standard[:known], y, kinds[usable], seed) for y in unusual]
            weights = np.zeros((2, len(fits[0]), counts.shape[1], len(fits)))
            weights[0][:, usable] = fitted = np.stack(fits, axis=-1)
            weights[1][:, usable] = fitted / (spread * (1 if power == 1 else 2 * mean))[:, None]
            parts.append((usual + standard @ fitted, *weights))
        estimates, weights, post_weights = map(np.concatenate, zip(*parts, strict=True))
        return Candidates(estimates, weights, post_weights, weights[:, :0], names)

    return learn


def _waves(times: np.ndarray, known: int, season: float | None) -> np.ndarray:
    """(periods, waves) a constant, and sines and cosines once a whole season is known."""
    if not season or known < _MIN_SEASONAL_PERIODS or times[known - 1] - times[0] < season:
        return np.ones((len(times), 1))
    angles = (
        2 * np.pi / season * times[:, None] * np.arange(1, min(_HARMONICS, (season - 0.5) // 2) + 1)
    )
    return np.column_stack([np.ones(len(times)), np.sin(angles), np.cos(angles)])


def _keyphrase(shares: np.ndarray, target: np.ndarray) -> np.ndarray:
    """One weight for all: the line through the sum of the shares."""
    score = shares.sum(axis=1)
    return np.full((1, shares.shape[1]), score @ target / max(score @ score, 1e-300))


def _path(
    method: str, features: np.ndarray, target: np.ndarray, kinds: np.ndarray, seed: int
) -> np.ndarray:
    """(strengths, features) weights for standardised features."""
    if method == "bolasso":
        return _bolasso(features, target, kinds, seed)
    if method == "ridge":
        return _ridge(features, target)
    return _net(features, target, _L1_SHARES[method])


def _ridge(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Solved over periods, which are far fewer than terms."""
    sizes, axes = np.linalg.eigh(features @ features.T)
    penalties = 30 * max(sizes.mean(), 1) * _STRENGTHS[:, None] ** 2
    return ((axes.T @ target) / (sizes + penalties)) @ axes.T @ features


def _net(features: np.ndarray, target: np.ndarray, l1_share: float) -> np.ndarray:
    pulls = abs(target @ features) / len(target)
    kept = np.argsort(-pulls, kind="stable")[:_MAX_FEATURES]
    weights = np.zeros((len(_STRENGTHS), features.shape[1]))
    if pulls.max(initial=0) > 1e-12:
        penalties = _STRENGTHS * pulls.max() / l1_share
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # validation judges the result
            _, path, _ = enet_path(
                features[:, kept],
                target,
                l1_ratio=l1_share,
                alphas=penalties,
                tol=1e-3,
                max_iter=200,
            )
        weights[:, kept] = path.T
    return weights


def _bolasso(features: np.ndarray, target: np.ndarray, kinds: np.ndarray, seed: int) -> np.ndarray:
    """Least squares on what the lasso keeps in most bootstrap samples (soft Bolasso, Bach 2008).

    1-grams and 2-grams are chosen apart, and the hybrid is their union.
    """
    random, votes = np.random.default_rng(seed), np.zeros((len(_STRENGTHS), features.shape[1]))
    for kind in np.unique(kinds):
        pool = np.flatnonzero(kinds == kind)
        pool = pool[np.argsort(-abs(target @ features[:, pool]), kind="stable")[:_SAMPLED_FEATURES]]
        for rows in random.integers(len(target), size=(_SAMPLES, len(target))):
            sample, values = features[np.ix_(rows, pool)], target[rows]
            votes[:, pool] += _net(sample - sample.mean(axis=0), values - values.mean(), 1) != 0
    weights = np.zeros_like(votes)
    for row, is_kept in zip(weights, votes >= _CONSENSUS * _SAMPLES, strict=True):
        row[is_kept] = np.linalg.lstsq(features[:, is_kept], target, rcond=1e-3)[0]
    return weights
