"""The aggregation of terms by period that mood, bursts and nowcast share."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from hefspark.corpus.periods import undated_error
from hefspark.corpus.repeats import repeat_key
from hefspark.spark.session import with_properties
from hefspark.text.language import SUPPORTED, UNDETERMINED

ANY_POST = ""
"""A term that every post has, so that its count is the number of posts."""

_ARROW = "spark.sql.execution.arrow.pyspark.enabled"


def readable(posts: DataFrame) -> DataFrame:
    """Leave out posts whose language got no terms, as they would only dilute the others."""
    return posts.where(F.col("lang").isin(*SUPPORTED, UNDETERMINED) | (F.size("terms") > 0))


def utterance() -> Column:
    """The same number for posts in which one author says the same thing."""
    return F.xxhash64(F.coalesce("user_id", "id"), repeat_key()).alias("utterance")


def grams(sizes: Sequence[int]) -> Column:
    """A post's runs of so many terms, with spaces between them."""
    terms = F.col("terms")

    def runs(size: int) -> Column:
        firsts = F.slice(terms, 1, F.greatest(F.size(terms) - size + 1, F.lit(0)))
        return F.transform(firsts, lambda _, at: F.array_join(F.slice(terms, at + 1, size), " "))

    return F.concat(*(terms if size == 1 else runs(size) for size in sizes))


def count_terms(posts: DataFrame, by: Sequence[str] = ()) -> DataFrame:
    """`period`, the `by` columns, `term`, and `posts`: how many have it, `ANY_POST` included.

    The input has `period`, `utterance` and `terms`. An utterance counts once in a period.
    """
    keys = ["period", *by]
    terms = F.array_union(F.array(F.lit(ANY_POST)), "terms")
    once = posts.select(*keys, "utterance", "terms").distinct()
    found = once.select(*keys, F.explode(terms).alias("term"))
    return found.groupBy(*keys, "term").agg(F.count("*").alias("posts"))


def count_posts(posts: DataFrame, period: Column, needed_for: str) -> tuple[pd.Series, int]:
    """Posts by period, in order, and the number that have no time."""
    rows = posts.groupBy(period.alias("period")).count().collect()
    counts = {row["period"]: row["count"] for row in rows}
    undated = counts.pop(None, 0)
    if not counts:
        raise undated_error(undated, needed_for)
    return pd.Series(counts).sort_index(), undated


def lookup(spark: SparkSession, **columns: ArrayLike) -> DataFrame:
    """A small table to join with. As one literal, it starts no Python worker."""
    table = pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
    kinds = {"i": "bigint", "f": "double"}
    fields = ", ".join(f"{n}: {kinds.get(kind.kind, 'string')}" for n, kind in table.dtypes.items())
    records = json.dumps(table.to_dict("records"))  # pandas would round to ten decimals
    rows = F.from_json(F.lit(records), f"array<struct<{fields}>>")
    return F.broadcast(spark.range(1, numPartitions=1).select(F.inline(rows)))


def to_pandas(frame: DataFrame) -> pd.DataFrame:
    """Collect through Arrow. Spark 3.5 has only a setting for that, in a session maybe not ours."""
    with with_properties(frame.sparkSession, {_ARROW: "true"}):
        return frame.toPandas()
