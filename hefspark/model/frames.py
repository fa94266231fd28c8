"""Adding a model's scores to a user's pandas or Spark DataFrame. Only the latter loads Spark."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

import pandas as pd

from hefspark.errors import InputError
from hefspark.spark.connect import is_connect
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import open_tokenizer

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from hefspark.model.aspect_model import AspectModel

_LEFT_OUT = ("lang", "topic")  # users' frames often have columns of these names
_SCORES = "_hefspark_scores"
_POSTS_A_BATCH = 10_000


def score_pandas(
    model: AspectModel, posts: pd.DataFrame, text_column: str, prefix: str
) -> pd.DataFrame:
    """A copy of `posts` with the scores after its own columns."""
    _added_columns(model, list(map(str, posts.columns)), prefix)
    found = [at for at, name in enumerate(posts) if str(name).lower() == text_column.lower()]
    texts = posts.iloc[:, found[0]].astype(object) if len(found) == 1 else None
    if texts is None or (texts.notna().any() and not any(isinstance(t, str) for t in texts)):
        _refuse_text_column(text_column, list(map(str, posts.columns)))
    texts = texts.map(str).astype(object).where(texts.notna(), None)
    starts = range(0, max(1, len(texts)), _POSTS_A_BATCH)
    scores = pd.concat(_scores(model, texts.iloc[at : at + _POSTS_A_BATCH]) for at in starts)
    return posts.assign(**{prefix + name: scores[name].array for name in scores})


def score_spark(model: AspectModel, posts: DataFrame, text_column: str, prefix: str) -> DataFrame:
    """`posts`, streaming or not, with the scores after its own columns."""
    from pyspark.sql import functions as F
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StringType, StructType

    from hefspark.spark.batches import column

    if not hasattr(posts, "sparkSession"):
        raise TypeError("Give a Spark or pandas DataFrame. For plain texts, use predict_proba.")
    open_tokenizer(model.tokenizer)  # a missing dictionary fails now, not in the first action
    types = {field.name.lower(): field.dataType for field in posts.schema}
    if not isinstance(types.get(text_column.lower()), StringType):
        _refuse_text_column(text_column, posts.columns)
    added = _added_columns(model, posts.columns, prefix)
    schema = StructType([f for f in from_arrow_schema(model.score_schema) if f.name in added])
    shared = share(posts, model)

    # Only the text goes through Python, so columns of any type, and watermarks, stay as they are.
    def scores(texts: pd.Series) -> pd.DataFrame:
        return _scores(shared(), texts.astype(object).where(texts.notna(), None))

    scored = F.pandas_udf(scores, schema)(column(text_column))  # type: ignore[call-overload]
    unpacked = (F.col(_SCORES)[name].alias(prefix + name) for name in added)
    return posts.select("*", scored.alias(_SCORES)).select("*", *unpacked).drop(_SCORES)


def share(posts: DataFrame, model: AspectModel) -> Callable[[], AspectModel]:
    """A function that gives executors the model. It is broadcast, except over Spark Connect."""
    if is_connect(posts):
        return lambda: model
    broadcast = posts.sparkSession.sparkContext.broadcast(model)
    return lambda: broadcast.value


def _scores(model: AspectModel, texts: pd.Series) -> pd.DataFrame:
    table = model.score_table(model.predict(as_text_array(texts)))
    return table.drop_columns(list(_LEFT_OUT)).to_pandas()


def _added_columns(model: AspectModel, own: Sequence[str], prefix: str) -> list[str]:
    added = [name for name in model.score_schema.names if name not in _LEFT_OUT]
    lower = {name.lower() for name in own}
    if taken := [prefix + name for name in added if (prefix + name).lower() in lower]:
        raise InputError(
            f"The DataFrame already has a column {taken[0]!r}. Rename it, or give the scores a "
            "prefix."
        )
    return added


def _refuse_text_column(name: str, own: Sequence[str]) -> NoReturn:
    raise InputError(
        f"The DataFrame has no text column {name!r} among {', '.join(own)}. "
        "Name one that holds strings."
    )
