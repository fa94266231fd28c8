"""Scoring a DataFrame on executors, with the model broadcast."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, FloatType, IntegerType, StringType, StructField

from hefspark.corpus.term_columns import TOKEN_COLUMNS
from hefspark.model.aspect_model import AspectModel, Prediction, column_name, is_about
from hefspark.spark.batches import add_columns
from hefspark.store.worker_writer import WorkerWriter


def score_fields(model: AspectModel) -> list[StructField]:
    """The columns that scoring adds. `aspect` and all after `known_terms` may be null."""
    return [
        StructField("lang", StringType()),
        StructField("model_id", StringType()),
        StructField("aspect", StringType()),
        StructField("aspects", ArrayType(StringType())),
        StructField("known_terms", IntegerType()),
        *(StructField(column_name(aspect), FloatType()) for aspect in model.aspects),
    ]


def score_posts(
    posts: DataFrame,
    model: AspectModel,
    *,
    tokenized: bool = False,
    hidden: Sequence[str] = (),
    writer: WorkerWriter | None = None,
) -> DataFrame:
    """`posts` and the scores of its `text`. `tokenized`: use up its own `lang` and `terms`."""
    shared = posts.sparkSession.sparkContext.broadcast(model)

    def score(batch: pa.RecordBatch) -> list[pa.Array]:
        here: AspectModel = shared.value
        if tokenized:
            prediction = here.predict_tokenized(batch["text"], batch["lang"], batch["terms"])
        else:
            prediction = here.predict(batch["text"])
        return score_columns(here, prediction)

    dropped = [*hidden, *(TOKEN_COLUMNS if tokenized else ())]
    return add_columns(posts, score_fields(model), score, dropped, writer)


def score_columns(model: AspectModel, prediction: Prediction) -> list[pa.Array]:
    shares, names = prediction.shares, pa.array(model.aspects)
    unscored = np.isnan(shares[:, 0])
    rows, chosen = np.nonzero(is_about(shares))
    strongest_first = chosen[np.lexsort((-shares[rows, chosen], rows))]
    starts = np.searchsorted(rows, np.arange(len(shares) + 1)).astype(np.int32)
    return [
        prediction.language,
        pa.repeat(model.id, len(shares)),
        names.take(pa.array(shares.argmax(axis=1), mask=unscored)),
        pa.ListArray.from_arrays(starts, names.take(strongest_first), mask=pa.array(unscored)),
        pa.array(prediction.known_terms),
        *(pa.array(column, mask=unscored) for column in model.smoothed(shares).T.copy()),
    ]
