"""From counts by period to mood scores, shifts, peaks and projections. No Spark."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special

_PEAK_SCORE = 2.0
_PEAK_CHANCE = 0.05  # that a mood with no real change gets any peak
_REST_SCORE, _REST_CHANCE = 1.5, 0.01  # of a peak without its largest source
_MAX_HIGH = 60  # periods of one mood that are looked into
_PEAK_REACH = 3  # periods on each side that a peak must top
_MAX_PEAKS = 8


class Projection(NamedTuple):
    points: np.ndarray  # (periods, 2)
    loadings: np.ndarray  # (moods, 2)
    explained: np.ndarray  # (2,) shares of the variance


class Scale(NamedTuple):
    """Turns the posts with a mood in each period into scores of mean 0 and standard deviation 1.

    A period's share first moves toward the usual one, by how much of its spread is chance, so
    that one sad post out of two makes no peak. With equal `posts` this is the plain z-score.
    """

    usual: float
    prior_posts: float = 1
    mean: float = 0
    spread: float = 1

    @classmethod
    def of(cls, matches: np.ndarray, posts: np.ndarray) -> Scale:
        usual = matches.sum() / posts.sum()
        noise, excess = usual * (1 - usual), matches - usual * posts
        if not noise:
            return cls(usual)
        real_variance = ((excess**2 / posts).sum() - noise * (len(posts) - 1)) / posts.sum()
        prior_posts = noise / max(real_variance, noise / posts.max())
        shrunk = cls(usual, prior_posts).scores(matches, posts)
        return cls(
            usual, prior_posts, shrunk.mean(), shrunk.std() if shrunk.std() > 1e-12 else np.inf
        )

    def scores(self, matches: np.ndarray, posts: np.ndarray) -> np.ndarray:
        return (
            (matches - self.usual * posts) / (posts + self.prior_posts) - self.mean
        ) / self.spread

    def high(self, matches: np.ndarray, posts: np.ndarray) -> np.ndarray:
        """The places of the high scores that chance would not give, highest first."""
        scores, chance = self.scores(matches, posts), special.bdtrc(matches - 1, posts, self.usual)
        places = np.flatnonzero((scores >= _PEAK_SCORE) & (chance < _PEAK_CHANCE / len(posts)))
        return places[np.argsort(-scores[places], kind="stable")][:_MAX_HIGH]

    def stays_high(self, matches: float, posts: float) -> bool:
        """Whether what is left of a high period, once a source is taken out, still stands out."""
        counts = np.rint([matches, posts]).astype(int).clip(0)
        chance = special.bdtrc(counts[0] - 1, counts[1], self.usual)
        return bool(self.scores(*counts) >= _REST_SCORE and chance < _REST_CHANCE)


def window_mean(
    periods: np.ndarray, values: np.ndarray, first: int, length: int, least: int = 1
) -> np.ndarray:
    """The mean of `length` periods from `first` periods after each, if `least` have a value."""
    low, high = (np.searchsorted(periods, periods + first + past) for past in (0, length))
    sums = np.concatenate([[0], np.cumsum(values)])
    return (sums[high] - sums[low]) / np.where(high - low >= least, high - low, np.nan)


def smoothed(periods: np.ndarray, scores: np.ndarray, window: int) -> np.ndarray:
    return window_mean(periods, scores, -(window // 2), window)


def shift(periods: np.ndarray, scores: np.ndarray, window: int) -> np.ndarray:
    """The mean of the window that starts with each period, less that of the window before it."""
    least = max(1, min(window // 2, len(periods) // 4))
    after, before = (window_mean(periods, scores, at, window, least) for at in (0, -window))
    return after - before


def apart(periods: np.ndarray) -> list[int]:
    """The places of the first few of these periods that are not near an earlier one of them."""
    chosen: list[int] = []
    for at, period in enumerate(periods):
        if len(chosen) < _MAX_PEAKS and np.all(abs(periods[chosen] - period) > _PEAK_REACH):
            chosen.append(at)
    return chosen


def project(scores: np.ndarray) -> Projection:
    """The first two principal components of (periods, moods) centred scores."""
    _, spreads, axes = np.linalg.svd(scores, full_matrices=False)
    axes = axes[:2].T
    axes = axes * np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
    missing = 2 - axes.shape[1]  # one mood has one component
    loadings = np.pad(axes, ((0, 0), (0, missing)))
    explained = np.pad(spreads[:2] ** 2, (0, missing)) / max((spreads**2).sum(), 1e-12)
    return Projection(scores @ loadings, loadings, explained)
