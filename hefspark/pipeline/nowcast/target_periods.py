"""The periods of a target series, with its own boundaries. No Spark."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hefspark.corpus.periods import moments, time_format
from hefspark.errors import InputError

_DAY, _SHORTEST_MONTH = 24, 28 * 24


@dataclass(frozen=True)
class TargetPeriods:
    """Times are `local_hour`s. A period holds its start and not its end."""

    starts: np.ndarray  # (periods,)
    ends: np.ndarray  # (periods,)
    values: pd.DataFrame  # (periods, targets); NaN where a value is unknown

    @classmethod
    def of(cls, series: pd.DataFrame, dates_are_ends: bool, last_hour: int) -> TargetPeriods:
        """The rows of `series`, then more periods of the same length up to `last_hour`."""
        marks = series.index.to_numpy().astype("datetime64[h]").astype(np.int64)
        if np.diff(marks).min() < 1:
            raise InputError("The target has several values in one hour. Give one an hour at most.")
        if dates_are_ends and not (marks % _DAY).any():
            marks = marks + _DAY  # a week that ends on Saturday includes Saturday
        grid = _grid(marks, last_hour)
        first = np.searchsorted(grid, marks) - dates_are_ends
        later = np.flatnonzero((grid[:-1] <= last_hour) & (np.arange(len(grid) - 1) > first[-1]))
        places = np.concatenate([first, later])
        values = series.reset_index(drop=True).reindex(range(len(places)))
        starts, ends, length = grid[places], grid[places + 1], int(np.median(np.diff(grid)))
        # A long pause in an irregular series is no part of the period beside it.
        if dates_are_ends:
            return cls(np.maximum(starts, ends - 2 * length), ends, values)
        return cls(starts, np.minimum(ends, starts + 2 * length), values)

    def containing(self, hours: np.ndarray) -> np.ndarray:
        """The period of each hour, or -1."""
        places = np.searchsorted(self.starts, hours, side="right") - 1
        return np.where((places >= 0) & (hours < self.ends[places]), places, -1)


def span(hours: np.ndarray, time_zone: str, with_hour: bool) -> str:
    ends = moments([hours.min(), hours.max()], time_zone)
    return " to ".join(ends.strftime(time_format(with_hour)))


def _grid(marks: np.ndarray, last_hour: int) -> np.ndarray:
    """Every boundary, from one period before the first mark to past both it and `last_hour`.

    A regular series keeps its step across missing rows. Otherwise a period lasts from one mark
    to the next.
    """
    gaps, end = np.diff(marks), max(marks[-1], last_hour)
    months = marks.astype("datetime64[h]").astype("datetime64[M]")
    offsets = marks - months.astype("datetime64[h]").astype(np.int64)
    if gaps.min() >= _SHORTEST_MONTH and not np.ptp(offsets):
        step = int(np.diff(months).min().astype(int))
        count = (end - marks[0]) // (_SHORTEST_MONTH * step) + 2
        every = months[0] + step * np.arange(-1, count)
        return np.union1d(every.astype("datetime64[h]").astype(np.int64) + offsets[0], marks)
    step = int(np.sort(gaps)[len(gaps) // 2])
    if not (gaps % step).any():
        return np.arange(marks[0] - step, end + step + 1, step)
    return np.concatenate(
        [[marks[0] - step], marks[:-1], np.arange(marks[-1], end + step + 1, step)]
    )
