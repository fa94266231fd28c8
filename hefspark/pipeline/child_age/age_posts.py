"""The posts for an age, as parents would want to read them."""

from typing import NotRequired, TypedDict, cast

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.repeats import wording
from hefspark.corpus.text_columns import masked, unsigned_text
from hefspark.pipeline.child_age.estimates import SOURCES


class AgePost(TypedDict):
    """A row of the table `posts`, listed under one `age`."""

    age: int
    id: str
    text: NotRequired[str]
    user_id: NotRequired[str]
    ages: list[int]
    source: str
    probability: float | None


def without_authors(posts: DataFrame) -> DataFrame:
    """Drop the author's id and mask the text, in which their own handle may stand without an @."""
    return posts.withColumn("text", masked()).withColumn("text", unsigned_text()).drop("user_id")


def surest(posts: DataFrame, limit: int, by_source: bool = False) -> list[AgePost]:
    """Collect at most `limit` different posts for each age, the surest and newest first."""
    # On Spark 3.5, `F.array_position` takes no column to look for.
    source = F.call_function("array_position", F.array(*map(F.lit, SOURCES)), F.col("source"))
    order = [source, F.size("ages"), F.desc("probability"), F.desc("created_at"), F.col("id")]
    rows = posts.withColumn("age", F.explode("ages"))
    repeats = ["age", wording() if "text" in posts.columns else "id"]
    for parts, most in ((repeats, 1), (["age", "source"] if by_source else ["age"], limit)):
        turn = F.row_number().over(Window.partitionBy(*parts).orderBy(*order))
        rows = rows.withColumn("turn", turn).where(F.col("turn") <= most)
    found = rows.orderBy("age", *order).drop("turn", "created_at").collect()
    return [cast(AgePost, row.asDict()) for row in found]
