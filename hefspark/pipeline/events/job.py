"""The Spark job: from dated posts to described and scored snapshots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, StructField

from hefspark.errors import InputError, LabelError
from hefspark.pipeline.events import snapshots as grouping
from hefspark.pipeline.events.aboutness import Rarity
from hefspark.pipeline.events.descriptions import Background, describe, terms_of_entities
from hefspark.pipeline.events.detector import Detector, require_both_labels
from hefspark.pipeline.events.discovery import discover, with_subjects
from hefspark.pipeline.events.features import COUNTED, FEATURES, buzz, with_counted_features
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.history import Days, snapshots_of, with_history
from hefspark.pipeline.events.result import PostCounts
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.events.side_files import Label
from hefspark.pipeline.events.snapshots import KEY
from hefspark.pipeline.events.stored import DAY, REAL, TEXT, WHOLE
from hefspark.pipeline.events.volumes import map_histories, volumes
from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.spark.progress import spark_step
from hefspark.spark.sample import is_drawn
from hefspark.store.locations import Location
from hefspark.store.parquet import stored, write_small_table
from hefspark.text.tokenizer import TokenizerSpec

_POSTS_FOR_IDF = 100_000
_MAX_TERMS = 100_000
_SCREENED_ABOVE = 50_000  # posts; in a smaller or a sparse corpus every snapshot is read
_SCREEN = 0.5  # of the threshold
_KEY = {"entity": TEXT, "period": DAY}
_COUNTS = pa.schema(
    _KEY
    | dict.fromkeys(("posts", "voices", "all_posts"), WHOLE)
    | dict.fromkeys(("usual", *COUNTED, "probability"), REAL)
)


@dataclass(frozen=True)
class DatedPosts:
    """The English and Japanese posts that have a time, from `snapshots.dated_posts`."""

    frame: DataFrame
    days: Days
    counts: PostCounts

    @classmethod
    def of(cls, posts: DataFrame, time_zone: str, what: str) -> DatedPosts:
        dated = grouping.dated_posts(posts, time_zone)
        rows = (
            dated.groupBy(F.unix_date("period").alias("day"))
            .agg(F.count("*"), F.count_if("is_usable"), F.approx_count_distinct("author"))
            .collect()
        )
        timed = sum(row[1] for row in rows if row.day is not None)
        if not timed:
            raise InputError(
                f"No {what} has a time, and events are found day by day. Add a column "
                "`created_at`, or name yours with --set input.columns.created_at=COLUMN."
            )
        usable = sorted((day, used, authors) for day, _, used, authors in rows if used)
        if not usable:
            raise InputError(
                f"No {what} with a time is in English or Japanese. Give some that are."
            )
        days = Days(*np.array(usable).T)
        used, everything = int(days.posts.sum()), sum(row[1] for row in rows)
        counts = PostCounts(posts=used, no_time=everything - timed, other_language=timed - used)
        return cls(dated.filter("is_usable"), days, counts)


@dataclass(frozen=True)
class Snapshots:
    """`read` has the columns of `_COUNTS` and `DESCRIBED`, and `unread` only the first."""

    read: DataFrame
    unread: DataFrame
    mentions: DataFrame
    gazetteer: Gazetteer
    named: set[str]  # the entities that some post names


@dataclass(frozen=True)
class Job:
    posts: DatedPosts
    spec: TokenizerSpec
    settings: Settings
    scratch: Location

    @property
    def own(self) -> EventSettings:
        return EventSettings.of(self.settings)

    def snapshots(
        self,
        news: DatedPosts | None,
        aliases: Mapping[str, str],
        own_words: Mapping[str, int],
        screen: Detector | None,
    ) -> Snapshots:
        """Count the snapshots, and read those that the `screen` gives a chance from their counts.

        With aliases, only their entities get snapshots.
        """
        posts, total = self.posts.frame, self.posts.counts.posts
        with spark_step(posts.sparkSession, "Discovering entities"):
            gazetteer = discover(posts, self.spec, aliases)
        with spark_step(posts.sparkSession, "Grouping posts by entity and day"):
            with_nouns = self.own.common_nouns and not aliases
            voiced = self._voiced(posts, gazetteer, with_nouns, "voiced")
            named = voiced.select(F.explode("entities").alias("entity")).groupBy("entity").count()
            counts: dict[str, int] = dict(named.collect())
            if aliases:
                listed = F.array(*map(F.lit, sorted(set(aliases.values()))))
                voiced = voiced.withColumn("entities", F.array_intersect("entities", listed))
            mentions = grouping.mentions_of(voiced)
            daily = self._with_news(volumes(voiced), news, gazetteer, with_nouns)
            has_many = total > _SCREENED_ABOVE and not self.posts.days.is_sparse
            counted = self._counted(daily, screen if has_many else None)
        with spark_step(posts.sparkSession, "Reading snapshots"):
            has_chance = F.col("probability") >= _SCREEN * self.own.threshold
            wanted = counted.filter(has_chance).drop("probability")
            background = self._background(wanted, gazetteer, own_words, counts)
            drawn = grouping.drawn_voices(mentions, wanted, self.own.max_posts, self.settings.seed)
            described = describe(drawn, posts, background, self.posts.days.posts)
            read = stored(described.join(wanted, KEY), self.scratch / "read")
        return Snapshots(read, counted.filter(~has_chance), mentions, gazetteer, set(counts))

    def labelled(self, found: Snapshots, labels: Sequence[Label]) -> pd.DataFrame:
        """Give the features of the labelled snapshots that the corpus has."""
        by_key: dict[tuple[str, date], int] = {}
        for spelling, day, label in labels:
            # A name may be spelled in any of its ways. A common noun is in lower case.
            for entity in {found.gazetteer.resolve(spelling) or spelling.lower(), spelling}:
                if by_key.setdefault((entity, day), label) != label:
                    raise LabelError(f"{entity} on {day} is labelled both 1 and 0. Keep one label.")
        columns = [*KEY, "label", *FEATURES]
        matched = found.read.join(self.keyed(by_key, "label"), KEY)
        rows = matched.select(*columns).orderBy(*KEY).collect()
        table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(FEATURES, float))
        require_both_labels(list(table["label"]), f"Of {len(labels):,} labels, the snapshots match")
        return table

    def keyed(self, values: Mapping[tuple[str, date], int], name: str) -> DataFrame:
        """Make a small frame to join, with a number for each entity and day."""
        schema = pa.schema(_KEY | {name: WHOLE})
        rows = [dict(zip(schema.names, (*key, n), strict=True)) for key, n in values.items()]
        write_small_table(pa.Table.from_pylist(rows, schema), self.scratch / name)
        return F.broadcast(
            self.posts.frame.sparkSession.read.parquet((self.scratch / name).pattern)
        )

    def scored(self, found: Snapshots, detector: Detector) -> DataFrame:
        """Give every snapshot its `probability`, and `strength`: that times its unusual voices."""

        def score(batch: pa.RecordBatch) -> list[pa.Array]:
            return [pa.array(detector.probabilities(batch.select(list(FEATURES)).to_pandas()))]

        scored = add_columns(found.read, [StructField("probability", DoubleType())], score)
        every = scored.unionByName(found.unread, allowMissingColumns=True)
        excess = F.greatest(F.col("voices") - F.col("usual"), F.lit(1.0))
        strong = every.withColumn("strength", F.col("probability") * excess)
        return stored(strong, self.scratch / "scored")

    def _voiced(
        self, posts: DataFrame, gazetteer: Gazetteer, with_nouns: bool, name: str
    ) -> DataFrame:
        shared = posts.sparkSession.sparkContext.broadcast(gazetteer)
        needed = posts.select("id", "text", "lang", "period", "author", "is_retweet")
        naming = with_subjects(needed, self.spec, shared)
        if not with_nouns:
            naming = naming.withColumn("nouns", F.array().cast("array<string>"))
        return stored(grouping.with_voices(naming), self.scratch / name)

    def _with_news(
        self, daily: DataFrame, news: DatedPosts | None, gazetteer: Gazetteer, with_nouns: bool
    ) -> DataFrame:
        """Add `news_buzz`. An entity that is not in the news that day has none."""
        if news is None:
            return daily.withColumn("news_buzz", F.lit(None).cast("double"))
        days, history_days = news.days, self.own.history_days

        def in_news(rows: pd.DataFrame) -> pd.DataFrame:
            rows = with_history(rows, days, history_days, least=1)
            return rows.assign(news_buzz=buzz(rows, "usual"))

        # One outlet may be all the news, so its items are not limited as an author's are.
        items = news.frame.withColumn("author", F.lit(None).cast("string"))
        counted = volumes(self._voiced(items, gazetteer, with_nouns, "news"))
        schema = pa.schema(_KEY | {"news_buzz": REAL})
        buzzes = map_histories(counted.withColumn("news_buzz", F.lit(0.0)), in_news, schema)
        return daily.join(buzzes, KEY, "left").fillna(0.0, "news_buzz")

    def _counted(self, daily: DataFrame, screen: Detector | None) -> DataFrame:
        """The snapshots with `_COUNTS`. Their `probability` is the screen's, or 1."""
        days, history_days, min_posts = self.posts.days, self.own.history_days, self.own.min_posts

        def count(rows: pd.DataFrame) -> pd.DataFrame:
            rows = with_counted_features(snapshots_of(rows, days, history_days, min_posts))
            return rows.assign(probability=screen.probabilities(rows) if screen else 1.0)

        counted = map_histories(daily, count, _COUNTS)
        return stored(counted, self.scratch / "counted")

    def _background(
        self,
        wanted: DataFrame,
        gazetteer: Gazetteer,
        own_words: Mapping[str, int],
        counts: Mapping[str, int],
    ) -> Background:
        noun_days = F.collect_list(F.when(F.col("noun") == 1, F.col("period")))
        rows = wanted.groupBy("entity").agg(F.max("all_posts"), noun_days).collect()
        nouns = defaultdict(set)
        for entity, _, days in rows:
            for day in days:
                nouns[day].add(entity)
        in_posts = {entity: posts for entity, posts, _ in rows}
        return Background(
            gazetteer,
            self.spec,
            own_words,
            self._term_rarity(),
            Rarity({**counts, **in_posts}, self.posts.counts.posts),
            terms_of_entities(list(in_posts), self.spec),
            dict(nouns),
            self.own.ranking,
        )

    def _term_rarity(self) -> Rarity:
        """Estimate in how many posts each term is, from a sample."""
        total = self.posts.counts.posts
        every = max(1, total // _POSTS_FOR_IDF)
        drawn = self.posts.frame.filter(is_drawn(1 / every, self.settings.seed))
        terms = drawn.select(F.explode(F.array_distinct("terms")).alias("term"))
        counted = terms.groupBy("term").count().filter(F.col("count") > 1)
        rows = counted.orderBy(F.desc("count"), "term").limit(_MAX_TERMS).collect()
        return Rarity({term: min(count * every, total) for term, count in rows}, total)
