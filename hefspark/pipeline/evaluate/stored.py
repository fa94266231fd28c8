"""Evaluating what is already trained: a stored model, or a table that one has scored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.evaluation.results import Evaluation, Predicted, Tested, evaluation_of
from hefspark.evaluation.training_posts import training_hashes
from hefspark.model.aspect_model import AspectModel
from hefspark.model.columns import column_name
from hefspark.scores.questions import Question
from hefspark.scores.table import Scores
from hefspark.settings import Settings
from hefspark.spark.executors import batched, on_spark
from hefspark.store.locations import Location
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


def evaluate_scores(folder: Location, labels: Labels, settings: Settings) -> Evaluation:
    """Join the labels to the scores in `folder`. They have its aspects, and an id for each post."""
    found = _labelled_rows(Scores.open(folder, settings), labels)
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
    shares = found[[*map(column_name, labels.aspects)]].to_numpy(float)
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


def _labelled_rows(scores: Scores, labels: Labels) -> pd.DataFrame:
    """By id: `text` and the shares of a scored post, and how many differing rows have that id."""
    names = ["id", *{"text"}.intersection(scores.columns), *map(column_name, labels.aspects)]
    ids = pa.array([post.id for post in labels.posts], pa.string())

    def merged(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat([part for part in parts if len(part)] or [pd.DataFrame(columns=names)])

    def with_those_ids(batch: pa.RecordBatch) -> pd.DataFrame:
        return batch.select(names).filter(pc.is_in(batch["id"], ids)).to_pandas()

    rows = scores.ask(Question(names, with_those_ids, merged)).drop_duplicates()
    rows = rows.assign(text=rows.get("text", "")).fillna({"text": ""}).set_index("id")
    return rows[~rows.index.duplicated()].assign(versions=rows.index.value_counts())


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
