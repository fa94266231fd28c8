"""The posts for an age, as parents would want to read them."""

from collections.abc import Sequence

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, StructField

from hefspark.pipeline.child_age.estimates import SOURCES
from hefspark.pipeline.find.query import has_keyword
from hefspark.spark.batches import add_columns
from hefspark.text.normal_form import LINK, MENTION

# Java sees no boundary between kana and @. Some networks have handles in any script.
_HANDLE = MENTION.replace(r"\B@", "[@＠]") + r"|[@＠][\p{L}\p{N}_]+"


def without_authors(posts: DataFrame) -> DataFrame:
    """Links go too, as many hold a handle."""
    text = F.regexp_replace(F.regexp_replace("text", LINK, "[link]"), _HANDLE, "@…")
    return posts.drop("user_id").withColumn("text", text)


def with_keywords(posts: DataFrame, keywords: Sequence[str]) -> DataFrame:
    flag = [StructField("matches", BooleanType())]
    flagged = add_columns(posts, flag, lambda batch: [has_keyword(batch["text"], keywords)])
    return flagged.where("matches").drop("matches")


def surest(posts: DataFrame, limit: int, by_source: bool = False) -> DataFrame:
    """At most `limit` different texts for each `age`: by source, then sureness, then newest."""
    # On Spark 3.5, `F.array_position` takes no column to look for.
    source = F.call_function("array_position", F.array(*map(F.lit, SOURCES)), F.col("source"))
    order = [source, F.size("ages"), F.desc("probability"), F.desc("created_at"), F.col("id")]
    rows = posts.withColumn("age", F.explode("ages"))
    repeats = ["age", "text" if "text" in posts.columns else "id"]
    for parts, most in ((repeats, 1), (["age", "source"] if by_source else ["age"], limit)):
        turn = F.row_number().over(Window.partitionBy(*parts).orderBy(*order))
        rows = rows.withColumn("turn", turn).where(F.col("turn") <= most)
    return rows.orderBy("age", *order).drop("turn")
