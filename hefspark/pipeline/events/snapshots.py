"""Posts grouped by entity and day on Spark: their volumes, their past, and a capped sample.

A *voice* is one wording by one author. All retweets of a post are one voice, as are repeats.
An author counts for a few voices at most, so that one account cannot make an entity buzz.
"""

from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.periods import hour_of_day, local_day
from hefspark.pipeline.events.words import MAX_CHARACTERS
from hefspark.spark.sample import random_order
from hefspark.text.language import SUPPORTED

KEY = ["entity", "period"]
_MAX_TERMS = 100
_VOICES_AN_AUTHOR = 3


def dated_posts(posts: DataFrame, time_zone: str) -> DataFrame:
    """Add `period`, `hour`, `author` and `is_usable`, and cut what is long."""
    return posts.withColumns(
        {
            "is_usable": F.col("created_at").isNotNull() & F.col("lang").isin(*SUPPORTED),
            "text": F.substring("text", 1, MAX_CHARACTERS),
            "terms": F.slice("terms", 1, _MAX_TERMS),
            "period": local_day(F.col("created_at"), time_zone),
            "hour": hour_of_day(posts, time_zone),
            "author": F.coalesce("user_id", "screen_name"),
            "is_reply": F.coalesce("is_reply", F.col("text").startswith("@")),
        }
    )


def with_voices(posts: DataFrame) -> DataFrame:
    """Add each post's `voice`, the `speaker` whom that counts for, and whether it `is_first` in it.

    The speaker of retweets is one of their authors, so that retweeting is limited as writing is.
    """
    voice = F.xxhash64("wording", F.when(~F.col("is_retweet"), F.col("author")))
    copies = Window.partitionBy("period", "voice").orderBy("is_retweet", "id")
    return posts.withColumn("voice", voice).select(
        *("id", "period", "is_retweet", "entities", "nouns", "voice"),
        F.first("author").over(copies).alias("speaker"),
        (F.row_number().over(copies) == 1).alias("is_first"),
    )


def mentions_of(posts: DataFrame) -> DataFrame:
    """A row for each post of `with_voices` and each `entity` in it, name or noun."""
    each = F.posexplode(F.array_union("entities", "nouns")).alias("place", "entity")
    mentions = posts.select("*", each).withColumn("is_noun", F.col("place") >= F.size("entities"))
    return mentions.drop("entities", "nouns", "place")


def volumes(mentions: DataFrame) -> DataFrame:
    """Each entity and day's `posts`, `retweets`, `different` posts, `voices` and `authors`."""
    by_speaker = mentions.groupBy(*KEY, "speaker").agg(
        F.min("is_noun").alias("is_noun"),
        F.count("*").alias("posts"),
        F.count_if("is_retweet").alias("retweets"),
        F.count_if("is_first").alias("different"),
    )
    is_known = F.col("speaker").isNotNull()  # else each post is taken to have its own author
    return by_speaker.groupBy(*KEY).agg(
        F.min("is_noun").alias("is_noun"),
        *(F.sum(name).alias(name) for name in ("posts", "retweets", "different")),
        F.sum(F.least("different", F.when(is_known, _VOICES_AN_AUTHOR))).alias("voices"),
        F.sum(F.least("different", F.when(is_known, 1))).alias("authors"),
    )


def map_histories(
    daily: DataFrame, least: int, work: Callable[[pd.DataFrame], pd.DataFrame], schema: pa.Schema
) -> DataFrame:
    """Give `work` all the days of each entity that ever has `least` different posts on one."""
    day = F.struct(F.unix_date("period").alias("day"), *daily.drop("entity").columns)
    entities = daily.groupBy("entity").agg(
        F.collect_list(day).alias("days"), F.max("different").alias("most")
    )

    def for_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            entity = batch["entity"].take(pc.list_parent_indices(batch["days"]))
            days = pa.Table.from_struct_array(batch["days"].flatten())
            ordered = days.append_column("entity", entity).sort_by(
                [("entity", "ascending"), ("day", "ascending")]
            )
            rows = work(ordered.to_pandas())
            yield pa.RecordBatch.from_pandas(rows, schema, preserve_index=False)

    return entities.filter(F.col("most") >= least).mapInArrow(
        for_batches, from_arrow_schema(schema)
    )


def drawn_voices(mentions: DataFrame, snapshots: DataFrame, most: int, seed: int) -> DataFrame:
    """The `id` of one post for each of up to `most` voices of a snapshot, numbered by `draw`."""
    # The order is the same for every entity, so overlapping snapshots draw the same posts.
    lot = (random_order(seed, "voice"), F.col("voice"))
    speaker = F.coalesce(F.col("speaker"), F.col("voice").cast("string"))
    turn = F.row_number().over(Window.partitionBy(*KEY, speaker).orderBy(*lot))
    voices = mentions.filter("is_first").join(snapshots.select(*KEY), KEY, "left_semi")
    # An author's further posts come last, where they cannot crowd out other people's.
    order = Window.partitionBy(*KEY).orderBy(F.col("turn") > _VOICES_AN_AUTHOR, *lot)
    drawn = voices.withColumn("turn", turn).withColumn("draw", F.row_number().over(order))
    return drawn.filter(F.col("draw") <= most).select(*KEY, "draw", "id")
