"""Hours, days and weeks of a time zone, numbered from 1970."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pyspark.sql import Column
from pyspark.sql import functions as F

from hefspark.corpus.local_time import local_hour
from hefspark.errors import InputError

Period = Literal["hour", "day", "week"]

_HOURS = {"hour": 1, "day": 24, "week": 168}
_MONDAY_BEFORE_EPOCH = -72  # in hours; 1970-01-01 was a Thursday
MIN_PERIODS = 7


@dataclass(frozen=True)
class Calendar:
    unit: str
    time_zone: str

    @property
    def period(self) -> Column:
        """The number of a post's period; null without a time. A week starts on Monday."""
        hour = local_hour(F.col("created_at"), self.time_zone)
        return F.floor((hour - _MONDAY_BEFORE_EPOCH) / _HOURS[self.unit])

    def first_hours(self, periods: ArrayLike) -> np.ndarray:
        return np.asarray(periods, np.int64) * _HOURS[self.unit] + _MONDAY_BEFORE_EPOCH

    def starts(self, periods: ArrayLike) -> pd.DatetimeIndex:
        return moments(self.first_hours(periods), self.time_zone)

    def dated(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its periods' starts in place of their numbers."""
        return table.assign(period=self.starts(table["period"]))

    def names(self, periods: ArrayLike) -> list[str]:
        return list(self.starts(periods).strftime(time_format(self.unit == "hour")))

    def span(self, periods: ArrayLike) -> str:
        return " to ".join(self.names(np.sort(np.asarray(periods))[[0, -1]]))

    def require_enough(self, periods: np.ndarray, command: str) -> None:
        if len(periods) < MIN_PERIODS:
            finer = "" if self.unit == "hour" else ", or choose a shorter --period"
            raise InputError(
                f"The posts fall in {len(periods)} {self.unit}(s), {self.span(periods)}, and "
                f"{command} needs {MIN_PERIODS}. Add posts of other times{finer}."
            )


def moments(local_hours: ArrayLike, time_zone: str) -> pd.DatetimeIndex:
    """When the zone's clocks first show these `local_hour`s."""
    clock = pd.DatetimeIndex(np.asarray(local_hours, np.int64).astype("datetime64[h]"))
    first = np.ones(len(clock), bool)
    return clock.tz_localize(time_zone, ambiguous=first, nonexistent="shift_forward").as_unit("us")


def time_format(with_hour: bool) -> str:
    return "%Y-%m-%d %H:00" if with_hour else "%Y-%m-%d"


def undated_error(posts: int, needed_for: str) -> InputError:
    if not posts:
        return InputError("There is no Japanese or English post to analyse. Check the input.")
    return InputError(
        f"None of the {posts:,} posts has a time, so they have no range, and {needed_for}. Name "
        "the column of times with --set input.columns.created_at=NAME."
    )
