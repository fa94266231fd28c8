"""From each method's predictions to the tables of an evaluation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import precision_recall_fscore_support

from hefspark.aspects.associations import normalized
from hefspark.aspects.labels import Labels
from hefspark.evaluation.annotators import agreement_table, annotator_table, training_set_table
from hefspark.evaluation.baselines import BASELINES
from hefspark.evaluation.embeddings import EncoderSpeed
from hefspark.evaluation.measures import js_divergence, paired_t_test
from hefspark.model.columns import is_about, smooth

_TEXT_COLUMNS = ("id", "text", "fold", "training_set", "rival_training_set")


@dataclass(frozen=True)
class Evaluation:
    """`labels` are those that were evaluated."""

    labels: Labels
    tables: dict[str, pa.Table]
    folds: int | None = None
    encoder: EncoderSpeed | None = None
    missing: int = 0  # further posts, which a scored table lacks
    trained_on: int = 0  # posts that a stored model learned from
    is_held_out: bool = True  # whether those were left out


class Predicted(NamedTuple):
    shares: np.ndarray  # (posts, aspects), with a stand-in where a post was not scored
    scored: np.ndarray  # (posts,)

    @classmethod
    def filled(cls, shares: np.ndarray, stand_in: np.ndarray) -> Predicted:
        scored = ~np.isnan(shares).any(axis=1)
        return cls(normalized(np.where(scored[:, None], shares, stand_in).astype(float)), scored)


@dataclass(frozen=True)
class Tested:
    """One method's predictions for all the labelled posts, and their errors."""

    method: str
    training_set: str | None
    predicted: Predicted
    smoothed: np.ndarray  # (posts, aspects), with equation 9's constant, as the targets have it
    errors: pd.DataFrame  # `jsd` and `distance` (equations 11 and 12) of each post

    @classmethod
    def against(
        cls, labels: Labels, method: str, training_set: str | None, predicted: Predicted
    ) -> Tested:
        """Measure the errors. Every method gets the same constant: that of the labels."""
        smoothed, targets = smooth(predicted.shares, labels.smoothing()), labels.targets()
        distance = np.linalg.norm(smoothed - targets, axis=1)
        errors = pd.DataFrame({"jsd": js_divergence(smoothed, targets), "distance": distance})
        return cls(method, training_set, predicted, smoothed, errors)

    @property
    def key(self) -> dict[str, str | None]:
        return {"method": self.method, "training_set": self.training_set}

    def mean_errors(self) -> dict[str, float]:
        return {**self.errors.mean(), **self.errors.std().add_suffix("_sd")}


def evaluation_of(
    labels: Labels,
    methods: Sequence[Tested],
    folds: np.ndarray | None = None,
    more: Mapping[str, pd.DataFrame] | None = None,
) -> Evaluation:
    """Make the tables that every evaluation has, and add `more`. An empty one is left out."""
    truth = normalized(labels.votes())
    by_aspect = [_aspect_table(tested, truth, labels.aspects) for tested in methods]
    tables = {
        "metrics": pd.DataFrame(
            _metrics(tested, truth, folds, aspects["f1"].mean())
            for tested, aspects in zip(methods, by_aspect, strict=True)
        ),
        "predictions": pd.concat(_predictions(labels, tested, folds) for tested in methods),
        "significance": _significance(methods),
        "aspects": pd.concat(by_aspect),
        "by_label_count": pd.concat(_by_label_count(tested, truth) for tested in methods),
        "training_sets": training_set_table(labels),
        "annotators": annotator_table(labels),
        "agreement": agreement_table(labels),
        **(more or {}),
    }
    as_arrow = {name: _as_arrow(table) for name, table in tables.items() if len(table)}
    return Evaluation(labels, as_arrow, None if folds is None else len(set(folds)))


def has_one_aspect_each(truth: np.ndarray) -> bool:
    return bool((np.count_nonzero(truth, axis=1) == 1).all())


def _as_arrow(table: pd.DataFrame) -> pa.Table:
    """NaN becomes null, and a column of names is text even if all of it is null."""
    kinds = dict.fromkeys(_TEXT_COLUMNS, pa.string())
    return pa.table({name: pa.array(values, kinds.get(name)) for name, values in table.items()})


def _metrics(
    tested: Tested, truth: np.ndarray, folds: np.ndarray | None, macro_f1: float
) -> dict[str, object]:
    shares, scored = tested.predicted
    top, true_top = (np.isclose(rows, rows.max(axis=1, keepdims=True)) for rows in (shares, truth))
    return {
        **tested.key,
        "baseline": tested.method in BASELINES,
        "posts": len(scored),
        "unscored": np.count_nonzero(~scored),
        **tested.mean_errors(),
        "jsd_fold_sd": np.nan
        if folds is None
        else tested.errors["jsd"].groupby(folds).mean().std(),
        # A method that ties several aspects gets the credit of picking one at random.
        "accuracy": (normalized(top) * true_top).sum(axis=1).mean(),
        "macro_f1": macro_f1,
    }


def _aspect_table(tested: Tested, truth: np.ndarray, aspects: Sequence[str]) -> pd.DataFrame:
    """Where each post has one aspect, a method gives one too: its top one."""
    shares = tested.predicted.shares
    top = shares.argmax(axis=1)[:, None] == np.arange(len(aspects))
    claimed = top if has_one_aspect_each(truth) else is_about(shares)
    precision, recall, f1, posts = precision_recall_fscore_support(
        is_about(truth), claimed, zero_division=np.nan
    )
    return pd.DataFrame(
        {
            **tested.key,
            "aspect": aspects,
            "posts": posts.astype(int),
            "predicted_posts": claimed.sum(axis=0),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "share": truth.mean(axis=0),
            "predicted_share": shares.mean(axis=0),
        }
    )


def _significance(methods: Sequence[Tested]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **tested.key,
            "rival": rival.method,
            "rival_training_set": rival.training_set,
            "measure": measure,
            **paired_t_test(errors, rival.errors[measure])._asdict(),
        }
        for tested in methods
        for rival in methods
        if rival is not tested and tested.method not in BASELINES
        for measure, errors in tested.errors.items()
    )


def _by_label_count(tested: Tested, truth: np.ndarray) -> pd.DataFrame:
    groups = tested.errors.groupby(np.count_nonzero(truth, axis=1))
    sizes = groups.size()
    return pd.DataFrame({**tested.key, "labels": sizes.index, "posts": sizes, **groups.mean()})


def _predictions(labels: Labels, tested: Tested, folds: np.ndarray | None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": [post.id for post in labels.posts],
            "text": [text or None for text in labels.texts],
            "fold": folds,
            **tested.key,
            "scored": tested.predicted.scored,
            **tested.errors,
            "predicted": list(tested.smoothed.astype(np.float32)),
            "target": list(labels.targets().astype(np.float32)),
        }
    )
