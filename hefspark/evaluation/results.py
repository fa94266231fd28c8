"""From predictions to the tables that docs/evaluate.md describes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from hefspark.aspects.associations import normalized
from hefspark.aspects.labels import Labels
from hefspark.evaluation.annotators import agreement_rows, annotator_rows, training_set_rows
from hefspark.evaluation.baselines import BASELINES
from hefspark.evaluation.measures import (
    deviation,
    euclidean_distance,
    js_divergence,
    paired_t_test,
    ratio,
)
from hefspark.model.aspect_model import is_about, smooth

Row = dict[str, Any]

_TEXT_COLUMNS = ("training_set", "rival_training_set")


class Evaluation(NamedTuple):
    details: dict[str, Any]  # what the manifest holds
    tables: dict[str, pa.Table]


class Predicted(NamedTuple):
    """Both distributions are (posts, aspects), with a stand-in where a post was not scored."""

    distributions: np.ndarray
    shares: np.ndarray  # without equation 9's constant
    scored: np.ndarray  # (posts,)

    @classmethod
    def filled(cls, shares: np.ndarray, stand_in: np.ndarray, smoothing: float) -> Predicted:
        scored = ~np.isnan(shares).any(axis=1)
        whole = normalized(np.where(scored[:, None], shares, stand_in).astype(float))
        return cls(smooth(whole, smoothing), whole, scored)


@dataclass(frozen=True)
class Result:
    """One method's predictions for all the labelled posts."""

    method: str
    training_set: str | None
    predicted: Predicted
    errors: dict[str, np.ndarray]  # (posts,) for each measure

    @classmethod
    def measure(
        cls, method: str, training_set: str | None, predicted: Predicted, targets: np.ndarray
    ) -> Result:
        pair = (predicted.distributions, targets)
        errors = {"jsd": js_divergence(*pair), "distance": euclidean_distance(*pair)}
        return cls(method, training_set, predicted, errors)

    @property
    def key(self) -> Row:
        return {"method": self.method, "training_set": self.training_set}

    def mean_errors(self) -> Row:
        return {
            column: value
            for name, errors in self.errors.items()
            for column, value in ((name, errors.mean()), (f"{name}_sd", deviation(errors)))
        }


def summarize(labels: Labels, results: Sequence[Result], folds: np.ndarray | None) -> Evaluation:
    """The tables and details that every kind of evaluation has."""
    truth, agreement = normalized(labels.votes()), agreement_rows(labels)
    label_counts = np.count_nonzero(truth, axis=1)
    by_aspect = [_aspect_rows(result, truth, labels.aspects) for result in results]
    rows: dict[str, list[Row]] = {
        "metrics": [
            _metrics(result, truth, folds, aspects)
            for result, aspects in zip(results, by_aspect, strict=True)
        ],
        "significance": list(_significance(results)),
        "aspects": [row for aspects in by_aspect for row in aspects],
        "by_label_count": [row for r in results for row in _by_label_count(r, label_counts)],
        "training_sets": training_set_rows(labels),
        "annotators": annotator_rows(labels),
        "agreement": agreement,
    }
    kappas = [row["kappa"] for row in agreement if not np.isnan(row["kappa"])]
    details = {
        "labels": {
            "file": labels.source,
            "posts": len(labels),
            "missing": 0,
            "annotators": len(rows["annotators"]),
            "kappa": float(np.mean(kappas)) if kappas else None,
        },
        "aspects": list(labels.aspects),
        "folds": None if folds is None else len(set(folds)),
        "encoder": None,
    }
    tables = {**as_tables(rows), "predictions": _predictions(labels, results, folds)}
    return Evaluation(details, tables)


def as_tables(rows_by_name: dict[str, list[Row]]) -> dict[str, pa.Table]:
    """NaN becomes null, and a table with no rows is left out."""

    def column(name: str, rows: list[Row]) -> pa.Array:
        values = [row[name] for row in rows]
        if name in _TEXT_COLUMNS:
            return pa.array(values, pa.string())
        return pa.array(np.array(values), from_pandas=True)

    return {
        table: pa.table({name: column(name, rows) for name in rows[0]})
        for table, rows in rows_by_name.items()
        if rows
    }


def _metrics(
    result: Result, truth: np.ndarray, folds: np.ndarray | None, aspects: list[Row]
) -> Row:
    jsd, (_, shares, scored) = result.errors["jsd"], result.predicted
    fold_means = [] if folds is None else [jsd[folds == fold].mean() for fold in np.unique(folds)]
    top, true_top = (np.isclose(rows, rows.max(axis=1, keepdims=True)) for rows in (shares, truth))
    return {
        **result.key,
        "baseline": result.method in BASELINES,
        "posts": len(scored),
        "unscored": np.count_nonzero(~scored),
        **result.mean_errors(),
        "jsd_fold_sd": deviation(np.array(fold_means)),
        # A method that ties several aspects gets the credit of picking one at random.
        "accuracy": (normalized(top) * true_top).sum(axis=1).mean(),
        "macro_f1": np.mean([row["f1"] for row in aspects if row["posts"]]),
    }


def _aspect_rows(result: Result, truth: np.ndarray, aspects: Iterable[str]) -> list[Row]:
    actual, claimed = is_about(truth), is_about(result.predicted.shares)
    posts, predicted, hits = (mask.sum(axis=0) for mask in (actual, claimed, actual & claimed))
    columns = {
        "posts": posts,
        "predicted_posts": predicted,
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, posts),
        "f1": ratio(2 * hits, posts + predicted),
        "share": truth.mean(axis=0),
        "predicted_share": result.predicted.shares.mean(axis=0),
    }
    return [
        {**result.key, "aspect": aspect, **{name: values[at] for name, values in columns.items()}}
        for at, aspect in enumerate(aspects)
    ]


def _significance(results: Sequence[Result]) -> Iterator[Row]:
    tested = (result for result in results if result.method not in BASELINES)
    for result, rival in ((a, b) for a in tested for b in results if a is not b):
        for measure, errors in result.errors.items():
            t_value, p_value = paired_t_test(errors, rival.errors[measure])
            yield {
                **result.key,
                "rival": rival.method,
                "rival_training_set": rival.training_set,
                "measure": measure,
                "difference": (errors - rival.errors[measure]).mean(),
                "t_value": t_value,
                "p_value": p_value,
            }


def _by_label_count(result: Result, label_counts: np.ndarray) -> Iterator[Row]:
    for count, posts in zip(*np.unique(label_counts, return_counts=True), strict=True):
        means = {name: e[label_counts == count].mean() for name, e in result.errors.items()}
        yield {**result.key, "labels": count, "posts": posts, **means}


def _predictions(labels: Labels, results: Sequence[Result], folds: np.ndarray | None) -> pa.Table:
    def lists(rows: np.ndarray) -> pa.Array:
        starts = np.arange(len(rows) + 1) * rows.shape[1]
        return pa.ListArray.from_arrays(starts, rows.ravel().astype(np.float32))

    size, targets = len(labels), lists(labels.targets())
    posts = {
        "id": pa.array([post.id for post in labels.posts], pa.string()),
        "text": pa.array([text or None for text in labels.texts], pa.string()),
        "fold": pa.array([None] * size if folds is None else folds.tolist(), pa.string()),
    }
    return pa.concat_tables(
        pa.table(
            {
                **posts,
                **{k: pa.repeat(pa.scalar(v, pa.string()), size) for k, v in result.key.items()},
                "scored": result.predicted.scored,
                **result.errors,
                "predicted": lists(result.predicted.distributions),
                "target": targets,
            }
        )
        for result in results
    )
