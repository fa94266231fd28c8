"""The periods in which a topic has both attention and something new to say."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.example_posts import best_examples, example_text
from hefspark.corpus.periods import Calendar
from hefspark.corpus.term_counts import (
    ANY_POST,
    count_posts,
    count_terms,
    lookup,
    readable,
    to_pandas,
    utterance,
)
from hefspark.errors import InputError
from hefspark.pipeline.author_words import author_words
from hefspark.pipeline.bursts.indices import COUNTS, topic_series
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.pipeline.bursts.topics import Topics
from hefspark.settings import Settings
from hefspark.spark.sample import is_drawn
from hefspark.text.mask import as_text_array, mask

_LISTED_WORDS, _READ_POSTS = 12, 30
_MAX_READ_POSTS = 30_000


@dataclass(frozen=True)
class Bursts:
    """Each `period` column holds the calendar's numbers."""

    series: pd.DataFrame  # period, topic, the indices, and the counts behind them
    flagged: pd.DataFrame  # period, topic, kind, index, posts, new_words, examples
    posts: int
    undated: int


def find_bursts(
    posts: DataFrame, news: DataFrame | None, topics: Topics, settings: Settings
) -> Bursts:
    """Count each topic's posts and new words by period, and flag its bursts."""
    own = BurstSettings.of(settings)
    calendar = Calendar(own.period, settings.time_zone)
    totals, undated = count_posts(posts, calendar.period_of(posts), "a burst is a change over time")
    calendar.require_enough(periods := totals.index.to_numpy(), "bursts")
    if news is not None:
        _require_overlap(news, periods, calendar)

    def of_topics(frame: DataFrame, is_news: bool) -> DataFrame:
        dated = readable(frame).withColumn("period", calendar.period_of(frame))
        kept: list[Column | str] = ["period", "topic", "id", "text", "terms", utterance()]
        on_topics = topics.of_posts(dated.dropna(subset="period"))
        return on_topics.select(*kept, "screen_name", F.lit(is_news).alias("news"))

    rows = of_topics(posts, False)
    if news is not None:
        rows = rows.unionByName(of_topics(news, True))
    found = to_pandas(_new_words(count_terms(rows, ["topic", "news"]), periods, own.window))
    if not found["posts"].any():
        wanted = " or ".join(topics.names)
        raise InputError(f"No post from {calendar.span(periods)} has {wanted}. Check the spelling.")

    series = []
    for number, topic in enumerate(topics.names):
        mine = found[found["topic"] == number].set_index("period")
        counts = mine[COUNTS].reindex(periods, fill_value=0).reset_index(drop=True)
        table = topic_series(counts, totals.to_numpy(), own, len(topics.names))
        table = table.join(counts.drop(columns="post_words"))
        listed = mine["listed"].reindex(periods).to_numpy()
        series.append(table.assign(period=periods, topic=topic, number=number, listed=listed))
    table = pd.concat(series, ignore_index=True)
    flagged = _with_examples(_flagged(table, posts), rows, settings.seed)
    columns = ["period", "topic", *table.columns.drop(["period", "topic", "number", "listed"])]
    return Bursts(table[columns], flagged, int(totals.sum()), undated)


def _require_overlap(news: DataFrame, periods: np.ndarray, calendar: Calendar) -> None:
    needed_for = f"--news must overlap the other posts, {calendar.span(periods)}"
    articles, _ = count_posts(news, calendar.period_of(news), needed_for)
    if not articles.index.isin(periods).any():
        raise InputError(
            f"The news runs from {calendar.span(articles.index)} and the posts from "
            f"{calendar.span(periods)}. Give --news of the same {calendar.unit}s."
        )


def _new_words(counts: DataFrame, periods: np.ndarray, window: int) -> DataFrame:
    """For each topic and period: posts, articles, words, new words, and the commonest of those.

    Posts and news each have their own memory. It spans periods with posts, so a gap erases none.
    """
    places = lookup(counts.sparkSession, period=periods, place=np.arange(len(periods)))
    history = Window.partitionBy("topic", "news", "term").orderBy("place")
    is_word, posts = F.col("term") != ANY_POST, F.col("posts")
    was_seen = F.coalesce(F.col("place") - F.lag("place").over(history) <= window, F.lit(False))
    marked = counts.join(places, "period").withColumn("is_new", is_word & ~was_seen)
    new_words = F.collect_list(F.when(F.col("is_new"), F.struct((-posts).alias("order"), "term")))
    commonest = F.array_distinct(F.sort_array(new_words)["term"])
    return marked.groupBy("topic", "period").agg(
        F.sum(F.when(~is_word & ~F.col("news"), posts).otherwise(0)).alias("posts"),
        F.sum(F.when(~is_word & F.col("news"), posts).otherwise(0)).alias("articles"),
        F.sum(F.when(is_word, posts).otherwise(0)).alias("words"),
        F.sum(F.when(is_word & ~F.col("news"), posts).otherwise(0)).alias("post_words"),
        F.count_if("is_new").alias("new_words"),
        F.slice(commonest, 1, _LISTED_WORDS).alias("listed"),
    )


def _flagged(series: pd.DataFrame, posts: DataFrame) -> pd.DataFrame:
    """A period that both indices flag is listed as focused."""
    rows = series[series["flagged"] | series["flagged_unfocused"]]
    hidden = author_words((word for words in rows["listed"] for word in words), posts)
    rows = rows.assign(
        kind=np.where(rows["flagged"], "focused", "unfocused"),
        index=rows["focused"].where(rows["flagged"], rows["unfocused"]),
        new_words=rows["listed"].map(lambda words: [word for word in words if word not in hidden]),
    )
    kept = [
        "period",
        "topic",
        "number",
        "kind",
        "index",
        "chance",
        "posts",
        "articles",
        "new_words",
    ]
    return rows[kept].reset_index(drop=True)


def _with_examples(flagged: pd.DataFrame, rows: DataFrame, seed: int) -> pd.DataFrame:
    """Add the posts that have most of the period's first new words, from a sample of them."""
    if flagged.empty:
        return flagged.drop(columns="number").assign(examples=None)
    each = min(_READ_POSTS, max(3, _MAX_READ_POSTS // len(flagged)))
    wanted = lookup(
        rows.sparkSession,
        period=flagged["period"],
        topic=flagged["number"],
        words=flagged["new_words"].map(" ".join),
        share=100 * each / (flagged["posts"] + flagged["articles"]),
    )
    merit = F.size(F.array_intersect("terms", F.split("words", " "))).alias("merit")
    text = example_text()
    drawn = rows.join(wanted, ["period", "topic"]).where(is_drawn(F.col("share"), seed))
    drawn = drawn.select("period", "topic", "id", text, merit).where(F.col("merit") > 0)
    rank = F.row_number().over(Window.partitionBy("period", "topic").orderBy(F.desc("merit"), "id"))
    sample = to_pandas(drawn.withColumn("rank", rank).where(F.col("rank") <= each))
    sample["text"] = mask(as_text_array(sample["text"])).to_pandas()
    best = {key: best_examples(posts) for key, posts in sample.groupby(["period", "topic"])}
    keys = zip(flagged["period"], flagged["number"], strict=True)
    examples = pd.Series([best.get(key, []) for key in keys], dtype=object)
    return flagged.drop(columns="number").assign(examples=examples)
