"""Whether shares differ between two sides: the design of the test, and the test."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from hefspark.pipeline.compare.sides import SIDE
from hefspark.pipeline.compare.totals import UNIT, Totals, Unit, add_up_sides
from hefspark.scores.intervals import LEVEL, pooled_freedom, t_limit, t_tails
from hefspark.scores.measures import Measure
from hefspark.scores.sums import add_up, group_numbers
from hefspark.scores.table import Scores

MIN_PAIRED_AUTHORS = 8
"""Counted by their weights, so that one busy author and twenty quiet ones are few."""
MIN_UNITS_A_SIDE = 3


class Design(NamedTuple):
    """`is_paired`: each author is compared with themselves, and the others are left out."""

    is_paired: bool
    unit: Unit


class Differences(NamedTuple):
    """`shares` is (2, names). The `variance` of their difference and its `freedom` are (names,)."""

    shares: np.ndarray
    variance: np.ndarray
    freedom: np.ndarray
    on_roots: bool = False  # whether the test is of the shares' square roots

    def columns(self, tests: int) -> dict[str, np.ndarray]:
        """The columns of a table. Intervals and p-values allow for so many tests, by Bonferroni."""
        first, second = self.shares
        limit = t_limit(LEVEL / tests, self.freedom)
        # The end toward zero agrees with the test, and the other keeps the plain error.
        errors = (self._tested_error, self._error)
        below, above = limit * np.where(second > first, errors, errors[::-1])
        return {
            "first": first,
            "second": second,
            "difference": second - first,
            "low": np.maximum(second - first - below, -1),
            "high": np.minimum(second - first + above, 1),
            "p_value": np.minimum(tests * self._tails, 1),
        }

    def surest_first(self) -> np.ndarray:
        """The order of the p-values, as they are before many are raised to 1."""
        return np.lexsort((-np.abs(self.shares[1] - self.shares[0]), self._tails.round(12)))

    @property
    def _error(self) -> np.ndarray:
        return np.sqrt(np.maximum(self.variance, 1e-12))

    @property
    def _tested_error(self) -> np.ndarray:
        """On roots, t is (√second - √first) over its error, if variance grows with the share."""
        if not self.on_roots:
            return self._error
        shares = np.maximum(self.shares, 1e-12)
        return self._error * np.sqrt(shares).sum(axis=0) / np.sqrt(2 * shares.sum(axis=0))

    @property
    def _tails(self) -> np.ndarray:
        return t_tails((self.shares[1] - self.shares[0]) / self._tested_error, self.freedom)


def choose_design(
    scores: Scores, measure: Measure, unit: Unit | None, checked_authors: Sequence[int] = ()
) -> tuple[Design, Totals]:
    """Pair the authors if those on both sides wrote most posts, and find units that are enough."""
    for tried in [unit] if unit else get_args(Unit):
        if tried == "days" and "created_at" not in scores.columns:
            tried = "posts"
        totals = add_up_sides(scores, measure, tried, checked_authors)
        design = Design(
            bool((2 * totals.sides["paired_posts"] > totals.sides["posts"]).all()), tried
        )
        if _has_enough_units(totals, design) or not totals.sides["posts"].all():
            break
    return design, totals


def differences(totals: Totals, design: Design) -> Differences:
    """The shares of the two sides, and a cluster-robust variance of their difference.

    It is never less than that of independent posts, which few units could miss by chance.
    """
    sides, units = totals.sides, totals.units
    unit, count = group_numbers([units.keys[UNIT]], len(units))
    if design.is_paired:
        shares = sides["weighted"] / sides["weight"]
        parts = [(add_up(units["change"], unit, count), add_up(units["weight"], unit, count))]
        freedom = max((sides["paired_posts"] - sides["paired_authors"]).sum(), 1)
        independent = sides["within"].sum(axis=1) / freedom / sides["weight"][0]
    else:
        shares, on_side = sides["shares"] / sides["posts"], np.eye(2)[units[SIDE]].T
        parts = [
            (
                sign * add_up(units["shares"] * on, unit, count),
                add_up(units["posts"] * on, unit, count),
            )
            for sign, on in zip((-1, 1), on_side, strict=True)
        ]
        spread = (sides["squares"] - sides["shares"] * shares).sum(axis=1)
        independent = spread / max(sides["posts"].sum() - 2, 1) * (1 / sides["posts"]).sum()
    influences = [_influences(sums, sizes) for sums, sizes in parts]
    freedoms = [[_effective_count(sizes) - 1] for _, sizes in parts]
    own = np.array([(each**2).sum(axis=1) for each in influences])
    freedom = pooled_freedom(own, freedoms)
    most = _effective_count(np.sum([n / n.sum() for _, n in parts], axis=0)) - len(parts)
    variance = (np.sum(influences, axis=0) ** 2).sum(axis=1)
    if not design.is_paired:
        variance *= _widening(own, sides["posts"])
    # A happening raises a few days a great deal, and their spread would hide the rise itself.
    on_roots = design.unit == "days"
    freedom = np.minimum(freedom, max(most, 1))
    return Differences(shares.T, np.maximum(variance, independent), freedom, on_roots)


def _has_enough_units(totals: Totals, design: Design) -> bool:
    if design.is_paired and design.unit == "authors":
        weights = totals.sides["weight"][0] ** 2 / totals.sides["weight²"][0]
        return bool(weights >= MIN_PAIRED_AUTHORS - 1e-9)
    return bool(np.bincount(totals.units[SIDE], minlength=2).min() >= MIN_UNITS_A_SIDE)


def _influences(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(names, units) how far each unit moves the ratio of the totals, allowing for its leverage."""
    leverage = sizes / sizes.sum()
    residuals = sums - sums.sum(axis=1, keepdims=True) * leverage
    return residuals / sizes.sum() / np.sqrt(np.maximum(1 - leverage, 1e-9))


def _widening(variances: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """By how much the two sides' pooled variance exceeds the sum of their own, if it does.

    A small side often lacks the unusual authors that the large side shows to exist.
    """
    pooled = posts**2 @ variances / posts.prod()
    return np.maximum(pooled / np.maximum(variances.sum(axis=0), 1e-30), 1)


def _effective_count(sizes: np.ndarray) -> float:
    return float(sizes.sum() ** 2 / (sizes**2).sum())
