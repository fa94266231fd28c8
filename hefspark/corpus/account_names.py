"""The terms of a corpus that are names of accounts, and so must not be shown as its words."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.text.handles import could_be_handle

_MENTIONED_NAME = "[@＠]([a-z0-9_]+)"
_MAX_NAMES = 200_000


def without_account_names(terms: pa.Table, posts: DataFrame, sample_share: float = 1) -> pa.Table:
    """Leave out the terms that name an author, or an account that is mostly written with an @.

    `terms` has `term` and `posts`, counted in a sample of `posts`. This runs a Spark job.
    """
    text = F.col("text")
    mentioned = F.regexp_extract_all(F.lower(text), F.lit(_MENTIONED_NAME))
    has_at = text.contains("@") | text.contains("＠")
    own = F.substring_index(F.substring_index(F.lower("screen_name"), "@", 1), ".", 1)
    # An author's name is marked with an @, so that one pass counts both.
    names = F.array_append(
        F.when(has_at, mentioned).otherwise(F.array()), F.concat(F.lit("@"), own)
    )
    counted = posts.select(F.explode(names).alias("name")).dropna().groupBy("name").count()
    # A name with an underscore is never a term.
    top = counted.where(~F.col("name").contains("_")).orderBy(F.desc("count"), "name")
    uses = {row["name"]: row["count"] for row in top.take(_MAX_NAMES)}

    def is_name(term: str, count: int) -> bool:
        name = term.removeprefix("#")
        is_account = f"@{name}" in uses or uses.get(name, 0) * sample_share >= count
        return is_account and could_be_handle(term)

    pairs = zip(terms["term"].to_pylist(), terms["posts"].to_pylist(), strict=True)
    return terms.filter(pa.array([not is_name(*pair) for pair in pairs], pa.bool_()))
