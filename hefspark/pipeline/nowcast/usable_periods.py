"""The periods that have both a target and enough posts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.periods import Calendar, local_hour, moments
from hefspark.corpus.term_counts import count_posts, lookup
from hefspark.errors import InputError
from hefspark.pipeline.nowcast.forward import MIN_PERIODS
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.pipeline.nowcast.target_periods import TargetPeriods, span
from hefspark.settings import Settings

_ENOUGH_POSTS = 100


@dataclass(frozen=True)
class Periods:
    """In order: those with known values, and then those after the target ends."""

    posts: DataFrame  # with `period`, a place in these arrays
    dates: pd.DatetimeIndex  # (periods,) their starts
    times: np.ndarray  # (periods,) in units of a usual period
    values: pd.DataFrame  # (known periods, targets)
    all_values: pd.DataFrame  # by time, with the periods that have too few posts
    hours: float  # of a usual period
    span: str
    min_posts: int
    counts: dict[str, int]

    @property
    def is_hourly(self) -> bool:
        return self.hours < 24


def usable_periods(
    posts: DataFrame, series: pd.DataFrame, dates_are_ends: bool, settings: Settings
) -> Periods:
    zone = settings.time_zone
    hour = local_hour(F.col("created_at"), zone)
    valued = series.dropna().index.to_numpy().astype("datetime64[h]").astype(np.int64)
    is_hourly = bool(np.diff(valued).min() < 24)
    theirs = f"the target runs from {span(valued, zone, is_hourly)}"
    if is_hourly:  # a post that has only a day is in no hour
        hour = F.when(Calendar("hour", zone).period_of(posts).isNotNull(), hour)
    by_hour, undated = count_posts(posts, hour, theirs)
    hours = by_hour.index.to_numpy()
    target = TargetPeriods.of(series, dates_are_ends, hours[-1])
    places = target.containing(hours)
    sizes = np.bincount(places[places >= 0], by_hour[places >= 0], len(target.starts))

    is_known = target.values.notna().all(axis=1).to_numpy()
    ranges = f"The posts run from {span(hours, zone, is_hourly)} and {theirs}"
    if not sizes[is_known].any():
        raise InputError(f"{ranges}: they do not overlap. Give a target of the same dates.")
    usual = np.median(sizes[is_known & (sizes > 0)])
    least = NowcastSettings.of(settings).min_posts or int(np.clip(usual // 2, 1, _ENOUGH_POSTS))
    is_wanted = is_known | (np.arange(len(sizes)) > np.flatnonzero(is_known)[-1])
    used = np.flatnonzero(is_wanted & (sizes >= least))
    known = used[is_known[used]]
    if len(known) < MIN_PERIODS:
        raise InputError(
            f"{ranges}. They share {len(known)} periods with {least} posts or more, and nowcast "
            f"needs {MIN_PERIODS}. Add posts or target values, or lower nowcast.min_posts."
        )
    is_used = np.isin(places, used)
    numbers = np.searchsorted(used, places[is_used])
    of_hours = lookup(posts.sparkSession, _hour=hours[is_used], _period=numbers)
    dated = posts.join(of_hours, hour == F.col("_hour")).withColumn("period", F.col("_period"))
    counts = {
        "posts": int(sizes[used].sum()),
        "undated": undated,
        "periods": len(known),
        "thin_periods": int((is_wanted & (sizes > 0) & (sizes < least)).sum()),
        "estimated": len(used) - len(known),
    }
    length = (target.ends - target.starts).mean()
    times = (target.starts - target.starts[0]) / length
    return Periods(
        dated,
        moments(target.starts[used], zone),
        times[used],
        target.values.iloc[known],
        target.values.set_axis(times)[is_known],
        length,
        span(target.starts[known], zone, is_hourly),
        least,
        counts,
    )
