"""Validation that moves forward in time, with every choice made on the past. No Spark.

A learner fits all its candidate settings at a cut, on the periods before it. The errors of one
cut's next periods help to choose among the candidates at later cuts, so each cut is fitted once.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

from hefspark.spark.progress import step as progress

MIN_TRAINING = 6
MIN_PERIODS = 16


class Candidates(NamedTuple):
    """Each array has a candidate on its first axis and a target on its last."""

    estimates: np.ndarray  # (candidates, periods, targets)
    weights: np.ndarray  # (candidates, features, targets) for a standard deviation of a feature
    post_weights: np.ndarray  # the same shape; for one post that has the feature
    users: np.ndarray  # (candidates, users, targets); linear models have no users
    names: list[str]


Learner = Callable[[np.ndarray], Candidates]
"""Takes the (known periods, targets) standardised values of the first periods."""


@dataclass(frozen=True)
class Plan:
    """A cut is the number of periods that are known at it."""

    tuning_cuts: list[int]
    test_cuts: list[int]
    step: int

    @classmethod
    def of(cls, known: int, test_periods: int, step: int, most_tuning_cuts: int) -> Plan:
        """A short series keeps half of its periods for the first training."""
        first = known - min(test_periods, known // 2)
        tuning = list(range(first - step, max(MIN_TRAINING, first // 6) - 1, -step))
        return cls(
            sorted(tuning[:most_tuning_cuts]) or [MIN_TRAINING], [*range(first, known, step)], step
        )


class Forecast(NamedTuple):
    """Each is (periods, targets), for the periods after a cut."""

    text: np.ndarray
    with_last_value: np.ndarray
    mean: np.ndarray
    last_value: np.ndarray


class Validation(NamedTuple):
    tested: Forecast  # from the first test cut to the last known period
    later: Forecast  # of the periods after that
    final: Candidates  # fitted to all known periods
    chosen: np.ndarray  # (targets,) the final candidate of each


def validate(
    learn: Learner,
    learn_finally: Learner,
    values: np.ndarray,
    plan: Plan,
    is_joint: bool = False,
) -> Validation:
    """`values` is (known periods, targets); learners also estimate the periods after those.

    `is_joint`: the targets share one model, and so one candidate.
    """
    known, cuts = len(values), [*plan.tuning_cuts, *plan.test_cuts, len(values)]
    fitted: dict[int, np.ndarray] = {}
    forecasts = []
    # The arrays are small, so more threads only wait for each other.
    with progress("Fitting") as report, threadpool_limits(1):
        for done, cut in enumerate(cuts):
            mean, spread = values[:cut].mean(axis=0), _spread(values[:cut])
            candidates = (learn if cut < known else learn_finally)((values[:cut] - mean) / spread)
            estimates = candidates.estimates * spread + mean
            if cut >= plan.test_cuts[0]:
                past = _Past(values[:cut], fitted, plan.step)
                chosen = past.best_candidates(is_joint)
                end = min(cut + plan.step, known) if cut < known else estimates.shape[1]
                forecasts.append(past.forecast(estimates, chosen, end))
            fitted[cut] = estimates
            report(done + 1, len(cuts))
    tested = Forecast(*map(np.concatenate, zip(*forecasts[:-1], strict=True)))
    final = candidates._replace(weights=candidates.weights * spread)
    return Validation(tested, forecasts[-1], final, chosen)


@dataclass(frozen=True)
class _Past:
    """All that is known at a cut: the values before it, and the estimates made at earlier cuts."""

    values: np.ndarray
    fitted: dict[int, np.ndarray]
    step: int

    def best_candidates(self, is_joint: bool) -> np.ndarray:
        misses = [self.fitted[cut][:, cut:end] - self.values[cut:end] for cut, end in self._blocks]
        errors = ((np.concatenate(misses, axis=1) / _spread(self.values)) ** 2).sum(axis=1)
        if is_joint:
            errors[:] = errors.sum(axis=1, keepdims=True)
        return errors.argmin(axis=0)

    def forecast(self, estimates: np.ndarray, chosen: np.ndarray, end: int) -> Forecast:
        cut, targets = len(self.values), list(enumerate(chosen))
        text = np.stack([estimates[candidate, :, target] for target, candidate in targets], axis=1)
        blended = [self._blend(text[:, target], target, best, end) for target, best in targets]
        constants = (np.tile(row, (end - cut, 1)) for row in (self.values.mean(0), self.values[-1]))
        return Forecast(text[cut:end], np.stack(blended, axis=1), *constants)

    @property
    def _blocks(self) -> list[tuple[int, int]]:
        return [(cut, min(cut + self.step, len(self.values))) for cut in self.fitted]

    def _blend(self, text: np.ndarray, target: int, candidate: int, end: int) -> np.ndarray:
        """The average of three estimates that would have done best at earlier cuts.

        Weights that add up to 1 cannot overshoot at a turning point, as free ones do.
        """
        values = self.values[:, target]
        misses = [
            _ingredients(self.fitted[cut][candidate, :, target], values[:cut], stop)
            - values[cut:stop, None]
            for cut, stop in self._blocks
        ]
        errors = np.concatenate(misses) / _spread(values)
        # The row of ones only sets the weights' sum; their proportions are the best for any sum.
        wanted = np.append(np.zeros(len(errors)), 1)
        weights, _ = optimize.nnls(np.vstack([errors, np.ones(errors.shape[1])]), wanted)
        return _ingredients(text, values, end) @ (weights / weights.sum())


def _ingredients(text: np.ndarray, known: np.ndarray, end: int) -> np.ndarray:
    """The last value, the text's estimate, and the last value moved by the text's change."""
    coming, last = text[len(known) : end], known[-1]
    return np.stack([np.full(len(coming), last), coming, last + coming - text[len(known) - 1]], 1)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
