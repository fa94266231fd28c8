"""Validation that moves forward in time, with every choice made on the past. No Spark.

A learner fits all its candidate settings at a cut, on the values reported by then. The errors of
the periods after one cut choose among the candidates at later cuts, so each cut is fitted once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hefspark.errors import InputError
from hefspark.pipeline.nowcast.baselines import Baselines, History, best_average, reported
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
    """A cut is the first period that a fit estimates. The last cut is where the target ends."""

    times: np.ndarray  # (periods,) in units of a usual period
    cuts: list[int]
    first_test: int
    delay: int

    @classmethod
    def of(
        cls, times: np.ndarray, known: int, delay: int, tested: int, step: int, tuning_cuts: int
    ) -> Plan:
        """A short series keeps half of its periods for the first training."""
        first = known - min(tested, known // 2)
        earliest = int(np.searchsorted(reported(times, times, delay), MIN_TRAINING))
        if earliest > first:
            raise InputError(
                f"With a delay of {delay} periods, under {MIN_TRAINING} of the {known} periods are "
                "reported before the first test. Lower --delay or nowcast.test_periods."
            )
        tuning = range(first - step, max(earliest, first // 6) - 1, -step)[:tuning_cuts]
        cuts = {*(tuning or [earliest]), *range(first, known, step), known}
        return cls(times, sorted(cuts), first, delay)

    def training(self, cut: int) -> int:
        """How many periods the fit at a cut may learn from."""
        return (
            cut if cut == self.cuts[-1] else int(reported(self.times, self.times[cut], self.delay))
        )


class Walk(NamedTuple):
    """The fits of a walk through the cuts."""

    estimates: np.ndarray  # (cuts, periods, targets) by each cut's chosen candidate
    fit: np.ndarray  # (periods,) the cut whose fit estimates each period; -1 before the first
    final: Candidates  # fitted to all known periods
    chosen: np.ndarray  # (targets,) the final candidate of each

    def unseen(self, target: int, periods: np.ndarray | None = None) -> np.ndarray:
        """Each period's estimate by its own fit, or that fit's estimate of these `periods`."""
        places = np.arange(len(self.fit)) if periods is None else periods
        return np.where(self.fit >= 0, self.estimates[self.fit, places, target], np.nan)


def walk_forward(
    learn: Learner, learn_finally: Learner, values: np.ndarray, plan: Plan, is_joint: bool = False
) -> Walk:
    """Fit at each cut. `values` is (known periods, targets); learners estimate later ones too.

    `is_joint`: the targets share one model, and so one candidate.
    """
    known, targets = values.shape
    estimates, misses = [], None
    # The arrays are small, so more threads only wait for each other.
    with progress("Fitting") as report, threadpool_limits(1):
        for done, (cut, end) in enumerate(pairwise([*plan.cuts, known]), 1):
            past = values[: plan.training(cut)]
            mean, spread = past.mean(axis=0), np.where(np.ptp(past, axis=0), past.std(axis=0), 1)
            candidates = (learn if cut < known else learn_finally)((past - mean) / spread)
            scaled = candidates.estimates * spread + mean
            misses = np.zeros((len(scaled), known, targets)) if misses is None else misses
            errors = ((misses[:, : len(past)] / spread) ** 2).sum(axis=1)
            if is_joint:
                errors[:] = errors.sum(axis=1, keepdims=True)
            chosen = errors.argmin(axis=0)
            estimates.append(scaled[chosen, :, np.arange(targets)].T)
            misses[:, cut:end] = scaled[:, cut:end] - values[cut:end]
            report(done, len(plan.cuts))
    fit = np.searchsorted(plan.cuts, np.arange(len(plan.times)), side="right") - 1
    final = candidates._replace(weights=candidates.weights * spread)
    return Walk(np.stack(estimates), fit, final, chosen)


def combine(
    walks: Sequence[Walk], target: int, values: np.ndarray, history: History, plan: Plan
) -> tuple[np.ndarray, Baselines]:
    """Average the estimate without text, each walk's estimate, and the last value moved by the
    change in each walk's estimate. `values` are those of the known periods.

    After the target ends, the last value grows older with each period. The weights there are
    those that did best at about that age.
    """
    times, known = plan.times, len(values)
    ages = np.maximum(np.rint(times - history.times[-1]), 1)
    delays = np.minimum(2 ** np.floor(np.log2(ages)), known // 4).astype(int)
    delays[:known] = plan.delay
    columns = np.zeros((1 + len(Baselines._fields), len(times)))
    for delay in np.unique(delays):
        baselines, seen = history.baselines(times, delay), reported(times[:known], times, delay)
        texts, last = [walk.unseen(target) for walk in walks], (seen - 1).clip(0)
        moved = [values[last] + w.unseen(target) - w.unseen(target, last) for w in walks]
        guesses = np.stack([*moved, *texts, baselines.without_text], axis=1)
        average = best_average(guesses, guesses[:known] - values[:, None], seen)
        columns[:, delays == delay] = np.stack([average, *baselines])[:, delays == delay]
    return columns[0], Baselines(*columns[1:])
