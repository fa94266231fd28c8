"""Posts grouped by entity and day on Spark, and a capped sample of each group.

A *voice* is one wording by one author. All retweets of a post are one voice, as are repeats.
An author counts for a few voices at most, so that one account cannot make an entity buzz.
"""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.periods import hour_of_day, local_day
from hefspark.corpus.text_columns import unsigned_text
from hefspark.pipeline.events.words import MAX_CHARACTERS
from hefspark.spark.sample import random_order
from hefspark.text.language import SUPPORTED

KEY = ["entity", "period"]
_MAX_TERMS = 100
VOICES_AN_AUTHOR = 3


def dated_posts(posts: DataFrame, time_zone: str) -> DataFrame:
    """Add `period`, `hour`, `author` and `is_usable`, and cut what is long."""
    return posts.withColumns(
        {
            "is_usable": F.col("created_at").isNotNull() & F.col("lang").isin(*SUPPORTED),
            "text": unsigned_text().substr(1, MAX_CHARACTERS),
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
    """Give a row for each post of `with_voices` and each `entity` in it, name or noun."""
    mentions = posts.withColumn("entity", F.explode(F.concat("entities", "nouns")))
    return mentions.drop("entities", "nouns")


def drawn_voices(mentions: DataFrame, snapshots: DataFrame, most: int, seed: int) -> DataFrame:
    """The `id` of one post for each of up to `most` voices of a snapshot, numbered by `draw`."""
    # The order is the same for every entity, so overlapping snapshots draw the same posts.
    lot = (random_order(seed, "voice"), F.col("voice"))
    speaker = F.coalesce(F.col("speaker"), F.col("voice").cast("string"))
    turn = F.row_number().over(Window.partitionBy(*KEY, speaker).orderBy(*lot))
    voices = mentions.filter("is_first").join(snapshots.select(*KEY), KEY, "left_semi")
    # An author's further posts come last, where they cannot crowd out other people's.
    order = Window.partitionBy(*KEY).orderBy(F.col("turn") > VOICES_AN_AUTHOR, *lot)
    drawn = voices.withColumn("turn", turn).withColumn("draw", F.row_number().over(order))
    return drawn.filter(F.col("draw") <= most).select(*KEY, "draw", "id")
