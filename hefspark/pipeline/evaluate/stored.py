"""Evaluating what is already trained: a stored model, or a table that one has scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.evaluation.results import Evaluation, Predicted, Tested, evaluation_of
from hefspark.evaluation.training_posts import training_hashes
from hefspark.model.aspect_model import AspectModel
from hefspark.model.columns import column_name
from hefspark.pipeline.score import SCORES
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.executors import batched, on_spark
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest
from hefspark.text.same_post import post_hashes, post_numbers
from hefspark.text.tokenizer import open_tokenizer

_ENCODED_TEXTS_A_TASK = 512


def with_aspects(labels: Labels, aspects: Sequence[str]) -> Labels:
    """The labels over the aspects of a model, which must have all that they use."""
    for post, choices in zip(labels.posts, labels.choices, strict=True):
        if unknown := [choice.aspect for choice in choices if choice.aspect not in aspects]:
            raise LabelError(
                f"{labels.source}, row {post.row}: the model has no aspect {unknown[0]!r}. "
                f"Use one of {', '.join(aspects)}."
            )
    return replace(labels, aspects=tuple(aspects))


def evaluate_model(folder: Location, labels: Labels, settings: Settings) -> Evaluation:
    """Score the labelled posts with the model in `folder`. `labels` has its aspects."""
    model = AspectModel.load(folder)
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    if model.encoder:
        batches = batched(labels.texts, _ENCODED_TEXTS_A_TASK)
        work = ("Scoring the labelled posts", AspectModel.predict_proba, model, batches)
        return _evaluate("model", folder, labels, np.vstack(on_spark(settings, *work)))
    return _evaluate("model", folder, labels, model.predict_proba(labels.texts))


def evaluate_scores(
    folder: Location, manifest: Manifest, labels: Labels, settings: Settings
) -> Evaluation:
    """Join the labels to the scores in `folder`. They have its aspects, and an id for each post."""
    spark = get_spark(settings)
    with spark_step(spark, "Joining the labels to the scores"):
        found = _labelled_rows(spark.read.parquet((folder / SCORES).pattern), labels)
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
    stored = found.drop(columns=["text", "versions"]).to_numpy(float)
    # The shares of format 1 hold equation 9's constant.
    shares = np.maximum(stored - manifest.get("smoothing", 0) / len(labels.aspects), 0)
    evaluation = _evaluate("scores", folder, replace(matched, posts=posts), shares)
    return replace(evaluation, missing=len(labels) - len(matched))


def _evaluate(method: str, folder: Location, labels: Labels, shares: np.ndarray) -> Evaluation:
    """Posts that the model learned from are left out, unless there are no others."""
    seen, texts = training_hashes(folder) or set(), labels.texts
    is_seen = np.array([key in seen for key in post_hashes(texts)]) & [*map(bool, texts)]
    rows = np.flatnonzero(~is_seen | is_seen.all())
    labels, shares = labels.subset(rows), shares[rows]
    if np.isnan(shares).all():
        raise LabelError(
            f"The model can score none of the {len(labels):,} posts of {labels.source}. "
            "Check that they are in a language that it was fitted for."
        )
    predicted = Predicted.filled(shares, np.nanmean(shares, axis=0))
    evaluation = evaluation_of(labels, [Tested.against(labels, method, None, predicted)])
    return replace(evaluation, trained_on=int(is_seen.sum()), is_held_out=not is_seen.all())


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
    own_numbers, scored_numbers = np.split(post_numbers([*labels.texts, *texts]), 2)
    differing = np.flatnonzero(both & (own_numbers != scored_numbers))
    # Some texts get edited in a spreadsheet. When most differ, the ids are another file's.
    if 2 * len(differing) > both.sum():
        post = labels.posts[differing[0]]
        raise LabelError(
            f"{labels.source}, row {post.row}: the scored post with the id {post.id} has another "
            f"text, as {len(differing):,} in all do. {remedy}"
        )
