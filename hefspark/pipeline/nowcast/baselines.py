"""Estimates of a series from its own reported values, with no posts. No Spark.

Times are in units of a usual period, so that a gap in the series counts as time that passed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize

_SEASONS_IN_HOURS = (24, 7 * 24, 365.25 * 24)
_MAX_SEASONS = 5  # that the seasonal baseline looks back
_LEEWAY = 2.0  # in usual misses of the first guess


class Baselines(NamedTuple):
    """Each has a value for each period. `seasonal` is NaN until a season has been reported."""

    mean: np.ndarray
    last_value: np.ndarray
    seasonal: np.ndarray
    without_text: np.ndarray


@dataclass(frozen=True)
class History:
    """Every value of one target, those of periods without posts too."""

    times: np.ndarray
    values: np.ndarray
    season: float | None = None

    def baselines(self, times: np.ndarray, delay: int) -> Baselines:
        """The baselines at `times`, from the values that are `delay` periods old or more."""
        past, wanted = self._guesses(self.times, delay), self._guesses(times, delay)
        known = reported(self.times, times, delay)
        average = best_average(wanted, past - self.values[:, None], known)
        seasonal = self.seasonal(times, delay)
        return Baselines(wanted[:, 1], wanted[:, 0], seasonal, average)

    def seasonal(self, times: np.ndarray, delay: int) -> np.ndarray:
        """The mean of the reported values at the same point of earlier seasons."""
        if self.season is None:
            return np.full(len(times), np.nan)
        first = np.ceil((delay - 0.5) / self.season)
        earlier = times[:, None] - self.season * (first + np.arange(_MAX_SEASONS))
        nearest = np.searchsorted(self.times, earlier + 0.5).clip(1) - 1
        is_found = abs(self.times[nearest] - earlier) <= 0.5
        with np.errstate(invalid="ignore"):
            return (self.values[nearest] * is_found).sum(axis=1) / is_found.sum(axis=1)

    def _guesses(self, times: np.ndarray, delay: int) -> np.ndarray:
        """(times, 5): the last value, the mean, the season's value, and the last value moved by
        the season's change and by its own last change. They are NaN before the first report.
        """
        known = reported(self.times, times, delay)
        at = (known - 1).clip(0)
        last, mean = self.values[at], self.values.cumsum()[at] / (at + 1)
        seasonal, seasonal_before = self.seasonal(times, delay), self.seasonal(self.times[at], 1)
        moved = (last + seasonal - seasonal_before, 2 * last - self.values[(at - 1).clip(0)])
        guesses = np.stack([last, mean, seasonal, *moved], axis=1)
        guesses = np.where(np.isnan(guesses), last[:, None], guesses)
        return np.where(known[:, None] > 0, guesses, np.nan)


def reported(known_times: np.ndarray, times: np.ndarray, delay: int) -> np.ndarray:
    """How many of the known periods have been reported at each of `times`."""
    return np.searchsorted(known_times, times - delay + 0.5)


def best_season(
    times: np.ndarray, targets: Sequence[np.ndarray], hours: float, first_test: float
) -> float | None:
    """Of a day, a week and a year, in periods of so many hours, the one that best predicts the
    values before `first_test`. A season that is longer than those values cannot be chosen.
    """
    early = times < first_test
    seasons = [length / hours for length in _SEASONS_IN_HOURS if length >= 2 * hours]
    seasons = [season for season in seasons if times[0] + season < times[early][-1]]

    def error(season: float) -> float:
        misses = [History(times, y, season).seasonal(times[early], 1) - y[early] for y in targets]
        is_found = np.isfinite(misses[0])
        scaled = (m[is_found] / (y[early].std() or 1) for m, y in zip(misses, targets, strict=True))
        return sum((m**2).mean() for m in scaled) if is_found.any() else np.inf

    return min(seasons, key=error, default=None)


def best_average(guesses: np.ndarray, misses: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Average each row of `guesses` by the weights that did best on the first `known` `misses`.

    Both have a column for each way of guessing. Weights that add up to 1 cannot overshoot at a
    turning point, as free ones do. The first column has all the weight until others earn some.

    Weights from calm years would pull an outbreak back to the season. So the first column should
    follow the latest news, and the average stays within twice that column's usual miss of it.
    """
    is_made = ~np.isnan(misses).any(axis=1)
    misses, ways, made = np.where(is_made[:, None], misses, 0), guesses.shape[1], is_made.cumsum()
    products = np.cumsum(misses[:, :, None] * misses[:, None, :], axis=0)
    weights, leeway = np.tile(np.eye(ways)[0], (len(guesses), 1)), np.zeros(len(guesses))
    for row in np.flatnonzero(known > 0):
        moments, count = products[known[row] - 1], made[known[row] - 1]
        if moments[0, 0] > 0:
            # As if each of the others had missed once more, by its usual amount.
            doubt = np.diag(moments) / count * (np.arange(ways) > 0)
            sizes, axes = np.linalg.eigh((moments + np.diag(doubt)) / moments[0, 0])
            # The row of ones only sets the weights' sum; their proportions are best for any sum.
            system = np.vstack([np.sqrt(sizes.clip(0))[:, None] * axes.T, np.ones(ways)])
            weights[row] = optimize.nnls(system, np.eye(ways + 1)[-1], maxiter=100)[0]
            leeway[row] = _LEEWAY * np.sqrt(moments[0, 0] / count)
    average = (guesses * weights).sum(axis=1) / weights.sum(axis=1)
    return average.clip(guesses[:, 0] - leeway, guesses[:, 0] + leeway)
