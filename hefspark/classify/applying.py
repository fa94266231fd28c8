"""Labelling a DataFrame on executors, with the classifier broadcast."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, StringType, StructField

from hefspark.classify.classifier import Classifier, probability_columns
from hefspark.classify.texts import Texts
from hefspark.spark.batches import add_columns, column

_EXAMPLES = 3


def label_posts(posts: DataFrame, classifier: Classifier, hidden: Sequence[str] = ()) -> DataFrame:
    """`posts` less `hidden`, with `predicted` and `p_<label>` for its `text`."""
    shared = posts.sparkSession.sparkContext.broadcast(classifier)

    def label(batch: pa.RecordBatch) -> list[pa.Array]:
        here: Classifier = shared.value
        probabilities = here.probabilities(Texts(batch["text"], here.tokenizer))
        unlabelled = np.isnan(probabilities[:, 0])
        shares = (pa.array(values, mask=unlabelled) for values in probabilities.T.copy())
        return [here.named(probabilities), *shares]

    kind = ArrayType(StringType()) if classifier.multi_label else StringType()
    shares = [StructField(name, FloatType()) for name in probability_columns(classifier.labels)]
    return add_columns(posts, [StructField("predicted", kind), *shares], label, hidden)


def label_totals(
    labelled: DataFrame, classifier: Classifier, quoted_characters: int
) -> tuple[list[dict[str, Any]], int]:
    """For each label its posts, mean probability and surest texts; and the posts left out."""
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
    parts = rows.groupBy("label", F.pmod(F.xxhash64("text"), F.lit(_EXAMPLES))).agg(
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
        totals.append({"label": label, "posts": posts, "probability": mean, "surest": surest})
    return totals, sum(part.posts for part in found if part.label is None)
