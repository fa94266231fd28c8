"""Scoring a DataFrame on executors, with the model broadcast."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.term_columns import TOKEN_COLUMNS
from hefspark.model.aspect_model import AspectModel
from hefspark.model.frames import share
from hefspark.spark.batches import add_columns
from hefspark.store.worker_writer import WorkerWriter


def score_posts(
    posts: DataFrame,
    model: AspectModel,
    *,
    tokenized: bool = False,
    hidden: Sequence[str] = (),
    writer: WorkerWriter | None = None,
) -> DataFrame:
    """`posts` and the scores of its `text`. `tokenized`: use up its own `lang` and `terms`."""
    shared = share(posts, model)

    def score(batch: pa.RecordBatch) -> list[pa.Array]:
        here = shared()
        if tokenized:
            prediction = here.predict_tokenized(batch["text"], batch["lang"], batch["terms"])
        else:
            prediction = here.predict(batch["text"])
        return [column.combine_chunks() for column in here.score_table(prediction).columns]

    dropped = [*hidden, *(TOKEN_COLUMNS if tokenized else ())]
    return add_columns(posts, from_arrow_schema(model.score_schema).fields, score, dropped, writer)
