"""Labelling a DataFrame on executors, with the classifier broadcast."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, FloatType, StringType, StructField

from hefspark.classify.classifier import Classifier, probability_columns
from hefspark.classify.texts import Texts
from hefspark.spark.batches import add_columns


def label_posts(posts: DataFrame, classifier: Classifier, hidden: Sequence[str] = ()) -> DataFrame:
    """Add `predicted` and `p_<label>` for each post's `text`, and drop the `hidden` columns."""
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
