"""Which high periods are peaks of a mood, and what was said at them.

A period is a peak only if it is still high without its largest source: one author, one mood word,
one hashtag, one wording, or the automatic posts.
"""

from collections import Counter

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.example_posts import best_examples, example_text
from hefspark.corpus.repeats import repeat_key
from hefspark.corpus.term_counts import grams, lookup, to_pandas
from hefspark.pipeline.author_words import author_words
from hefspark.pipeline.mood import series
from hefspark.pipeline.mood.columns import JOINT, WORDS
from hefspark.spark.sample import is_drawn

_TEMPLATE_TERMS = 3
_NEARLY_ALL = 0.8  # a source of so much of all posts, such as an archive's owner, is no oddity
_SAMPLED_POSTS = 2000
_PEAK_WORDS, _NAME_TERMS, _READ_POSTS = 8, 3, 200
_KEYS = ["period", "mood"]


def find_peaks(
    posts: DataFrame, table: pd.DataFrame, words: pd.DataFrame, seed: int, has_own_words: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the peaks of a `table` of series, and the high periods that rest on one source."""
    by_mood = dict(list(table.groupby("mood", sort=False)))
    scales = {
        m: series.Scale.of(rows["matches"].values, rows["posts"].values)
        for m, rows in by_mood.items()
    }
    high = pd.concat(
        rows.iloc[scales[mood].high(rows["matches"].values, rows["posts"].values)]
        for mood, rows in by_mood.items()
    ).drop(columns=["smoothed", "shift"])
    if high.empty:
        return high.assign(words=None, name="", examples=None), high.assign(source="")

    spark, all_posts = posts.sparkSession, table["posts"].sum() / len(by_mood)
    usual = [scales[mood].usual for mood in high["mood"]]
    wanted = lookup(spark, period=high["period"], mood=high["mood"], usual=usual)
    there = posts.join(wanted, "period").withColumn(
        "shows", F.array_contains("moods", F.col("mood"))
    )
    excess = _words_in_excess(there, high, words, all_posts)
    sources = _largest_sources(there, _usual_sources(posts, _SAMPLED_POSTS / all_posts, seed))
    if not has_own_words:
        is_usual = excess["overall"] >= _NEARLY_ALL * excess["mood"].map(
            table.groupby("mood")["matches"].sum()
        )
        most = excess[~is_usual].drop_duplicates(_KEYS)
        most = most[_KEYS].assign(
            source="word", own_posts=most["excess"], own_matches=most["excess"]
        )
        sources = pd.concat([rows for rows in (sources, most) if len(rows)] or [sources])
    tested = high.merge(sources, on=_KEYS)
    stays = [
        scales[row.mood].stays_high(row.matches - row.own_matches, row.posts - row.own_posts)
        for row in tested.itertuples()
    ]
    failed = tested[~np.array(stays, bool)].sort_values(
        ["own_matches", "source"], ascending=[False, True]
    )
    high = high.merge(failed.drop_duplicates(_KEYS)[[*_KEYS, "source"]], "left", _KEYS)
    peaks, set_aside = (_apart(high[high["source"].isna() == is_peak]) for is_peak in (True, False))
    behind = excess.groupby(_KEYS)["word"].agg(list).to_dict()
    lists = [
        behind.get(key, [])[:_PEAK_WORDS]
        for key in zip(peaks["period"], peaks["mood"], strict=True)
    ]
    peaks = peaks.drop(columns="source").assign(words=pd.Series(lists, dtype=object))
    return _named(peaks, there, posts, seed), set_aside


def _apart(high: pd.DataFrame) -> pd.DataFrame:
    groups = high.groupby("mood", sort=False)["period"]
    rows = [at for _, periods in groups for at in periods.index[series.apart(periods.to_numpy())]]
    return high.loc[rows].reset_index(drop=True)


def _sources() -> Column:
    """A post's sources, each as its kind, a space and what tells it from others."""
    hashtags = F.filter("terms", lambda term: term.startswith("#"))
    wordings = F.concat(grams([_TEMPLATE_TERMS]), F.array(repeat_key().cast("string")))
    return F.array_distinct(
        F.array_compact(
            F.concat(
                F.array(F.concat(F.lit("author "), "user_id")),
                F.array(F.when(F.col("kind") == "automatic", "automatic ")),
                F.transform(hashtags, lambda tag: F.concat(F.lit("hashtag "), tag)),
                F.transform(wordings, lambda run: F.concat(F.lit("template "), run)),
            )
        )
    )


def _usual_sources(posts: DataFrame, share: float, seed: int) -> list[str]:
    drawn = posts.where(is_drawn(float(share), seed))
    counts = drawn.select(F.explode(F.concat(F.array(F.lit("")), _sources())).alias("source"))
    rows = counts.groupBy("source").count().orderBy(F.desc("count")).head(100)
    return [row["source"] for row in rows if row["count"] >= _NEARLY_ALL * rows[0]["count"]]


def _largest_sources(there: DataFrame, usual_sources: list[str]) -> pd.DataFrame:
    """For each period, mood and kind of `source`, the one that adds most to the mood."""
    once = there.select(*_KEYS, "usual", "shows", "utterance", F.explode(_sources()).alias("name"))
    once = once.where(~F.col("name").isin(usual_sources)).distinct()
    counts = once.groupBy(*_KEYS, "usual", "name").agg(
        F.count("*").alias("own_posts"), F.count_if("shows").alias("own_matches")
    )
    counts = counts.withColumn("source", F.substring_index("name", " ", 1))
    added = F.col("own_matches") - F.col("usual") * F.col("own_posts")
    rank = F.row_number().over(Window.partitionBy(*_KEYS, "source").orderBy(added.desc()))
    largest = counts.where(added > 0).withColumn("rank", rank).where(F.col("rank") == 1)
    return to_pandas(largest.select(*_KEYS, "source", "own_posts", "own_matches"))


def _words_in_excess(
    there: DataFrame, high: pd.DataFrame, words: pd.DataFrame, all_posts: float
) -> pd.DataFrame:
    """The words that more posts of a period have than is usual, by how many more."""
    found = there.select(*_KEYS, "utterance", F.explode(WORDS).alias("tag")).distinct()
    found = found.where(F.substring_index("tag", JOINT, 1) == F.col("mood"))
    counts = found.groupBy(*_KEYS, F.substring_index("tag", JOINT, -1).alias("word")).count()
    counts = to_pandas(counts).merge(words.rename(columns={"posts": "overall"})).merge(high)
    counts["excess"] = counts["count"] - counts["overall"] * counts["posts"] / all_posts
    return counts[counts["excess"] > 0].sort_values(["excess", "word"], ascending=[False, True])


def _named(peaks: pd.DataFrame, there: DataFrame, posts: DataFrame, seed: int) -> pd.DataFrame:
    """Add `name`, from the terms that set a peak's posts apart, and `examples`."""
    if peaks.empty:
        return peaks.assign(name="", examples=None)
    shares = {key: peaks[key] for key in _KEYS} | {"share": _READ_POSTS / peaks["matches"]}
    drawn = there.where("shows").join(lookup(there.sparkSession, **shares), _KEYS)
    text = example_text()
    columns = (*_KEYS, "id", "utterance", "terms", WORDS)
    sample = to_pandas(drawn.where(is_drawn(F.col("share"), seed)).select(*columns, text))
    sample = sample.sort_values("id").drop_duplicates([*_KEYS, "utterance"])

    everywhere = Counter(term for terms in sample["terms"] for term in set(terms))
    handles, names, examples = author_words(everywhere, posts), [], []
    for peak in peaks.itertuples():
        own = sample[(sample["period"] == peak.period) & (sample["mood"] == peak.mood)]
        here = Counter(term for terms in own["terms"] for term in set(terms))
        weights = {
            term: count * np.log(count / len(own) / (everywhere[term] / (2 * len(sample))))
            for term, count in here.items()
            if count > 1 and not term.startswith("#") and term not in handles
        }
        telling = sorted(weights, key=lambda term: (-weights[term], term))[:_NAME_TERMS]
        names.append(" ".join(telling or peak.words[:_NAME_TERMS]))
        wanted = {*telling, *(peak.mood + JOINT + word for word in peak.words)}
        merit = [len(wanted & {*terms, *tags}) for terms, tags in own[["terms", WORDS]].values]
        examples.append(best_examples(own.assign(merit=merit)))
    return peaks.assign(name=names, examples=pd.Series(examples, dtype=object))
