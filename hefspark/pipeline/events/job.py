"""The Spark job: from dated posts to described snapshots, and from those to events."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StructField

from hefspark.errors import LabelError
from hefspark.pipeline.events import snapshots as grouping
from hefspark.pipeline.events.aboutness import Rarity
from hefspark.pipeline.events.descriptions import Background, describe
from hefspark.pipeline.events.detector import LEAST_OF_EACH_LABEL, Detector
from hefspark.pipeline.events.discovery import discover, with_entities
from hefspark.pipeline.events.features import FEATURES
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.events.snapshots import KEY
from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location
from hefspark.store.parquet import stored, write_small_table
from hefspark.text.tokenizer import TokenizerSpec

_POSTS_FOR_IDF = 100_000
_MAX_TERMS = 100_000


@dataclass(frozen=True)
class Snapshots:
    """`described` has the columns of `describing.DESCRIBED`. Both frames are stored."""

    described: DataFrame
    mentions: DataFrame
    gazetteer: Gazetteer
    named: set[str]  # the entities that some post names


@dataclass(frozen=True)
class Job:
    spec: TokenizerSpec
    settings: Settings
    scratch: Location

    def snapshots(
        self,
        posts: DataFrame,
        posts_a_day: Mapping[date, int],
        news: DataFrame | None,
        aliases: Mapping[str, str],
        own_words: Mapping[str, int],
    ) -> Snapshots:
        """`posts` and `news` are from `dated_posts`. With aliases, only theirs get snapshots."""
        spark, settings, total = (
            posts.sparkSession,
            EventSettings.of(self.settings),
            sum(posts_a_day.values()),
        )
        with spark_step(spark, "Discovering entities"):
            gazetteer = discover(posts, self.spec, aliases)
        with spark_step(spark, "Grouping posts by entity and day"):
            mentions = self._mentions(posts, gazetteer, "mentions")
            daily = stored(grouping.volumes(mentions), self.scratch / "daily")
            counts: dict[str, int] = dict(daily.groupBy("entity").sum("posts").collect())
            if aliases:
                daily = daily.filter(F.col("entity").isin(*set(aliases.values())))
            history = self._history(daily, posts).filter(F.col("different") >= settings.min_posts)
            if news is not None:
                # One outlet may be all the news, so its items are not limited as an author's are.
                news = news.withColumn("author", F.lit(None).cast("string"))
                in_news = grouping.volumes(self._mentions(news, gazetteer, "news-mentions"))
                news = self._history(in_news, news)
            kept = stored(grouping.with_news(history, news), self.scratch / "snapshots")
            terms = self._term_rarity(posts, total)
        with spark_step(spark, "Reading snapshots"):
            entities = Rarity(counts, total)
            background = Background(gazetteer, self.spec, own_words, terms, entities, settings)
            sampled = grouping.sampled_posts(mentions, kept, settings, self.settings.seed)
            described = describe(sampled, kept, background, list(posts_a_day.values()))
            return Snapshots(
                stored(described, self.scratch / "described"), mentions, gazetteer, set(counts)
            )

    def labelled(self, found: Snapshots, labels: Sequence[tuple[str, date, int]]) -> pd.DataFrame:
        """The features of the labelled snapshots that the corpus has."""
        by_key: dict[tuple[str, date], int] = {}
        for spelling, day, label in labels:
            entity = found.gazetteer.resolve(spelling)
            if entity and by_key.setdefault((entity, day), label) != label:
                raise LabelError(f"{entity} on {day} is labelled both 1 and 0. Keep one label.")
        keys = self.keyed(found.described, by_key, "label")
        columns = [*KEY, "label", *FEATURES]
        rows = found.described.join(keys, KEY).select(*columns).orderBy(*KEY).collect()
        table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(FEATURES, float))
        require_both_labels(list(table["label"]), f"Of {len(labels):,} labels, the snapshots match")
        return table

    def keyed(self, beside: DataFrame, values: Mapping[Any, int], name: str) -> DataFrame:
        """A number for each (entity, day), as a small frame to join."""
        schema = pa.schema({"entity": pa.string(), "period": pa.date32(), name: pa.int64()})
        rows = [dict(zip(schema.names, (*key, n), strict=True)) for key, n in values.items()]
        write_small_table(pa.Table.from_pylist(rows, schema), self.scratch / name)
        return F.broadcast(beside.sparkSession.read.parquet((self.scratch / name).pattern))

    def scored(self, described: DataFrame, detector: Detector) -> DataFrame:
        """Adds `probability`, and `strength`: that times the voices beyond the usual."""

        def score(batch: pa.RecordBatch) -> list[pa.Array]:
            return [pa.array(detector.probabilities(batch.select(list(FEATURES)).to_pandas()))]

        scored = add_columns(described, [StructField("probability", DoubleType())], score)
        excess = F.greatest(F.col("voices") - F.col("usual"), F.lit(1.0))
        return stored(
            scored.withColumn("strength", F.col("probability") * excess), self.scratch / "scored"
        )

    def _mentions(self, posts: DataFrame, gazetteer: Gazetteer, name: str) -> DataFrame:
        shared = posts.sparkSession.sparkContext.broadcast(gazetteer)
        naming = with_entities(posts, self.spec, shared).filter(F.size("entities") > 0)
        return grouping.mentions_of(stored(naming, self.scratch / name))

    def _history(self, daily: DataFrame, posts: DataFrame) -> DataFrame:
        totals = posts.groupBy("period").agg(F.count("*").alias("posts"))
        return grouping.with_history(daily, totals, EventSettings.of(self.settings).history_days)

    def _term_rarity(self, posts: DataFrame, total: int) -> Rarity:
        """From every nth post by hash, so the same ones whatever the partitions."""
        every = max(1, total // _POSTS_FOR_IDF)
        drawn = posts.filter(F.pmod(F.xxhash64("id"), F.lit(every)) == 0)
        terms = drawn.select(F.explode(F.array_distinct("terms")).alias("term"))
        counted = terms.groupBy("term").count().filter(F.col("count") > 1)
        rows = counted.orderBy(F.desc("count"), "term").limit(_MAX_TERMS).collect()
        return Rarity({term: min(count * every, total) for term, count in rows}, total)


def require_both_labels(labels: Sequence[int], subject: str) -> None:
    events = sum(labels)
    if min(events, len(labels) - events) < LEAST_OF_EACH_LABEL:
        raise LabelError(
            f"{subject} {events} events and {len(labels) - events} non-events; training needs "
            f"{LEAST_OF_EACH_LABEL} of each. Label more rows of the table `snapshots`."
        )
