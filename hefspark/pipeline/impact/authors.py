"""Every author's score, fold and features, and whether enough of them can be learned from."""

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from hefspark.errors import InputError
from hefspark.pipeline.impact.activity import feature_columns
from hefspark.pipeline.impact.result import AuthorCounts
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.settings import Settings
from hefspark.spark.sample import random_bucket

_LEAST_USERS = 50


def with_features(
    totals: DataFrame, aspects: list[str], settings: Settings
) -> tuple[DataFrame, AuthorCounts, Row]:
    """The authors, how many there are of each kind, and how many have each feature."""
    options = ImpactSettings.of(settings)
    is_active = F.col("posts") >= options.min_posts
    is_scored, has_listed = is_active & F.col("score").isNotNull(), F.col("score.has_listed")
    found = totals.agg(
        F.count("*").alias("users"),
        F.count_if(is_active).alias("active"),
        F.count_if(is_scored).alias("scored"),
        F.count_if(is_scored & has_listed).alias("listed"),
        F.count_if("in_table" if "in_table" in totals.columns else F.lit(False)).alias("in_table"),
        (F.max("last_day") - F.min("first_day") + 1).alias("days"),
        *(F.count_if(is_scored & c.isNotNull()).alias(n) for n, c in feature_columns(1).items()),
    ).collect()[0]
    # Scores with and without a listed count do not compare.
    uses_listed = found["listed"] > 0
    fold = random_bucket(options.folds, settings.seed, "user_id")
    authors = totals.select(
        "user_id",
        F.when(has_listed == uses_listed, F.col("score.impact")).alias("impact"),
        F.when(is_active, fold.cast("int")).alias("fold"),
        *(value.alias(name) for name, value in feature_columns(found["days"] or 1).items()),
        *aspects,
    )
    scored = found["listed"] or found["scored"]
    counts = AuthorCounts(
        **{name: found[name] for name in ("users", "active", "in_table")},
        min_posts=options.min_posts,
        scored=scored,
        validated=min(scored, options.max_users),
        uses_listed=uses_listed,
    )
    return authors, counts, found


def require_enough(counts: AuthorCounts, users_table: str | None) -> None:
    least = counts.min_posts
    if not counts.users:
        raise InputError(
            "No post has an author. Name the column: --set input.columns.user_id=NAME."
        )
    if users_table and not counts.in_table:
        raise InputError(f"No author of the posts is in {users_table}. Check its ids or handles.")
    if counts.active < _LEAST_USERS:
        raise InputError(
            f"{counts.active:,} of {counts.users:,} authors have {least} posts or more, and "
            f"{_LEAST_USERS} are needed. Add posts{', or lower --min-posts' * (least > 1)}."
        )
    if counts.scored < _LEAST_USERS:
        needed = "follower, friend and listed" if counts.uses_listed else "follower and friend"
        raise InputError(
            f"{counts.scored:,} of {counts.active:,} authors with enough posts have {needed} "
            f"counts, and {_LEAST_USERS} are needed. Give them in a table, with --users."
        )
