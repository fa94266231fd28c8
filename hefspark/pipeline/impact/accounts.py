"""What is known of each account, from its posts or a users table.

The follower, friend and listed counts end here: only the score that they make goes further.
"""

from collections.abc import Iterator, Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from hefspark.errors import InputError
from hefspark.pipeline.impact.users_table import (
    ACCOUNT_COLUMNS,
    COUNTS,
    KEYS,
    account_columns,
    require_account_columns,
)

FACTS = ("score", *(name for name in ACCOUNT_COLUMNS if name not in COUNTS))
"""`score` holds `impact`, and `has_listed`: whether a listed count went into it."""

_UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def impact_score(followers: Column, friends: Column, listed: Column) -> Column:
    """S = ln((listed + 1)(followers + 1)² / (friends + 1)), slide 40."""
    return F.log1p(listed) + 2 * F.log1p(followers) - F.log1p(friends)


def lower_handles(text: Column) -> Column:
    """Handles are ASCII, and Spark 4's lower() spends seconds loading ICU."""
    return F.translate(text, _UPPER, _UPPER.lower())


def facts_in_posts(kept_columns: list[str]) -> list[Column]:
    """The FACTS of a post's author. Those outside the post schema come through `input.keep`."""
    kept = account_columns(kept_columns)
    in_schema = {*COUNTS, "statuses_count", "favourites_count", "verified", "user_created_at"}
    names = {**kept, **{name: name for name in (*in_schema, "profile")}}
    return _facts({field: _quoted(name) for field, name in names.items()})


def latest_facts() -> list[Column]:
    """Aggregates: each fact as the author's latest post that holds it has it."""
    return [
        F.max(F.when(F.col(name).isNotNull(), F.struct("created_at", name)))[name].alias(name)
        for name in FACTS
    ]


def with_users_table(authors: DataFrame, table: DataFrame, where: str) -> DataFrame:
    """Join the table, whose facts come before the posts'. `in_table` marks the authors it has."""
    fields = {name: (path, field) for name, path, field in _fields(table.schema)}
    names = require_account_columns(list(fields), where)
    if "user_id" in names and fields[names["user_id"]][1].dataType.typeName() in (
        "float",
        "double",
    ):
        raise InputError(f"{where} holds its ids as floats, which round them. Store them as text.")
    paths = {field: fields[name][0] for field, name in names.items()}
    user_id, name = (F.expr(f"trim(CAST({paths.get(key, 'NULL')} AS string))") for key in KEYS)
    rows = table.select(
        user_id.alias("table_id"),
        lower_handles(F.regexp_replace(name, "^@", "")).alias("table_name"),
        F.struct(*_facts(paths)).alias("facts"),
    )
    by_id = rows.select("table_id", F.col("facts").alias("by_id")).dropna().distinct()
    # Handles change hands, so one counts only where the table or the posts have no id.
    named = rows.filter(F.col("table_name").isNotNull()).groupBy("table_name")
    by_name = named.agg(
        F.max(F.struct(F.col("table_id").isNull().alias("lacks_id"), "facts")).alias("by_name")
    )
    key = F.coalesce("table_id", "table_name").alias("key")
    repeated = rows.select(key, "facts").dropna().distinct().groupBy("key").count()
    if twice := repeated.filter("count > 1").orderBy("key").first():
        raise InputError(f"{where} has rows that differ for {twice['key']!r}. Keep one of them.")
    handle = lower_handles(F.coalesce("screen_name", F.regexp_replace("user_id", "^@", "")))
    is_named = F.col("by_name.lacks_id") | (
        F.col("user_id") == F.coalesce("screen_name", "user_id")
    )
    joined = authors.join(by_id, F.col("user_id") == F.col("table_id"), "left")
    joined = joined.join(by_name, (handle == F.col("table_name")) & is_named, "left")
    found = F.coalesce("by_id", "by_name.facts")
    merged = {name: F.coalesce(found[name], F.col(name)) for name in FACTS}
    joined = joined.withColumns({**merged, "in_table": found.isNotNull()})
    return joined.select(*authors.columns, "in_table")


def _fields(schema: StructType) -> Iterator[tuple[str, str, StructField]]:
    """Each column and each field of a struct, by its dotted name and in SQL."""
    for field in schema:
        yield field.name, _quoted(field.name), field
        if isinstance(field.dataType, StructType):
            for name, path, inner in _fields(field.dataType):
                yield f"{field.name}.{name}", f"{_quoted(field.name)}.{path}", inner


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _facts(paths: Mapping[str, str]) -> list[Column]:
    """`paths` holds an SQL expression for each account column that there is."""
    values = {}
    for name, kind in ACCOUNT_COLUMNS.items():
        value = F.expr(f"try_cast({paths.get(name, 'NULL')} AS {kind})")
        if kind == "bigint" or name == "population":  # exports write -1 for a hidden count
            value = F.when(value >= 0, value)
        values[name] = F.when(~F.isnan(value), value) if kind == "double" else value
    followers, friends, listed = (values[name] for name in COUNTS)
    impact = impact_score(followers, friends, F.coalesce(listed, F.lit(0)))
    score = F.struct(impact.alias("impact"), listed.isNotNull().alias("has_listed"))
    values["score"] = F.when(impact.isNotNull(), score)
    return [values[name].alias(name) for name in FACTS]
