"""The two sides of a comparison: before and after a moment, or two values of a column."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from hefspark.corpus.periods import time_limit
from hefspark.errors import InputError
from hefspark.scores.filters import has_value
from hefspark.scores.grouping import Grouping
from hefspark.scores.measures import UNDATED, Measure
from hefspark.scores.questions import Question
from hefspark.scores.shares import shares_by
from hefspark.scores.table import Scores

SIDE = "_side"

_LISTED_VALUES = 12


@dataclass(frozen=True)
class Sides:
    """`test` gives a (2, posts) array: whether each post is on the first and on the second side.

    `by` is the column or period whose values `names` are. It is None for a split in time.
    """

    by: str | None
    names: tuple[str, str]
    columns: Sequence[str]
    test: Callable[[pa.RecordBatch], np.ndarray]

    @classmethod
    def at(cls, split: str | date, scores: Scores) -> Sides:
        """Before a day or a time, and from it on."""
        if "created_at" not in scores.columns:
            raise InputError("--split needs times, and there is no column created_at.")
        moment = day = time_limit(split, "--split", scores.time_zone)
        if scores.has("has_time"):
            day = time_limit(
                moment.astimezone(ZoneInfo(scores.time_zone)).date(), "", scores.time_zone
            )
        columns = ["created_at", *["has_time"] * (day < moment)]
        test = partial(_before_and_after, moment.timestamp(), day.timestamp())
        return cls(None, (str(split), str(split)), columns, test)

    @classmethod
    def between(cls, by: str, groups: Sequence[str], scores: Scores) -> Sides:
        """Two values of a column or period. Without `groups`, it must have only two."""
        grouping = Grouping.named(by, scores)
        if len(groups) != 2 and (groups or len(groups := values_of(by, scores)) != 2):
            raise InputError(f"--by {by} needs --groups with two values. {listed(by, scores)}")
        if groups[0] == groups[1]:
            raise InputError(f"--groups names {groups[0]!r} twice. Give two different values.")
        test = partial(_in_groups, grouping, groups)
        return cls(grouping.name, (groups[0], groups[1]), [grouping.column], test)

    def of(self, scores: Scores) -> Scores:
        """The posts that are on exactly one side, with the column `SIDE`: 0 or 1."""
        return scores.then(self._with_side, self.columns, [SIDE])

    def left_out(self, scores: Scores) -> dict[str, int]:
        """Count the posts that a split in time puts on neither side."""
        if self.by:
            return {}
        undated = scores.ask(Question(self.columns, self._count_on_neither, sum))
        return {UNDATED: undated} if undated else {}

    def _count_on_neither(self, batch: pa.RecordBatch) -> int:
        return int((~self.test(batch).any(axis=0)).sum())

    def _with_side(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        first, second = self.test(batch)
        batch = batch.append_column(SIDE, pa.array(second.astype(np.int8)))
        return batch if (first != second).all() else batch.filter(pa.array(first != second))


def values_of(by: str, scores: Scores) -> list[str]:
    """The values that a column or period has among the posts, in order."""
    nothing = Measure("value", ["any"], [], lambda batch: np.zeros((1, len(batch))))
    (keys,) = shares_by(scores, [by], nothing).keys.values()
    return list(keys.drop_null().cast(pa.string()).to_pylist())


def listed(by: str, scores: Scores) -> str:
    """A sentence that lists the first values of a column or period."""
    values = values_of(by, scores)
    more = ", and more" * (len(values) > _LISTED_VALUES)
    return f"The posts have {', '.join(map(repr, values[:_LISTED_VALUES])) or 'no value'}{more}."


def _before_and_after(moment: float, start_of_day: float, batch: pa.RecordBatch) -> np.ndarray:
    """A post that has only a day is on neither side of a time within that day."""
    times = batch["created_at"].cast(pa.timestamp("us", "UTC"), safe=False)
    seconds = times.cast(pa.int64()).to_numpy(False) / 1e6
    is_before = seconds < moment
    if start_of_day < moment:
        is_before &= (seconds < start_of_day) | batch["has_time"].fill_null(True).to_numpy(False)
    return np.array([is_before, seconds >= moment])


def _in_groups(grouping: Grouping, groups: Sequence[str], batch: pa.RecordBatch) -> np.ndarray:
    """A group may list several values with commas."""
    labels = grouping.labels(grouping.keys(batch))
    found = [has_value([group, *filter(None, group.split(","))], labels) for group in groups]
    return np.array([each.to_numpy(False) for each in found], bool)
