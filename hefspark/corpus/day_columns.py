"""The columns of a table in day partitions: each post's part, and its identity across runs."""

from collections.abc import Collection

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from hefspark.corpus.days import ARRIVAL, DAY, LATE, ON_TIME, POST_KEY, UNDATED, Days, Part
from hefspark.corpus.periods import local_day
from hefspark.errors import SettingsError
from hefspark.store.locations import Location

_MADE_ID = "^h[0-9A-F]{16}$"  # the reader's, which follows the post's place in its file


def with_parts(posts: DataFrame, days: Days, time_zone: str) -> DataFrame:
    """Add the columns that name each post's part, and its key."""
    if taken := {DAY, ARRIVAL} & {name.lower() for name in posts.columns}:
        raise SettingsError(f"Day partitions need the name {min(taken)}. Drop it from input.keep.")
    day = local_day(F.col("created_at"), time_zone).cast("string")
    arrival = F.when(day.isNull(), UNDATED).when(day.between(days.first, days.last), ON_TIME)
    placed = {DAY: F.coalesce(day, F.lit(days.last)), ARRIVAL: arrival.otherwise(LATE)}
    return posts.withColumns({**placed, POST_KEY: post_key()})


def post_key() -> Column:
    """A number that posts share if they have the same id, time and text.

    Where the input gave no id, the author stands in for it.
    """
    name = F.when(F.col("id").rlike(_MADE_ID), F.col("user_id")).otherwise(F.col("id"))
    return _numbered(F.xxhash64(name, F.unix_seconds("created_at"), "text"))


def key_without_text() -> Column:
    """What stands in for the key in scores that format 1 stored without their text."""
    given_id = F.when(~F.col("id").rlike(_MADE_ID), F.col("id"))
    return _numbered(F.xxhash64(given_id, F.unix_seconds("created_at"), DAY))


def read_parts(spark: SparkSession, table: Location, parts: Collection[Part]) -> DataFrame:
    """Read some parts of a table, with the columns that name them."""
    reader = spark.read.option("basePath", table.uri)
    frame = reader.parquet(*((table / str(part)).pattern for part in parts))
    return frame.withColumn(DAY, F.col(DAY).cast("string"))


def _numbered(key: Column) -> Column:
    """Posts that are alike within one input are different posts, so each gets its number."""
    return F.xxhash64(key, F.row_number().over(Window.partitionBy(key).orderBy("id")))
