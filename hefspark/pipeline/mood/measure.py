"""The moods of posts over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.periods import Calendar, undated_error
from hefspark.corpus.term_counts import ANY_POST, count_terms, to_pandas, utterance
from hefspark.pipeline.mood import series
from hefspark.pipeline.mood.columns import HAS_NEGATION, JOINT, WORDS
from hefspark.pipeline.mood.peaks import find_peaks
from hefspark.pipeline.mood.result import MoodCounts
from hefspark.pipeline.mood.settings import MoodSettings
from hefspark.settings import Settings

_NEGATED = " negated"  # counted beside the moods, whose names never start with a space


@dataclass(frozen=True)
class Moods:
    """The tables that `MoodResult` describes. Each `period` holds the calendar's numbers."""

    series: pd.DataFrame
    peaks: pd.DataFrame  # with `examples`
    set_aside: pd.DataFrame
    words: pd.DataFrame
    projection: series.Projection
    counts: MoodCounts


def measure_moods(
    tagged: DataFrame, moods: tuple[str, ...], settings: Settings, *, has_own_words: bool
) -> Moods:
    """Count the posts of `with_tags` by period. Those whose `moods` is null are left out.

    `has_own_words`: the user chose the words, so one of them may make a peak.
    """
    own = MoodSettings.of(settings)
    calendar = Calendar(own.period, settings.time_zone)
    period = calendar.period_of(tagged)
    # Posts without a time are only counted, each by itself.
    said = F.when(period.isNotNull(), utterance()).otherwise(F.xxhash64("id")).alias("utterance")
    kept = ("id", "text", "terms", "user_id", "screen_name", "kind", "moods", WORDS, HAS_NEGATION)
    posts = tagged.where(F.col("moods").isNotNull()).select(period.alias("period"), said, *kept)
    negated = F.array(F.when(F.col(HAS_NEGATION), _NEGATED).otherwise(ANY_POST))
    counts = count_terms(posts.withColumn("terms", F.concat("moods", WORDS, negated)))
    # Words are summed over the periods, so that the driver holds no words × periods table.
    is_word = F.col("term").contains(JOINT)
    counts = counts.where(~is_word | F.col("period").isNotNull())
    grouped = counts.groupBy(F.when(~is_word, F.col("period")).alias("period"), "term")
    found = to_pandas(grouped.agg(F.sum("posts").alias("posts")))
    undated = int(found.loc[found["period"].isna() & (found["term"] == ANY_POST), "posts"].sum())
    by_period = (
        found.dropna().astype({"period": int}).pivot(index="period", columns="term", values="posts")
    )
    if by_period.empty:
        raise undated_error(undated, "mood is measured over time")
    by_period = by_period.reindex(columns=[ANY_POST, _NEGATED, *moods]).fillna(0).astype(int)
    periods, totals = by_period.index.to_numpy(), by_period[ANY_POST].to_numpy()
    calendar.require_enough(periods, "mood")

    tables = [_series(mood, periods, by_period[mood].to_numpy(), totals, own) for mood in moods]
    table, words = pd.concat(tables, ignore_index=True), _words(found, moods)
    peaks, set_aside = find_peaks(posts, table, words, settings.seed, has_own_words)
    projection = series.project(np.stack([rows["score"] for rows in tables], axis=1))
    sizes = {"posts": totals.sum(), "negated": by_period[_NEGATED].sum(), "periods": len(periods)}
    return Moods(table, peaks, set_aside, words, projection, MoodCounts(**sizes, undated=undated))


def _series(
    mood: str, periods: np.ndarray, matches: np.ndarray, posts: np.ndarray, own: MoodSettings
) -> pd.DataFrame:
    scores = series.Scale.of(matches, posts).scores(matches, posts)
    return pd.DataFrame({"period": periods, "mood": mood, "score": scores}).assign(
        smoothed=series.smoothed(periods, scores, own.smoothing),
        shift=series.shift(periods, scores, own.smoothing),
        share=matches / posts,
        matches=matches,
        posts=posts,
    )


def _words(found: pd.DataFrame, moods: tuple[str, ...]) -> pd.DataFrame:
    """`mood`, `word` and `posts`, with each mood's commonest first."""
    counted = found[found["term"].str.contains(JOINT)]
    rows = [(*term.split(JOINT, 1), posts) for term, posts in counted[["term", "posts"]].values]
    rows.sort(key=lambda row: (moods.index(row[0]), -row[2], row[1]))
    words = pd.DataFrame(rows, columns=["mood", "word", "posts"]).astype({"posts": int})
    return words[words["word"] != ""]
