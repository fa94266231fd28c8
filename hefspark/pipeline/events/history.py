"""An entity's day set against its other days, and which days are worth reading. No Spark."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from hefspark.pipeline.events.word_lists import happenings

_SHORTEST_PAST = 7  # days
_FEW_AUTHORS = 20  # on the day of an average post
# How far a noun must rise, as `surprise`. A large corpus tests many more nouns each day.
_LEAST_SURPRISE, _LEAST_SURPRISE_IF_SPARSE = 10.0, 6.0
_LEAST_SURPRISE_OF_HAPPENING = 4.0  # in a sparse corpus
_WEEK = 7
_LEAST_RISE = 4.0


@dataclass(frozen=True)
class Days:
    """The days of a corpus that have posts, numbered from 1970, in order."""

    numbers: np.ndarray
    posts: np.ndarray
    authors: np.ndarray

    @functools.cached_property
    def names(self) -> list[str]:
        return self.numbers.astype("datetime64[D]").astype(str).tolist()

    @property
    def is_sparse(self) -> bool:
        """Whether days have so few authors that a happening leaves a handful of posts a word."""
        authors = np.where(self.authors, self.authors, self.posts)  # if none is known, one a post
        return bool(np.average(authors, weights=self.posts) < _FEW_AUTHORS)

    def least_noun_posts(self, min_posts: int) -> int:
        return max(2, min_posts - 2) if self.is_sparse else min_posts


def with_history(daily: pd.DataFrame, days: Days, history_days: int, least: int) -> pd.DataFrame:
    """Keep the rows with `least` different posts, and add what their `voices` are compared with.

    `daily` has all the `day`s of some entities, sorted by `entity` and `day`. Near the start of
    the corpus there is no past, so the following days stand in for it.
    """
    entity = pd.factorize(daily["entity"])[0]
    # On one axis, with the entities so far apart that no window spans two.
    axis = (
        entity * (np.ptp(days.numbers) + 2 * max(history_days, _WEEK) + 1) + daily["day"].to_numpy()
    )
    voices = daily["voices"].to_numpy()
    is_kept = daily["different"].to_numpy() >= least
    day, place = daily["day"].to_numpy()[is_kept], axis[is_kept]

    before = np.minimum(day - days.numbers[0], history_days)
    looks_ahead = before < min(_SHORTEST_PAST, history_days)
    after = np.minimum(days.numbers[-1] - day, history_days) * looks_ahead
    windows = ((-history_days, -1), (1, after))
    others = sum(_over(np.add, axis, voices, place, *window) for window in windows)
    other_posts = sum(_over(np.add, days.numbers, days.posts, day, *window) for window in windows)
    day_posts = days.posts[np.searchsorted(days.numbers, day)]
    expected = others * day_posts / np.maximum(other_posts, 1)

    # A month of a small corpus misses most words, so the whole corpus gives a floor.
    all_voices = np.bincount(entity, voices)[entity[is_kept]]
    elsewhere = all_voices - voices[is_kept]
    overall = (elsewhere + 0.5) * day_posts / np.maximum(days.posts.sum() - day_posts, 1)
    near_voices = _over(np.add, axis, voices, place, -_WEEK, _WEEK)
    near_posts = _over(np.add, days.numbers, days.posts, day, -_WEEK, _WEEK)
    return daily[is_kept].assign(
        season=near_voices / all_voices - near_posts / days.posts.sum(),
        usual=others / np.maximum(before + after, 1),
        expected=expected,
        baseline=np.maximum(expected, overall),
        peak=np.maximum(*(_over(np.maximum, axis, voices, place, *window) for window in windows)),
        yesterday=_over(np.add, axis, voices, place, -1, -1),
        all_posts=np.bincount(entity, daily["posts"])[entity[is_kept]].astype(int),
    )


def _over(
    combine: np.ufunc,
    axis: np.ndarray,
    values: np.ndarray,
    centres: np.ndarray,
    first: int,
    last: int | np.ndarray,
) -> np.ndarray:
    """Combine the values from `first` to `last` after each centre. An empty window gives 0."""
    low = np.searchsorted(axis, centres + first)
    high = np.searchsorted(axis, centres + last, side="right")
    combined = combine.reduceat(np.append(values, 0), np.stack([low, high], axis=1).ravel())[::2]
    return np.where(high > low, combined, 0)


def surprise(rows: pd.DataFrame) -> pd.Series:
    """How unlikely the voices are at their `baseline`: a Poisson log-likelihood ratio, or 0."""
    return special.kl_div(np.maximum(rows["voices"], rows["baseline"]), rows["baseline"])


def snapshots_of(
    daily: pd.DataFrame, days: Days, history_days: int, min_posts: int
) -> pd.DataFrame:
    """The rows of `with_history` that are snapshots: a name's busy days, and a noun's bursts."""
    rows = with_history(daily, days, history_days, days.least_noun_posts(min_posts))
    unlikely, is_shared = surprise(rows), rows["authors"] >= min(2, days.authors.max())
    # One author's thread is no happening, unless the corpus is one author's.
    bursts = is_shared & (unlikely >= _LEAST_SURPRISE)
    if days.is_sparse:
        bursts |= is_shared & (unlikely >= _LEAST_SURPRISE_IF_SPARSE)
        bursts |= rows["entity"].isin(happenings()) & (unlikely >= _LEAST_SURPRISE_OF_HAPPENING)
    bursts &= rows["voices"] >= _LEAST_RISE * rows["baseline"]
    return rows[np.where(rows["is_noun"], bursts, rows["different"] >= min_posts)]
