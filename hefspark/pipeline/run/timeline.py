"""Each aspect's share by day, week, month and year, for the charts that report.js draws."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hefspark.corpus.periods import Calendar
from hefspark.scores.filters import Filters
from hefspark.scores.measures import Measure
from hefspark.scores.shares import shares_by
from hefspark.scores.table import Scores

MANY_AUTHORS = 20
"""With fewer, an interval speaks only for these very authors."""

_UNITS = ("day", "week", "month", "year")
_MOST_POINTS = 200  # of one chart; a finer unit shows once the reader zooms in
_MOST_VALUES = 100_000  # of one unit, for all aspects together, which bounds the page's size
_SCALE = 10_000


class Level(NamedTuple):
    """One unit's periods. Shares and limits are (aspects, periods), in hundredths of a percent."""

    unit: str
    starts: list[int]  # in days since 1970
    ends: list[int]
    posts: list[int]
    share: list[list[int]]
    low: list[list[int]]
    high: list[list[int]]


def levels(scores: Scores, measure: Measure, days: np.ndarray, *, by_author: bool) -> list[Level]:
    """Measure the units from days up to the first in which all of `days` fit one chart."""
    found = []
    for unit in _UNITS:
        calendar = Calendar(unit, scores.time_zone)
        periods = np.unique(calendar.containing(24 * days))
        first = calendar.first_hours(periods[-_MOST_VALUES // len(measure.names) :][:1])
        latest = scores.filtered(Filters(since=str(first.astype("datetime64[h]")[0])[:10]))
        shares = shares_by(latest, [unit], measure)
        numbers = calendar.containing(24 * _first_days(shares.sums.keys[unit]))
        starts, ends = (calendar.first_hours(numbers + later) // 24 for later in (0, 1))
        values = (shares.share, *shares.interval(by_author=by_author))
        counts = (starts, ends, shares.posts, *(_SCALE * value for value in values))
        found.append(Level(unit, *(np.rint(array).astype(int).tolist() for array in counts)))
        if periods[-1] - periods[0] < _MOST_POINTS:
            break
    return found


def _first_days(keys: pa.Array) -> np.ndarray:
    """The days since 1970 on which periods start. A year's key is its number."""
    if pa.types.is_integer(keys.type):
        return (keys.to_numpy() - 1970).astype("datetime64[Y]").astype("datetime64[D]").astype(int)
    return keys.cast(pa.int32()).to_numpy().astype(int)
