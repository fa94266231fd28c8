"""The groups that a post belongs to: periods of its time, and values of its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.days import ARRIVAL, DAY
from hefspark.corpus.periods import WEEKDAYS, Calendar, local_hours, weekdays
from hefspark.errors import InputError
from hefspark.scores.names import find_name
from hefspark.scores.sums import group_numbers
from hefspark.scores.table import Scores

PERIODS = ("day", "week", "month", "year", "hour", "weekday")


@dataclass(frozen=True)
class Grouping:
    """One thing to group by. It is a `period` of the times in `column`, or else its values."""

    name: str
    column: str
    period: str | None
    time_zone: str

    @classmethod
    def named(cls, name: str, scores: Scores) -> Grouping:
        """A column of the user's wins over a period of the same name, but for the stored `day`."""
        period, column = find_name(name, PERIODS), find_name(name, scores.columns)
        is_ours = column == DAY and ARRIVAL in scores.columns
        if period and (column is None or is_ours):
            if "created_at" not in scores.columns:
                raise InputError(f"--by {name} needs times, and there is no column created_at.")
            return cls(period, "created_at", period, scores.time_zone)
        column = scores.column(name, "--by", PERIODS)
        return cls(column, column, None, scores.time_zone)

    def keys(self, batch: pa.RecordBatch) -> pa.Array:
        """Each post's key, or its list of keys. Keys sort in their natural order."""
        values = batch[self.column]
        if self.period or pa.types.is_timestamp(values.type):
            return _periods(local_hours(values, self.time_zone), self.period or "day")
        if pa.types.is_nested(values.type) and not _is_list(values):
            return pa.array([v if v is None else str(v) for v in values.to_pylist()], pa.string())
        return values.cast(pa.string()) if pa.types.is_null(values.type) else values

    def labels(self, keys: pa.Array) -> pa.Array:
        """The keys as a table shows them."""
        if self.period == "weekday":
            return pa.array(WEEKDAYS).take(keys)
        if self.period == "month":
            return pc.utf8_slice_codeunits(keys.cast(pa.string()), 0, len("2026-06"))
        return keys


def memberships(
    groupings: Sequence[Grouping], batch: pa.RecordBatch
) -> tuple[np.ndarray | slice, dict[str, pa.Array]]:
    """A post's row and keys, once for each group that it is in. A list puts it in several."""
    rows: np.ndarray | slice = slice(None)
    keys: dict[str, pa.Array] = {}
    for grouping in groupings:
        key = grouping.keys(batch)
        key = key if isinstance(rows, slice) else key.take(rows)
        if _is_list(key):
            holders, key = _distinct_elements(key)
            rows = np.arange(len(batch))[rows][holders]
            keys = {name: earlier.take(holders) for name, earlier in keys.items()}
        keys[grouping.name] = key
    return rows, keys


def _is_list(values: pa.Array) -> bool:
    return bool(pa.types.is_list(values.type) or pa.types.is_large_list(values.type))


def _distinct_elements(lists: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each list's place and distinct elements. An empty list has one null."""
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    empty = np.flatnonzero(sizes == 0)
    holders = np.concatenate([np.repeat(np.arange(len(lists)), sizes), empty])
    values = pa.concat_arrays([lists.flatten().cast(pa.string()), pa.nulls(len(empty), "string")])
    pairs = group_numbers([pa.array(holders), values], len(holders))[0]
    kept = np.unique(pairs, return_index=True)[1]
    return holders[kept], values.take(kept)


def _periods(hours: np.ma.MaskedArray, period: str) -> pa.Array:
    if period in ("hour", "weekday"):
        numbers = hours.data % 24 if period == "hour" else weekdays(hours.data)
        return pa.array(numbers, mask=hours.mask)
    calendar = Calendar(period, "UTC")
    distinct = pa.array(hours.data // 24 * 24, mask=hours.mask).dictionary_encode()
    starts = calendar.first_hours(calendar.containing(distinct.dictionary.to_numpy()))
    days = pa.array((starts // 24).astype(np.int32), pa.date32())
    return (pc.year(days) if period == "year" else days).take(distinct.indices)
