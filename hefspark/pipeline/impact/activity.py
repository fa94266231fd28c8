"""A row for each author: the impact score, the activity features and the aspect shares."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.periods import local_day
from hefspark.pipeline.impact.accounts import facts_in_posts, latest_facts, lower_handles
from hefspark.text.mask import LINK


class Feature(NamedTuple):
    name: str
    title: str
    scale: Literal["log", "root", "plain"]  # what the models see of it, to tame a long tail
    needs: str = ""  # the input column without which it is left out


ACTIVITY = (
    Feature("posts", "Posts", "log"),
    Feature("retweet_share", "Share of retweets", "plain"),
    Feature("distinct_share", "Share of posts that are no repeat", "plain"),
    Feature("hashtag_share", "Share of posts with hashtags", "plain"),
    Feature("hashtag_ratio", "Hashtags for each word", "root"),
    Feature("mention_share", "Share of posts with mentions", "plain"),
    Feature("unique_mentions", "Accounts mentioned", "log"),
    Feature("reply_share", "Share of replies", "root"),
    Feature("link_share", "Share of posts with links", "plain"),
    Feature("favourites", "Favourites made", "log", "favourites_count"),
    Feature("history_posts", "Posts in all history", "log", "statuses_count"),
    Feature("default_profile", "Default background", "plain", "default_profile"),
    Feature("default_profile_image", "Default image", "plain", "default_profile_image"),
    Feature("geo_enabled", "Geolocation on", "plain", "geo_enabled"),
    Feature("population", "Location's population", "log", "population"),
    Feature("latitude", "Latitude", "plain", "latitude"),
    Feature("longitude", "Longitude", "plain", "longitude"),
    Feature("active_day_share", "Share of days with posts", "root", "created_at"),
)
"""a1 to a18 of slide 41."""

PROFILE = (
    Feature("account_days", "Days since the account was opened", "log", "user_created_at"),
    Feature(
        "history_rate",
        "Posts a day since the account was opened",
        "log",
        "statuses_count, user_created_at",
    ),
    Feature("verified", "Verified", "plain", "verified"),
    Feature("profile_length", "Profile length", "root", "profile"),
    Feature("post_length", "Post length", "root"),
)
"""Not in the slides."""

_HASHTAG = r"[#＃](?<![A-Za-z0-9&].)[\p{N}_]*\p{L}"
# Neither an e-mail address nor the "RT @name" that begins a retweet.
_MENTION = r"[@＠](?<![A-Za-z0-9_].)(?<!^RT .)([A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*)"
_JAPANESE_RUN = "[一-鿿々]+|[ぁ-ゖ]+|[ァ-ー]+"
_DAY_SECONDS = 86_400


def author_totals(
    posts: DataFrame, kept_columns: list[str], aspects: Mapping[str, Column], time_zone: str
) -> DataFrame:
    """Sums over each author's posts, and the latest facts about the account."""
    text = F.col("text")
    unlinked = F.regexp_replace(text, LINK, "")
    mentions = F.regexp_extract_all("unlinked", F.lit(_MENTION), 1)
    hashtags = F.regexp_count("unlinked", F.lit(_HASHTAG))
    each = posts.withColumn("unlinked", unlinked).select(
        "user_id",
        "screen_name",
        "created_at",
        "is_retweet",
        F.coalesce("is_reply", text.rlike("^[@＠][A-Za-z0-9_]")).alias("is_reply"),
        (F.octet_length("unlinked") < F.octet_length(text)).alias("has_link"),
        F.length("unlinked").alias("length"),
        # A shortener gives the same link a new address in every post.
        F.xxhash64(F.trim("unlinked")).alias("wording"),
        _if_marked("#＃", hashtags, F.lit(0)).alias("hashtags"),
        _token_count(text).alias("tokens"),
        _if_marked("@＠", mentions, F.array()).alias("mentions"),
        F.unix_date(local_day(F.col("created_at"), time_zone)).alias("day"),
        *facts_in_posts(kept_columns),
        *(share.alias(name) for name, share in aspects.items()),
    )

    def share(condition: Column) -> Column:
        return F.avg(condition.cast("int"))

    mentioned = F.transform(F.flatten(F.collect_set("mentions")), lower_handles)
    return each.groupBy("user_id").agg(
        F.count("*").alias("posts"),
        share(F.col("is_retweet")).alias("retweet_share"),
        (F.size(F.collect_set("wording")) / F.count("*")).alias("distinct_share"),
        share(F.col("hashtags") > 0).alias("hashtag_share"),
        (F.sum("hashtags") / F.sum("tokens")).alias("hashtag_ratio"),
        share(F.size("mentions") > 0).alias("mention_share"),
        F.size(F.array_distinct(mentioned)).alias("unique_mentions"),
        share(F.col("is_reply")).alias("reply_share"),
        share(F.col("has_link")).alias("link_share"),
        F.avg("length").alias("post_length"),
        F.size(F.collect_set("day")).alias("active_days"),
        F.min("day").alias("first_day"),
        F.max("day").alias("last_day"),
        F.max("created_at").alias("last_post"),
        F.max(F.struct("created_at", "screen_name"))["screen_name"].alias("screen_name"),
        *latest_facts(),
        # Rounded, as the order of a sum changes its last digits.
        *(F.round(F.avg(name), 6).alias(name) for name in aspects),
    )


def feature_columns(days: int) -> dict[str, Column]:
    """Each feature from `author_totals`, for posts that span this many days."""
    age = (F.unix_seconds("last_post") - F.unix_seconds("user_created_at")) / _DAY_SECONDS
    age = F.when(age >= 0, age)
    made = {
        "favourites": F.col("favourites_count"),
        "history_posts": F.col("statuses_count"),
        "active_day_share": F.when(F.col("active_days") > 0, F.col("active_days") / max(days, 1)),
        "account_days": age,
        "history_rate": F.col("statuses_count") / (age + 1),
        "profile_length": F.length("profile"),
    }
    names = (feature.name for feature in (*ACTIVITY, *PROFILE))
    return {name: made.get(name, F.col(name)).cast("double") for name in names}


def _if_marked(marks: str, value: Column, otherwise: Column) -> Column:
    """Looking for a character is many times quicker than a regular expression."""
    narrow, wide = (F.col("text").contains(mark) for mark in marks)
    return F.when(narrow | wide, value).otherwise(otherwise)


def _token_count(text: Column) -> Column:
    """Words between spaces. Japanese has none, so a run of one script stands for a word."""
    spaces = F.octet_length(text) - F.octet_length(F.replace(text, F.lit(" ")))
    is_wide = F.octet_length(text) > 1.3 * F.length(text)
    runs = F.when(is_wide, F.regexp_count(text, F.lit(_JAPANESE_RUN))).otherwise(0)
    return spaces + F.greatest(runs, F.lit(1))
