"""The moods of posts over time, and what was said at their peaks."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField

from hefspark.corpus.example_posts import EXAMPLE_CHARACTERS, best_examples
from hefspark.corpus.periods import Calendar, undated_error
from hefspark.corpus.term_counts import (
    ANY_POST,
    count_terms,
    lookup,
    readable,
    to_pandas,
    utterance,
)
from hefspark.pipeline.mood import series as mood_series
from hefspark.pipeline.mood.lexicon import MOODS, Lexicon, load_lexicon
from hefspark.pipeline.mood.matcher import open_matcher
from hefspark.pipeline.mood.settings import MoodSettings
from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.spark.sample import is_drawn
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

# What is counted beside the entries themselves. No entry starts with a space.
_NEGATED, _MOOD = " negated", " mood "
_PEAK_WORDS, _NAME_TERMS, _READ_POSTS = 8, 3, 200


@dataclass(frozen=True)
class Moods:
    """Each `period` column holds the calendar's numbers."""

    series: pd.DataFrame  # period, mood, score, smoothed, shift, share, matches, posts
    peaks: pd.DataFrame  # period, mood, score, share, matches, name, words, examples
    words: pd.DataFrame  # mood, word, posts
    projection: mood_series.Projection
    counts: dict[str, int]


def with_mood_terms(
    posts: DataFrame, lexicon: Lexicon, tokenizer: TokenizerSpec, name: str, drop: list[str]
) -> DataFrame:
    """`posts` and a column of the entries in its `text`, with a mark for each of their moods."""
    pairs = list(zip(lexicon.terms, lexicon.term_moods, strict=True))
    plain = [[term, *(_MOOD + mood for mood in moods)] if moods else [] for term, moods in pairs]
    marks = pa.array([*plain, *([_NEGATED] if moods else [] for _, moods in pairs)])

    def match(batch: pa.RecordBatch) -> list[pa.Array]:
        found = open_matcher(lexicon, tokenizer)(batch["text"])
        taken = marks.take(found.entry + len(pairs) * found.negated)
        firsts = np.searchsorted(found.post, np.arange(len(batch) + 1))
        return [pa.ListArray.from_arrays(taken.offsets.take(firsts), taken.values)]

    return add_columns(posts, [StructField(name, ArrayType(StringType()))], match, drop)


def with_moods(posts: DataFrame, tokenizer: TokenizerSpec) -> DataFrame:
    """Add `moods`, the list of those that a post's `text` shows."""
    marked = with_mood_terms(posts, load_lexicon(None, Settings()), tokenizer, "moods", [])
    every = F.array(*map(F.lit, MOODS))
    shown = F.filter(every, lambda mood: F.array_contains("moods", F.concat(F.lit(_MOOD), mood)))
    return marked.withColumn("moods", shown)


def measure_moods(
    posts: DataFrame, lexicon: Lexicon, tokenizer: TokenizerSpec, settings: Settings
) -> Moods:
    calendar, window = (
        Calendar(MoodSettings.of(settings).period, settings.time_zone),
        MoodSettings.of(settings).smoothing,
    )
    dated = readable(posts).withColumn("period", calendar.period)
    # Posts without a time are only counted, each by itself.
    text = F.when(F.col("period").isNotNull(), F.col("text")).otherwise("").alias("text")
    said = F.when(F.col("period").isNotNull(), utterance()).otherwise(F.xxhash64("id"))
    matched = with_mood_terms(
        dated.select("period", said.alias("utterance"), text), lexicon, tokenizer, "terms", ["text"]
    )
    found = to_pandas(count_terms(matched))
    undated = int(found.loc[found["period"].isna(), "posts"].sum())
    found = found.dropna().astype({"period": int})
    if found.empty:
        raise undated_error(undated, "mood is measured over time")
    totals = _counts_of(found, ANY_POST)
    calendar.require_enough(periods := totals.index.to_numpy(), "mood")

    series, peaks, words = [], [], []
    for mood in lexicon.moods:
        matches = _counts_of(found, _MOOD + mood).reindex(periods, fill_value=0).to_numpy()
        scores = mood_series.standardised(matches, totals.to_numpy())
        rows = pd.DataFrame({"period": periods, "mood": mood, "score": scores}).assign(
            smoothed=mood_series.smoothed(periods, scores, window),
            shift=mood_series.shift(periods, scores, window),
            share=matches / totals.to_numpy(),
            matches=matches,
            posts=totals.to_numpy(),
        )
        own = found[found["term"].isin(lexicon.terms_of(mood))]
        overall = own.groupby("term")["posts"].sum().sort_values(ascending=False, kind="stable")
        highest = rows.iloc[mood_series.peaks(periods, scores, matches, totals.to_numpy())]
        behind = [_in_excess(own, overall, totals, period) for period in highest["period"]]
        series.append(rows)
        peaks.append(highest.assign(words=pd.Series(behind, highest.index, object)))
        words.append(overall.rename_axis("word").reset_index().assign(mood=mood))

    all_peaks = pd.concat(peaks, ignore_index=True).drop(columns=["smoothed", "shift"])
    negated = int(_counts_of(found, _NEGATED).sum())
    return Moods(
        pd.concat(series, ignore_index=True),
        _named(all_peaks, dated, lexicon, tokenizer, settings.seed),
        pd.concat(words, ignore_index=True)[["mood", "word", "posts"]],
        mood_series.project(np.stack([rows["score"] for rows in series], axis=1)),
        {"posts": int(totals.sum()), "undated": undated, "negated": negated},
    )


