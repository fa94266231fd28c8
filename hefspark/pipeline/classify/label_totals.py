"""How many posts were given each label, and the surest of them, on Spark."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.classify.classifier import Classifier, probability_columns
from hefspark.spark.batches import column
from hefspark.spark.sample import random_bucket

_EXAMPLES = 3


class LabelTotal(NamedTuple):
    label: str
    posts: int
    probability: float | None  # the mean over those posts
    surest: list[tuple[float, str]]  # probabilities and texts


def label_totals(
    labelled: DataFrame, classifier: Classifier, quoted_characters: int
) -> tuple[list[LabelTotal], int]:
    """Sum up each label, and count the posts that got none."""
    labels = classifier.labels
    shares = F.array(*map(column, probability_columns(labels)))
    # On Spark 3.5, `F.array_position` takes no column to look for.
    place = F.call_function("array_position", F.array(*map(F.lit, labels)), F.col("label"))
    given = F.col("predicted") if classifier.multi_label else F.array("predicted")
    text = F.substring("text", 1, quoted_characters) if quoted_characters else F.lit("")
    rows = labelled.select(
        F.explode(F.coalesce(given, F.array(F.lit(None).cast("string")))).alias("label"),
        shares.alias("shares"),
        text.alias("text"),
    ).select("label", "text", F.element_at("shares", place.cast("int")).alias("p"))
    # The surest of each of a few buckets: different texts, and no sort of all the posts.
    parts = rows.groupBy("label", random_bucket(_EXAMPLES, 0, "text")).agg(
        F.count("*").alias("posts"),
        F.sum("p").alias("total"),
        F.max(F.struct("p", "text")).alias("top"),
    )
    found, totals = parts.collect(), []
    for label in labels:
        own = [part for part in found if part.label == label]
        posts = sum(part.posts for part in own)
        mean = sum(part.total for part in own) / posts if posts else None
        surest = sorted((tuple(part.top) for part in own if part.top.text), reverse=True)
        totals.append(LabelTotal(label, posts, mean, surest))
    return totals, sum(part.posts for part in found if part.label is None)
