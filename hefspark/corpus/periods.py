"""Hours, days, weeks, months and years of a time zone, for Spark columns and for Arrow arrays.

Everything derives from the local hour: the whole hours that the zone's clocks show since
1970-01-01 00:00. Neither the machine's zone nor the Spark session's plays a role. Importing this
module loads neither Spark nor pandas.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike
    from pyspark.sql import Column, DataFrame

Period = Literal["hour", "day", "week"]

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MIN_PERIODS = 7

_HOURS = {"hour": 1, "day": 24, "week": 168}
_MONTHS = {"month": 1, "year": 12}
_MONDAY_BEFORE_EPOCH = -72  # in hours; 1970-01-01 was a Thursday
_MICROSECONDS_AN_HOUR = 3_600_000_000


def local_hour(moment: Column, time_zone: str) -> Column:
    """The local hour of each time in a Spark column."""
    from pyspark.sql import functions as F

    return F.floor(F.unix_seconds(F.from_utc_timestamp(moment, time_zone)) / 3600)


def local_day(moment: Column, time_zone: str) -> Column:
    """The date that the zone's calendars show at each time in a Spark column."""
    from pyspark.sql import functions as F

    return F.date_from_unix_date(F.floor(local_hour(moment, time_zone) / 24).cast("int"))


def hour_of_day(posts: DataFrame, time_zone: str) -> Column:
    """A post's hour from 0 to 23; null if it has no time, or only a day."""
    from pyspark.sql import functions as F

    return F.pmod(Calendar("hour", time_zone).period_of(posts), F.lit(24)).cast("int")


def local_hours(times: pa.Array, time_zone: str) -> np.ma.MaskedArray:
    """The local hour of each time in an Arrow array, masked where there is no time."""
    clock = pc.local_timestamp(times.cast(pa.timestamp("us", time_zone), safe=False))
    hours = clock.cast(pa.int64()).fill_null(0).to_numpy() // _MICROSECONDS_AN_HOUR
    return np.ma.masked_array(hours, times.is_null().to_numpy(zero_copy_only=False))


def weekdays(hours: np.ndarray) -> np.ndarray:
    """The place in `WEEKDAYS` of each local hour."""
    return (hours - _MONDAY_BEFORE_EPOCH) // 24 % 7


@dataclass(frozen=True)
class Calendar:
    """Numbers the hours, days, weeks, months or years of a zone. A week starts on Monday."""

    unit: str
    time_zone: str

    def period_of(self, posts: DataFrame) -> Column:
        """The number of each post's hour, day or week. One that has only a day is in no hour."""
        from pyspark.sql import functions as F

        hour = local_hour(F.col("created_at"), self.time_zone)
        period = F.floor((hour - _MONDAY_BEFORE_EPOCH) / _HOURS[self.unit])
        if self.unit == "hour" and "has_time" in posts.columns:
            return F.when(~F.col("has_time").eqNullSafe(False), period)
        return period

    def containing(self, hours: np.ndarray) -> np.ndarray:
        """The number of the period that holds each local hour."""
        if self.unit in _MONTHS:
            months = hours.astype("datetime64[h]").astype("datetime64[M]").astype(np.int64)
            return months // _MONTHS[self.unit]
        return (hours - _MONDAY_BEFORE_EPOCH) // _HOURS[self.unit]

    def first_hours(self, periods: ArrayLike) -> np.ndarray:
        """The local hour at which each period starts."""
        numbers = np.asarray(periods, np.int64)
        if self.unit in _MONTHS:
            months = (numbers * _MONTHS[self.unit]).astype("datetime64[M]")
            return months.astype("datetime64[h]").astype(np.int64)
        return numbers * _HOURS[self.unit] + _MONDAY_BEFORE_EPOCH

    def starts(self, periods: ArrayLike) -> pd.DatetimeIndex:
        return moments(self.first_hours(periods), self.time_zone)

    def dated(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its periods' starts in place of their numbers."""
        return table.assign(period=self.starts(table["period"]))

    def names(self, periods: ArrayLike) -> list[str]:
        """Name each period, as in "2026-06-01 09:00", "2026-06-01", "2026-06" or "2026"."""
        shown = {"hour": "m", "month": "M", "year": "Y"}.get(self.unit, "D")
        starts = self.first_hours(periods).astype("datetime64[h]").astype(f"datetime64[{shown}]")
        return [name.replace("T", " ") for name in starts.astype(str).tolist()]

    def span(self, periods: ArrayLike) -> str:
        return " to ".join(self.names(np.sort(np.asarray(periods))[[0, -1]]))

    def require_enough(self, periods: np.ndarray, command: str) -> None:
        if len(periods) < MIN_PERIODS:
            finer = "" if self.unit == "hour" else ", or choose a shorter --period"
            raise InputError(
                f"The posts fall in {len(periods)} {self.unit}(s), {self.span(periods)}, and "
                f"{command} needs {MIN_PERIODS}. Add posts of other times{finer}."
            )


def moments(hours: ArrayLike, time_zone: str) -> pd.DatetimeIndex:
    """When the zone's clocks first show these local hours."""
    import pandas as pd

    clock = pd.DatetimeIndex(np.asarray(hours, np.int64).astype("datetime64[h]"))
    first = np.ones(len(clock), bool)
    return clock.tz_localize(time_zone, ambiguous=first, nonexistent="shift_forward").as_unit("us")


def time_format(with_hour: bool) -> str:
    return "%Y-%m-%d %H:00" if with_hour else "%Y-%m-%d"


def parse_day(value: str | date, flag: str) -> date:
    """Read the day that a user gave to `flag`, as 2026-06-30, 2026/6/30 or 20260630."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", str(value).strip().replace("/", "-"))
    try:
        return datetime.strptime(text, "%Y-%m-%d").date()
    except ValueError:
        raise InputError(f"{flag} {value!r} is not a date. Write it as 2026-06-30.") from None


def time_limit(value: str | date, flag: str, time_zone: str) -> datetime:
    """The moment that a day or a time stands for. A day given to `--to` is included."""
    text = str(value).strip().replace("/", "-")
    try:
        if ":" in text:
            moment = datetime.fromisoformat(text)
        else:
            day = parse_day(value, flag) + timedelta(days=flag == "--to")
            moment = datetime(day.year, day.month, day.day)
    except (InputError, ValueError, OverflowError):
        raise InputError(
            f"{flag} {value!r} is not a date. Write 2026-06-30 or 2026-06-30T18:00."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(time_zone))


def undated_error(posts: int, needed_for: str) -> InputError:
    if not posts:
        return InputError("There is no Japanese or English post to analyse. Check the input.")
    return InputError(
        f"None of the {posts:,} posts has a time, so they have no range, and {needed_for}. Name "
        "the column of times with --set input.columns.created_at=NAME."
    )
