"""Aspect shares of groups of posts, with confidence intervals."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, AtomicType, DateType, TimestampType
from scipy import special

from hefspark.corpus.local_time import PERIODS, WEEKDAYS, local_hour
from hefspark.errors import InputError
from hefspark.scores.key import ScoreKey
from hefspark.spark.batches import column
from hefspark.tables import plain_name

_MAX_ROWS = 1_000_000  # what a worksheet holds
_RESULTS = ("aspect", "posts", "share", "low", "high")
_UPPER_QUANTILE = 0.975


def summarize_scores(
    scores: DataFrame, key: ScoreKey, by: Sequence[str], aspects: Sequence[str]
) -> pa.Table:
    """A row for each group and aspect: the `by` columns, then those of `_RESULTS`."""
    scored, groups = scores.where(F.col("aspect").isNotNull()), [f"_by{n}" for n in range(len(by))]
    for group, name in zip(groups, by, strict=True):
        scored = scored.withColumn(group, _grouping(scores, name, key.time_zone))
    most = _MAX_ROWS // len(aspects)
    rows = _sums(scored, groups, [key.share(a) for a in aspects]).limit(most + 1).collect()
    if len(rows) > most:
        raise InputError(
            f"--by {' '.join(by)} makes over {most:,} groups. Group by something coarser, or "
            "choose fewer aspects with --aspect."
        )
    rows = [row for row in rows if row["posts"]]  # with no grouping, no posts still give a row
    posts, authors, squared_sizes = np.array([row[-4:-1] for row in rows], float).reshape(-1, 3).T
    moments = np.array([row[-1] for row in rows], float).reshape(len(rows), 3, len(aspects))
    sums, squares, products = moments.transpose(1, 0, 2)
    share = sums / posts[:, None]
    residuals = squares - 2 * share * products + share**2 * squared_sizes[:, None]
    low, high = share_interval(share, residuals, posts[:, None], authors[:, None])
    each = np.repeat(np.arange(len(rows)), len(aspects))
    keys = [_key_column([row[g] for row in rows], name) for g, name in zip(groups, by, strict=True)]
    results = [
        list(aspects) * len(rows),
        posts.astype(int)[each],
        *map(np.ravel, (share, low, high)),
    ]
    names = [f"by_{name}" if name in _RESULTS else name for name in by]
    return pa.table([*(k.take(each) for k in keys), *results], names=[*names, *_RESULTS])


def share_interval(
    share: np.ndarray, residuals: np.ndarray, posts: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A 95% Wilson interval on the effective number of posts, as posts by one author are alike.

    residuals: the sum over authors of (their sum of shares - share · their posts)². The effective
    number never exceeds the real one, which keeps a rare aspect's interval wide in a small group.
    """
    has_several = authors > 1
    variance = residuals / posts**2 * authors / np.maximum(authors - 1, 1) * has_several
    bound = np.maximum(share * (1 - share), 1e-12)  # the variance of a post that is all or nothing
    effective = 1 / np.maximum(variance / bound, 1 / posts)
    freedom = np.where(has_several & (authors < posts), authors - 1, np.inf)
    pull = special.stdtrit(freedom, _UPPER_QUANTILE) ** 2 / effective
    centre, reach = share + pull / 2, np.sqrt(pull * bound + pull**2 / 4)
    return ((centre - reach) / (1 + pull)).clip(0, 1), ((centre + reach) / (1 + pull)).clip(0, 1)


def _sums(scored: DataFrame, groups: list[str], shares: list[Column]) -> DataFrame:
    """For each group in order, the sums over its authors that a cluster-robust variance needs."""
    # A post without an author counts as an author of its own.
    author = F.coalesce("user_id", "id") if "user_id" in scored.columns else F.col("id")
    size, sums = F.col("size").cast("double"), [F.col(f"sum{n}") for n in range(len(shares))]
    by_author = scored.groupBy(*groups, author.alias("author")).agg(
        F.count("*").alias("size"), *(F.sum(s).alias(f"sum{n}") for n, s in enumerate(shares))
    )
    moments = [*sums, *(total * total for total in sums), *(total * size for total in sums)]
    by_group = by_author.groupBy(*groups).agg(
        F.sum(size).alias("posts"), F.count("*"), F.sum(size * size), F.array(*map(F.sum, moments))
    )
    return by_group.orderBy(*map(F.asc_nulls_last, groups)) if groups else by_group


def _grouping(scores: DataFrame, name: str, time_zone: str) -> Column:
    fields = {plain_name(field.name): field for field in scores.schema}
    field, period = fields.get(plain_name(name)), PERIODS.get(plain_name(name))
    # A column of the user's wins over a period of the same name, unless it only repeats the day.
    if period and (field is None or isinstance(field.dataType, DateType)):
        return period(local_hour(F.col("created_at"), time_zone))
    if field is None:
        choices = [*PERIODS, *(c for c in scores.columns if not c.startswith("p_"))]
        close = get_close_matches(name, choices, n=1)
        raise InputError(
            f"--by {name!r} is no period and no column of the scores. "
            + (f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(choices)}.")
            + f" To keep a column of your input, score it with --set input.keep={name}."
        )
    values, kind = column(field.name), field.dataType
    if isinstance(kind, ArrayType):
        return F.explode_outer(F.array_distinct(values.cast("array<string>")))
    if isinstance(kind, TimestampType):
        return PERIODS["day"](local_hour(values, time_zone))
    return values if isinstance(kind, AtomicType) else values.cast("string")


def _key_column(values: list[object], name: str) -> pa.Array:
    keys = pa.array(values)
    is_weekday = plain_name(name) == "weekday" and set(values) <= {None, *range(7)}
    return pa.array(WEEKDAYS).take(keys.cast(pa.int64())) if is_weekday else keys
