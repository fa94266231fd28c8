"""Each stage as a function over DataFrames, in the caller's own Spark session."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.aspects.labels import Labels
from hefspark.corpus.readers import conform
from hefspark.corpus.term_columns import tokenizer_from, with_terms
from hefspark.errors import LabelError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.frames import require_classic_spark
from hefspark.pipeline import fit as fitting
from hefspark.pipeline.prepare import corpus_counts
from hefspark.pipeline.topics import require_trainable, write_topics
from hefspark.settings import Settings
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import fingerprint
from hefspark.store.output import Output, Workspace
from hefspark.topics.model import TopicModel

_WHERE = "the DataFrame"
_TOKENIZER = "hefspark.tokenizer"  # in the metadata of `terms`


def prepare(posts: DataFrame, settings: Settings | None = None) -> DataFrame:
    """The post schema with `lang` and `terms`, for each row but a private Mastodon status."""
    settings = settings or Settings()
    require_classic_spark(posts)
    tokenizer = tokenizer_from(settings)
    tokenized = with_terms(conform(posts, settings), tokenizer)
    return tokenized.withMetadata("terms", {_TOKENIZER: fingerprint(tokenizer.to_json())})


def train_topics(
    posts: DataFrame, settings: Settings | None = None, *, out: Place | None = None
) -> TopicModel:
    """Topics of any posts; those from `prepare` are not tokenized again.

    `out` keeps them for the commands. On a cluster it is needed, to hold the checkpoints.
    """
    chosen = settings or Settings()
    require_classic_spark(posts)
    tokenizer = tokenizer_from(chosen)
    made_by = posts.schema["terms"].metadata.get(_TOKENIZER) if "terms" in posts.columns else None
    prepared = posts if made_by == fingerprint(tokenizer.to_json()) else prepare(posts, chosen)
    # A plan of our own, so that releasing it leaves the caller's cache alone.
    cached = prepared.withColumn("_cached", F.lit(uuid.uuid4().hex)).persist(StorageLevel.DISK_ONLY)

    def write(workspace: Workspace) -> dict[str, Any]:
        counts = cached.agg(*corpus_counts()).collect()[0].asDict()
        require_trainable(counts, _WHERE)
        details = write_topics(cached, counts, tokenizer, _WHERE, workspace, chosen)
        return {"corpus_id": None, **details}

    try:
        with _folder(out) as folder:
            # Nothing tells whether two DataFrames hold the same rows, so no result is reused.
            Output(folder, "topics").produce(write, chosen, uuid.uuid4())
            return TopicModel.load(folder)
    finally:
        cached.unpersist()


def fit(
    topics: TopicModel | Place,
    labels: DataFrame | pd.DataFrame | Place | None = None,
    settings: Settings | None = None,
    *,
    out: Place | None = None,
) -> AspectModel:
    """`labels` has the columns of a label file; None takes the starter set. `out` keeps it."""
    settings = settings or Settings()
    read = _read_labels(labels, settings)
    with _folder(None) as stored, _folder(out) as folder:
        if isinstance(topics, TopicModel):
            details = {"id": topics.id}
            save = topics.save
            Output(stored, "topics").produce(lambda w: save(w.staging) | details, settings, None)
        fitting.fit(stored if isinstance(topics, TopicModel) else topics, read, folder, settings)
        return AspectModel.load(folder)


def score(
    model: AspectModel, posts: DataFrame, text_column: str = "text", prefix: str = ""
) -> DataFrame:
    """`posts` as it is, then the scores of its text, with `prefix` before their names."""
    return model.transform(posts, text_column, prefix)


@contextmanager
def _folder(out: Place | None) -> Iterator[Location]:
    with tempfile.TemporaryDirectory(prefix="hefspark-") as temporary:
        yield locate(temporary if out is None else out)


def _read_labels(
    labels: DataFrame | pd.DataFrame | Place | None, settings: Settings
) -> Labels | None:
    """A DataFrame is read as a file would be, with the same layouts and checks."""
    if labels is None or isinstance(labels, str | os.PathLike | Location):
        return fitting.load_labels(labels, settings)
    table: Any = labels
    if isinstance(labels, DataFrame):
        table = pd.DataFrame(labels.collect(), columns=labels.columns, dtype=object)
    as_written = settings.input.model_copy(update={"encoding": "utf-8"})
    with _folder(None) as folder:
        file = folder / "labels.csv"
        file.write_bytes(table.to_csv(index=False, lineterminator="\r\n").encode())
        try:
            return fitting.load_labels(file, settings.model_copy(update={"input": as_written}))
        except LabelError as error:
            raise LabelError(str(error).replace(str(file), "The labels' DataFrame")) from None
