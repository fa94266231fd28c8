"""Local days and hours as Spark expressions that ignore the session's time zone."""

from collections.abc import Callable

from pyspark.sql import Column
from pyspark.sql import functions as F

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def local_hour(moment: Column, time_zone: str) -> Column:
    """Whole hours that the zone's clocks show since 1970-01-01 00:00."""
    return F.floor(F.unix_seconds(F.from_utc_timestamp(moment, time_zone)) / 3600)


def _day(hour: Column) -> Column:
    return F.date_from_unix_date(F.floor(hour / 24).cast("int"))


PERIODS: dict[str, Callable[[Column], Column]] = {
    "day": _day,
    "week": lambda hour: F.trunc(_day(hour), "week"),
    "month": lambda hour: F.substring(_day(hour).cast("string"), 1, 7),
    "year": lambda hour: F.year(_day(hour)),
    "hour": lambda hour: F.pmod(hour, F.lit(24)),
    "weekday": lambda hour: F.weekday(_day(hour)),
}
"""Each period from a `local_hour`. A week is named by its Monday, which is weekday 0."""
