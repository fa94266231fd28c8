"""Spark columns of any type as timestamps, whatever the session's time zone or ANSI mode."""

from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.settings import Settings
from hefspark.tables.dates import (
    FIRST_YEAR,
    LAST_YEAR,
    MISSING,
    AmbiguousDateError,
    infer_day_first,
    parse_date,
)

_SAMPLED_DATES = 5000
_ISO = r"^\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?"
_TWITTER = r"^\\w{3} \\w{3} \\d\\d \\d\\d:\\d\\d:\\d\\d [+-]\\d{4} \\d{4}$"
_EPOCH = r"^1\\d{9}(\\d{3}){0,3}$"
_IN_RANGE = f"BETWEEN TIMESTAMP'{FIRST_YEAR}-01-01 0:0:0Z' AND TIMESTAMP'{LAST_YEAR}-12-31 0:0:0Z'"


def is_missing(text: str) -> str:
    """SQL for whether a string expression is one of the ways to write 'no value'."""
    # Spark 4's lower() spends seconds loading ICU, so the spellings are listed.
    cases = {case for word in MISSING for case in (word, word.upper(), word.title())}
    words = ", ".join(map(repr, sorted({*cases, "NaN", "NaT"})))
    return f"(octet_length({text}) <= 4 AND {text} IN ({words}))"


def to_timestamp(
    frame: DataFrame, column: str, kind: str, settings: Settings, where: object
) -> tuple[Column, Column]:
    """The timestamp for an SQL expression of type `kind`, and whether its value was no date."""
    zone = settings.time_zone
    if kind in ("timestamp", "timestamp_ntz", "date"):
        seconds = f"CAST({column} - TIMESTAMP_NTZ'1970-01-01 0:0:0' AS decimal(20, 6))"
        if kind == "date":
            seconds = f"unix_date({column}) * 86400L"
        local = f"to_utc_timestamp(timestamp_seconds({seconds}), '{zone}')"
        moment = column if kind == "timestamp" else local
        is_sound = f"{moment} {_IN_RANGE}"
        return F.expr(f"if({is_sound}, {moment}, NULL)"), F.expr(f"NOT {is_sound}")
    if kind in ("float", "double"):  # would be written as 1.5E9
        column = f"try_cast({column} AS decimal(26, 6))"
    text = f"trim(CAST({column} AS string))"
    native = f"""CASE
        WHEN {text} RLIKE '{_ISO}(Z|[+-]\\\\d\\\\d:?\\\\d\\\\d)$' THEN try_cast({text} AS timestamp)
        WHEN {text} RLIKE '{_ISO}$' THEN try_cast(concat({text}, ' {zone}') AS timestamp)
        WHEN {text} RLIKE '^\\\\d{{4}}-\\\\d\\\\d-\\\\d\\\\d$'
            THEN try_cast(concat({text}, ' 00:00:00 {zone}') AS timestamp)
        WHEN {text} RLIKE '{_TWITTER}' THEN try_cast(concat(
            right({text}, 4), '-',
            (instr('JanFebMarAprMayJunJulAugSepOctNovDec', substr({text}, 5, 3)) + 2) div 3, '-',
            substr({text}, 9, 17)) AS timestamp)
        WHEN {text} RLIKE '{_EPOCH}' THEN timestamp_micros(CAST(rpad({text}, 16, '0') AS bigint))
    END"""
    has_value = F.expr(f"NOT {is_missing(text)}")
    parsed = F.expr(native)
    unusual = F.when(has_value & parsed.isNull(), F.expr(text))
    sample = frame.select(unusual.alias("value")).dropna().orderBy(F.xxhash64("value"))
    if values := [row.value for row in sample.take(_SAMPLED_DATES)]:
        parsed = F.coalesce(parsed, _parse_in_python(unusual, values, settings, where))
    in_range = parsed.between(
        datetime(FIRST_YEAR, 1, 1, tzinfo=UTC), datetime(LAST_YEAR, 12, 31, tzinfo=UTC)
    )
    parsed = F.when(in_range, parsed)
    return parsed, has_value & parsed.isNull()


def _parse_in_python(text: Column, sample: list[str], settings: Settings, where: object) -> Column:
    """Only this column goes to Python, and only if it has spellings that Spark does not read."""
    zone, day_first = ZoneInfo(settings.time_zone), settings.input.day_first
    if day_first is None:
        day_first = infer_day_first(sample)
    for value in sample:
        try:
            with suppress(ValueError):
                parse_date(value, zone, day_first)
        except AmbiguousDateError:
            raise AmbiguousDateError(value, where) from None

    def seconds(value: str | None) -> float | None:
        with suppress(ValueError, AmbiguousDateError):
            moment = parse_date(value or "", zone, day_first)
            return moment.timestamp() if moment else None
        return None

    microseconds = F.round(F.udf(seconds, "double", useArrow=False)(text) * 1e6).cast("bigint")
    return F.timestamp_micros(microseconds)
