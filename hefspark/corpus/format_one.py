"""The rows of a corpus or of scores that were stored in format 1, with today's columns."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.day_columns import key_without_text, post_key
from hefspark.corpus.days import POST_KEY
from hefspark.corpus.kinds import with_kind
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.store.manifest import Manifest
from hefspark.store.output import is_daily

_NAMES_NOW_TAKEN = ("kind", "has_time", "topic", POST_KEY)
_SECONDS_A_DAY = 86_400


def kept_columns(manifest: Manifest) -> list[str]:
    """What the `input.keep` columns of a result of any format are called now."""
    is_old = manifest["format_version"] == 1
    return [
        f"input_{name}" if is_old and name.lower() in _NAMES_NOW_TAKEN else name
        for name in manifest["kept_columns"]
    ]


def upgrade_rows(rows: DataFrame, manifest: Manifest) -> DataFrame:
    """Add what both tables lack: `has_time`, `kind` and, in day partitions, `post_key`."""
    for old, new in zip(manifest["kept_columns"], kept_columns(manifest), strict=True):
        rows = rows.withColumnRenamed(old, new)
    # Format 1 stored a post that had only a day at that day's midnight.
    clock = F.from_utc_timestamp("created_at", manifest["settings"]["time_zone"])
    rows = rows.withColumn("has_time", F.unix_seconds(clock) % _SECONDS_A_DAY != 0)
    has_text = "text" in rows.columns
    rows = with_kind(rows) if has_text else rows.withColumn("kind", F.lit(None).cast("string"))
    if not is_daily(manifest):
        return rows
    return rows.withColumn(POST_KEY, post_key() if has_text else key_without_text())


def upgrade_posts(posts: DataFrame, manifest: Manifest) -> DataFrame:
    """Add every column that a corpus has gained since format 1."""
    posts = upgrade_rows(posts, manifest)
    lacking = POST_COLUMNS.keys() - map(str.lower, posts.columns)
    return posts.withColumns(
        {name: F.lit(None).cast(POST_COLUMNS[name]) for name in sorted(lacking)}
    )
