"""A column of dates as instants: each is right, or null and counted, or an error."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.readers.cells import ODD_VALUE, as_text, blanked, mask_of
from hefspark.corpus.readers.sources import DateStyle
from hefspark.tables import dates

MOMENT = pa.timestamp("us", "UTC")
MINUTE = 60_000_000
DAY = 1440 * MINUTE

_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_FIRST, _LAST = (
    np.datetime64(f"{y}", "us").astype(int) for y in (dates.FIRST_YEAR, dates.LAST_YEAR)
)
# Account archives give a post from before this day as 00:00:00 UTC.
_ARCHIVE_TIMES_BEGIN = np.datetime64("2010-11-09", "us").astype(int)
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
EMPTY, BAD, INSTANT, LOCAL, DAY_ONLY, UNKNOWN_ZONE = range(6)


class Written(NamedTuple):
    """Microseconds since 1970, in UTC for an INSTANT and else as the clock showed them."""

    values: np.ndarray
    kinds: np.ndarray


class Moments(NamedTuple):
    instants: pa.Array
    has_time: pa.Array
    is_bad: np.ndarray


def written_dates(
    days: pa.Array, style: DateStyle, clocks: pa.Array | None = None, zones: pa.Array | None = None
) -> Written:
    """Read dates, with the time of day and the zone from other columns where they lack them."""
    if clocks is None and zones is None:
        for moments in _in_bulk(days):
            values = np.array(moments.cast(pa.int64()).fill_null(0))
            kinds = np.where(mask_of(moments.is_valid()), INSTANT if moments.type.tz else LOCAL, 0)
            return Written(values, np.where((values < _FIRST) | (values > _LAST), BAD, kinds))
    cells = ("" if part is None else as_text(part).fill_null(" ") for part in (days, clocks, zones))
    distinct = pc.binary_join_element_wise(*cells, "\x1f").dictionary_encode()
    found = [_written(cell, style) for cell in distinct.dictionary.tolist()]
    return Written(*np.array(found, np.int64).reshape(-1, 2)[np.array(distinct.indices)].T)


def _in_bulk(days: pa.Array) -> Iterator[pa.Array]:
    """The column as timestamps, if Arrow reads all of it as one of the commonest spellings."""
    if pa.types.is_timestamp(days.type):
        yield days.cast(pa.timestamp("us", days.type.tz), safe=False)
    elif days.type == pa.string() and (pc.min(pc.binary_length(days)).as_py() or 16) >= 16:
        with suppress(*ODD_VALUE):
            distinct = days.dictionary_encode()
            moments = pc.strptime(distinct.dictionary, "%a %b %d %H:%M:%S %z %Y", "us")
            yield moments.take(distinct.indices)
        for kind in (MOMENT, pa.timestamp("us")):
            with suppress(*ODD_VALUE):
                yield pc.replace_substring(days, " +", "+").cast(kind)


def _written(cell: str, style: DateStyle) -> tuple[int, int]:
    try:
        day, clock, zone_name = cell.split("\x1f")
        if not (written := dates.written_date(day, style.order)):
            return 0, EMPTY
        if clock and written.moment.time() == _EPOCH.time():
            written = dates.with_time_of_day(written, clock)
        moment = written.moment
        if zone_name and written.has_time and not moment.tzinfo:
            moment = moment.replace(tzinfo=dates.named_zone(zone_name))
    except ValueError:
        return 0, BAD
    if moment.tzinfo:
        return (moment - _EPOCH.replace(tzinfo=UTC)) // _MICROSECOND, INSTANT
    kind = UNKNOWN_ZONE if written.has_unknown_zone else LOCAL if written.has_time else DAY_ONLY
    return (moment - _EPOCH) // _MICROSECOND, kind


def zone_in_name(name: str) -> str | None:
    """Return the zone that a column's name states, as Arrow spells zones."""
    zone = dates.named_zone(re.sub("(?i)date|time(stamp)?|_", " ", name[:100]))
    return str(zone).removeprefix("UTC") or "UTC" if zone else None


def id_times(ids: pa.Array) -> np.ndarray:
    """Return the time that each tweet id holds, in microseconds, even if it was rounded."""
    texts = as_text(ids)
    is_long = pc.match_substring_regex(texts, r"^x?\d{15,19}$|^\d\.\d{4,}[eE]\+1[4-8]$")
    numbers = pc.ascii_ltrim(blanked(texts, pc.invert(is_long)), "x").cast(pa.float64())
    return (numbers.to_numpy(zero_copy_only=False) / 2**22 + _SNOWFLAKE_EPOCH_MS) * 1000


def offsets_by_id(written: Written, ids: pa.Array) -> np.ndarray:
    """Return how far each time is ahead of its tweet id's, if a zone explains that; else NaN."""
    ahead = written.values - id_times(ids)
    offsets = np.round(ahead / (15 * MINUTE)) * 15 * MINUTE
    is_zone = (abs(ahead - offsets) <= MINUTE) & (abs(offsets) <= 14 * 60 * MINUTE)
    return np.where(is_zone & np.isin(written.kinds, (LOCAL, UNKNOWN_ZONE)), offsets, np.nan)


def placed(
    written: Written, zone: str, day_zone: str, style: DateStyle, ids: pa.Array | None
) -> Moments:
    """Put clock times in `zone`. A post with only a day is at that day's start in `day_zone`."""
    values, kinds = written.values.copy(), written.kinds.copy()
    if style.follow_ids and ids is not None:
        offsets = offsets_by_id(written, ids)
        known = ~np.isnan(offsets)
        values[known], kinds[known] = values[known] - offsets[known].astype(int), INSTANT
    stands_for_day = (kinds == INSTANT) & (values < _ARCHIVE_TIMES_BEGIN)
    stands_for_day |= (kinds == LOCAL) & style.are_days
    kinds[stands_for_day & (values % DAY == 0)] = DAY_ONLY
    for kind, name in ((LOCAL, zone), (DAY_ONLY, day_zone)):
        if name != "UTC" and (chosen := kinds == kind).any():
            clock = pa.array(values[chosen], pa.timestamp("us"))
            local = pc.assume_timezone(clock, name, ambiguous="earliest", nonexistent="latest")
            values[chosen] = local.cast(pa.int64())
    is_bad = (kinds == BAD) | (kinds == UNKNOWN_ZONE)
    is_null = is_bad | (kinds == EMPTY)
    has_time = pa.array(kinds != DAY_ONLY, mask=is_null)
    return Moments(pa.array(values, MOMENT, mask=is_null), has_time, is_bad)