def _counts_of(found: pd.DataFrame, term: str) -> pd.Series:
    return found[found["term"] == term].set_index("period")["posts"].sort_index()


def _in_excess(own: pd.DataFrame, overall: pd.Series, totals: pd.Series, period: int) -> list[str]:
    """The entries that the period has more posts with than is usual, by how many more."""
    here = own[own["period"] == period].set_index("term")["posts"].sort_index()
    excess = here - overall[here.index] * totals[period] / totals.sum()
    return list(excess[excess > 0].nlargest(_PEAK_WORDS).index)


def _named(
    peaks: pd.DataFrame, dated: DataFrame, lexicon: Lexicon, tokenizer: TokenizerSpec, seed: int
) -> pd.DataFrame:
    """Add `name`, from the terms that set a peak's posts apart, and `examples`."""
    if peaks.empty:
        return peaks.assign(name="", examples=None)
    shares = (_READ_POSTS / peaks["matches"]).groupby(peaks["period"]).max()
    drawn = dated.select("period", "id", "text", "terms", utterance())
    drawn = drawn.join(lookup(dated.sparkSession, period=shares.index, share=shares), "period")
    drawn = drawn.where(is_drawn(F.col("share"), seed))
    drawn = with_mood_terms(drawn, lexicon, tokenizer, "found", [])
    wanted = lookup(dated.sparkSession, period=peaks["period"], mood=peaks["mood"])
    has_mood = F.array_contains("found", F.concat(F.lit(_MOOD), "mood"))
    drawn = drawn.join(wanted, "period").where(has_mood)
    sample = to_pandas(drawn.withColumn("text", F.substring("text", 1, EXAMPLE_CHARACTERS)))
    sample = sample.sort_values("id").drop_duplicates(["period", "mood", "utterance"])

    everywhere = Counter(term for terms in sample["terms"] for term in set(terms))
    names, examples = [], []
    for peak in peaks.itertuples():
        own = sample[(sample["period"] == peak.period) & (sample["mood"] == peak.mood)]
        mood_terms = {
            *lexicon.terms,
            *open_tokenizer(tokenizer)(peak.words).terms.values.to_pylist(),
        }
        here = Counter(term for terms in own["terms"] for term in set(terms) - mood_terms)
        weights = {
            term: count * np.log(count / len(own) / (everywhere[term] / (2 * len(sample))))
            for term, count in here.items()
            if count > 1 and not term.startswith("#")
        }
        telling = sorted(weights, key=lambda term: (-weights[term], term))[:_NAME_TERMS]
        names.append(" ".join(telling or peak.words[:_NAME_TERMS]))
        merit = [len({*telling, *peak.words} & {*a, *b}) for a, b in own[["terms", "found"]].values]
        examples.append(best_examples(own.assign(merit=merit)))
    return peaks.assign(name=names, examples=pd.Series(examples, dtype=object))
