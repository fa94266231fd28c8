"""Evaluating what is already trained: a stored model, or a table that one has scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.evaluation.folds import text_numbers
from hefspark.evaluation.results import Evaluation, Predicted, Result, summarize
from hefspark.model.aspect_model import AspectModel, column_name
from hefspark.spark.batches import column
from hefspark.spark.executors import Spread, batched, in_process
from hefspark.text.normal_form import as_text_array

_TEXTS_A_TASK, _ENCODED_TEXTS_A_TASK = 20_000, 512


def with_aspects(labels: Labels, aspects: Sequence[str]) -> Labels:
    """The labels over the aspects of a model, which must have all that they use."""
    for post, choices in zip(labels.posts, labels.choices, strict=True):
        if unknown := [choice.aspect for choice in choices if choice.aspect not in aspects]:
            raise LabelError(
                f"{labels.source}, row {post.row}: the model has no aspect {unknown[0]!r}. "
                f"Use one of {', '.join(aspects)}."
            )
    return replace(labels, aspects=tuple(aspects))


def evaluate_model(model: AspectModel, labels: Labels, spread: Spread = in_process) -> Evaluation:
    labels = with_aspects(labels, model.aspects)
    batches = batched(labels.texts, _ENCODED_TEXTS_A_TASK if model.encoder else _TEXTS_A_TASK)
    shares = np.vstack(spread("Scoring the labelled posts", _predict, model, batches))
    return _evaluate("model", labels, shares, model.smoothing)


def evaluate_scores(scores: DataFrame, labels: Labels, smoothing: float) -> Evaluation:
    """`labels` has the aspects of the table, and an id for every post."""
    found = _labelled_rows(scores, labels)
    matched = labels.subset(at for at, post in enumerate(labels.posts) if post.id in found.index)
    if not matched:
        raise LabelError(
            f"No id of {labels.source}, such as {labels.posts[0].id}, is in the scored table. "
            "Score the labelled posts, or evaluate the model."
        )
    found = found.loc[[post.id for post in matched.posts]]
    texts = found["text"].tolist()
    _check_same_posts(matched, texts, found["versions"].to_numpy())
    posts = [p._replace(text=p.text or text) for p, text in zip(matched.posts, texts, strict=True)]
    smoothed = found.drop(columns=["text", "versions"]).to_numpy(float)
    shares = np.maximum(smoothed - smoothing / len(labels.aspects), 0)
    evaluation = _evaluate("scores", replace(matched, posts=posts), shares, smoothing)
    evaluation.details["labels"]["missing"] = len(labels) - len(matched)
    return evaluation


def _predict(model: AspectModel, texts: Sequence[str]) -> np.ndarray:
    return model.predict(as_text_array(texts)).shares


def _evaluate(method: str, labels: Labels, shares: np.ndarray, smoothing: float) -> Evaluation:
    if np.isnan(shares).all():
        raise LabelError(
            f"The model can score none of the {len(labels):,} posts of {labels.source}. "
            "Check that they are in a language that it was fitted for."
        )
    predicted = Predicted.filled(shares, np.nanmean(shares, axis=0), smoothing)
    return summarize(labels, [Result.measure(method, None, predicted, labels.targets())], None)


def _labelled_rows(scores: DataFrame, labels: Labels) -> pd.DataFrame:
    """By id: the number of differing rows, then `text` and the probabilities of one of them."""
    ids = scores.sparkSession.createDataFrame([(post.id,) for post in labels.posts], "id string")
    text = F.coalesce("text", F.lit("")) if "text" in scores.columns else F.lit("")
    names = [column_name(aspect) for aspect in labels.aspects]
    rows = (
        scores.join(F.broadcast(ids), "id", "left_semi")
        .select("id", F.struct(text.alias("text"), *map(column, names)).alias("post"))
        .groupBy("id")
        .agg(F.count_distinct("post").alias("versions"), F.first("post").alias("post"))
        .select("id", "versions", "post.*")
    )
    return pd.DataFrame(rows.collect(), columns=rows.columns).set_index("id")


def _check_same_posts(labels: Labels, texts: list[str], versions: np.ndarray) -> None:
    remedy = "Evaluate the model on the file's own text."
    if versions.max() > 1:
        post = labels.posts[int(versions.argmax())]
        raise LabelError(
            f"{labels.source}, row {post.row}: {versions.max()} different scored posts have the "
            f"id {post.id}. {remedy}"
        )
    both = np.array([bool(own and text) for own, text in zip(labels.texts, texts, strict=True)])
    own_numbers, scored_numbers = np.split(text_numbers([*labels.texts, *texts]), 2)
    differing = np.flatnonzero(both & (own_numbers != scored_numbers))
    # Some texts get edited in a spreadsheet. When most differ, the ids are another file's.
    if 2 * len(differing) > both.sum():
        post = labels.posts[differing[0]]
        raise LabelError(
            f"{labels.source}, row {post.row}: the scored post with the id {post.id} has another "
            f"text, as {len(differing):,} in all do. {remedy}"
        )
