"""Posts grouped by entity and day, in Spark expressions: volumes, their past, and a capped sample.

A *voice* is one wording by one author. All retweets of a post are one voice, as are repeats.
An author counts for a few voices at most, so that one account cannot make an entity buzz.
"""

from collections.abc import Sequence
from operator import add

from pyspark.sql import Column, DataFrame, Window, WindowSpec
from pyspark.sql import functions as F

from hefspark.corpus.local_time import PERIODS, local_hour
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.events.words import MAX_CHARACTERS
from hefspark.text.language import SUPPORTED

KEY = ["entity", "period"]
_MAX_TERMS = 100
_VOICES_AN_AUTHOR = 3
_SHORTEST_PAST = 7


def dated_posts(posts: DataFrame, time_zone: str, more: Sequence[Column] = ()) -> DataFrame:
    """The English and Japanese posts that have a time, cut to what events need."""
    hour = local_hour(F.col("created_at"), time_zone)
    is_reply = F.coalesce("is_reply", F.col("text").startswith("@"))
    return posts.filter(F.col("created_at").isNotNull() & F.col("lang").isin(*SUPPORTED)).select(
        "id",
        "lang",
        F.substring("text", 1, MAX_CHARACTERS).alias("text"),
        F.slice("terms", 1, _MAX_TERMS).alias("terms"),
        PERIODS["day"](hour).alias("period"),
        PERIODS["hour"](hour).cast("int").alias("hour"),
        F.coalesce("user_id", "screen_name").alias("author"),
        "is_retweet",
        is_reply.alias("is_reply"),
        *more,
    )


def mentions_of(posts: DataFrame) -> DataFrame:
    """A row for each post and entity, from `with_entities`, with the post's `voice`."""
    speaker = F.when(~F.col("is_retweet"), F.col("author"))
    return posts.select(
        "*",
        F.explode("entities").alias("entity"),
        speaker.alias("speaker"),
        F.xxhash64("wording", speaker).alias("voice"),
    ).drop("entities")


def volumes(mentions: DataFrame) -> DataFrame:
    """Each entity and day's `posts`, `retweets`, `different` posts, and the `voices` that count."""
    by_speaker = mentions.groupBy(*KEY, "speaker").agg(
        F.count("*").alias("posts"),
        F.count_if("is_retweet").alias("retweets"),
        F.count_distinct("voice").alias("different"),
    )
    limit = F.when(F.col("speaker").isNotNull(), _VOICES_AN_AUTHOR)
    return by_speaker.groupBy(*KEY).agg(
        *(F.sum(name).alias(name) for name in ("posts", "retweets", "different")),
        F.sum(F.least("different", limit)).alias("voices"),
    )


def with_history(daily: DataFrame, totals: DataFrame, history_days: int) -> DataFrame:
    """Set each day's `voices` against the entity's past. `totals` has all `posts` of a period.

    Near the start of the corpus there is no past, so the following days stand in for it.
    """
    day = F.unix_date("period")
    # One row a day: few enough for one task, which the constant key asks for on purpose.
    calendar = Window.partitionBy(F.col("posts") * 0).orderBy(day)
    whole = calendar.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    days_before = F.least(day - F.min(day).over(whole), F.lit(history_days))
    days_after = F.least(F.max(day).over(whole) - day, F.lit(history_days))
    ahead = days_before < min(_SHORTEST_PAST, history_days)

    def around(value: Column, window: WindowSpec, looks_ahead: Column) -> tuple[Column, Column]:
        past = F.coalesce(value.over(window.rangeBetween(-history_days, -1)), F.lit(0))
        future = F.coalesce(value.over(window.rangeBetween(1, history_days)), F.lit(0))
        return past, F.when(looks_ahead, future).otherwise(0)

    days = totals.select(
        "period",
        F.col("posts").alias("day_posts"),
        ahead.alias("ahead"),
        (days_before + F.when(ahead, days_after).otherwise(0)).alias("other_days"),
        add(*around(F.sum("posts"), calendar, ahead)).alias("other_posts"),
    )
    own = Window.partitionBy("entity").orderBy(day)
    others = add(*around(F.sum("voices"), own, F.col("ahead")))
    other_days = F.greatest("other_days", F.lit(1))
    return daily.join(F.broadcast(days), "period").select(
        *daily.columns,
        (others / other_days).alias("usual"),
        (others * F.col("day_posts") / F.greatest("other_posts", F.lit(1))).alias("expected"),
        F.greatest(*around(F.max("voices"), own, F.col("ahead"))).alias("peak"),
        F.coalesce(F.sum("voices").over(own.rangeBetween(-1, -1)), F.lit(0)).alias("yesterday"),
    )


def with_news(snapshots: DataFrame, news: DataFrame | None) -> DataFrame:
    """`news` is `with_history` of the news. An entity that is not in it that day has no buzz."""
    if news is None:
        return snapshots.withColumn("news_buzz", F.lit(None).cast("double"))
    buzz = F.log((F.col("voices") + 1) / (F.col("usual") + 1)).alias("news_buzz")
    return snapshots.join(news.select(*KEY, buzz), KEY, "left").fillna(0.0, "news_buzz")


def sampled_posts(
    mentions: DataFrame, snapshots: DataFrame, settings: EventSettings, seed: int
) -> DataFrame:
    """At most `max_posts` voices of each snapshot, each as one post, numbered by `draw`."""
    carried = ["is_retweet", "id", "text", "lang", "terms", "hour", "author", "is_reply"]
    # The order is the same for every entity, so overlapping snapshots draw the same posts.
    lot = (F.xxhash64("voice", F.lit(seed)), F.col("voice"))
    speaker = F.coalesce(F.col("speaker"), F.col("voice").cast("string"))
    of_speaker = Window.partitionBy(*KEY, speaker).orderBy(*lot, "is_retweet", "id")
    is_repeat = F.lag("voice").over(of_speaker).eqNullSafe(F.col("voice"))
    voices = (
        mentions.join(snapshots.select(*KEY), KEY, "left_semi")
        .withColumn("is_repeat", is_repeat)
        .filter(~F.col("is_repeat"))
        .withColumn("turn", F.row_number().over(of_speaker))
    )
    # An author's further posts come last, where they cannot crowd out other people's.
    order = Window.partitionBy(*KEY).orderBy(F.col("turn") > _VOICES_AN_AUTHOR, *lot)
    drawn = voices.withColumn("draw", F.row_number().over(order))
    return drawn.filter(F.col("draw") <= settings.max_posts).select(*KEY, "draw", "voice", *carried)
