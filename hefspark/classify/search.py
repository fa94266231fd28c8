"""Grid search by cross-validation, and the last fit. Each task is independent of the others."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from hefspark.classify.calibration import Calibration, decide
from hefspark.classify.features import Counts, Tfidf
from hefspark.classify.learners import LEARNERS, Problem
from hefspark.classify.measures import macro_means
from hefspark.classify.scorers import Arrays, open_scorer
from hefspark.errors import LabelError
from hefspark.spark.executors import Spread


@dataclass(frozen=True)
class Training:
    """Training posts only: no task ever holds a test post."""

    counts: Counts
    targets: np.ndarray  # (posts, labels) of bool
    folds: np.ndarray  # (posts,)
    multi_label: bool
    seed: int

    def only(self, rows: np.ndarray) -> "Training":
        counts = {block: (matrix[rows], names) for block, (matrix, names) in self.counts.items()}
        return Training(counts, self.targets[rows], self.folds[rows], self.multi_label, self.seed)


class Candidate(NamedTuple):
    """One point of a grid, and how it did in validation."""

    method: str
    feature_set: str | None
    parameter: str
    value: float
    calibration: Calibration
    fold_f1: list[float]  # macro F1

    @property
    def f1(self) -> float:
        return float(np.mean(self.fold_f1))


def validated(
    scores: np.ndarray, targets: np.ndarray, folds: np.ndarray, multi_label: bool
) -> tuple[Calibration, list[float]]:
    """Calibrate the scores of posts that their model had not seen, and give each fold's F1."""
    calibration = Calibration.fit(scores, targets, multi_label)
    predicted = decide(calibration.probabilities(scores), multi_label)
    parts = (folds == fold for fold in np.unique(folds))
    return calibration, [macro_means(targets[part], predicted[part])[2] for part in parts]


def search(training: Training, methods: Sequence[str], spread: Spread) -> list[Candidate]:
    grids = [(method, name) for method in methods for name in LEARNERS[method].feature_sets]
    folds, targets = training.folds, training.targets
    # The slow methods come last in the list and go first here, so that no core ends up waiting.
    tasks = list(product(reversed(grids), np.unique(folds).tolist()))
    scores = dict(zip(tasks, spread("Searching", _held_out_scores, training, tasks), strict=True))
    order = np.argsort(folds, kind="stable")
    candidates = []
    for method, feature_set in grids:
        learner = LEARNERS[method]
        by_value = np.hstack([scores[(method, feature_set), fold] for fold in np.unique(folds)])
        for value, held in zip(learner.values, by_value, strict=True):
            if np.isfinite(held).all():
                found = validated(held, targets[order], folds[order], training.multi_label)
                candidates.append(Candidate(method, feature_set, learner.parameter, value, *found))
    if not candidates:
        raise LabelError("The training posts have no words. Check input.columns.text.")
    return candidates


def fit_chosen(training: Training, candidate: Candidate) -> tuple[Arrays, float]:
    """Fit a model to all the training posts, and give the seconds that it took."""
    started, rows = time.monotonic(), np.arange(len(training.targets))
    tfidf, features = Tfidf.fit(training.counts, str(candidate.feature_set), rows)
    problem = Problem(features, training.targets, training.multi_label, training.seed)
    (arrays,) = LEARNERS[candidate.method].fit(problem, [candidate.value])
    return arrays | tfidf.to_arrays(), time.monotonic() - started


def _held_out_scores(training: Training, task: tuple[tuple[str, str], int]) -> np.ndarray:
    """(values, the fold's posts, labels); NaN if the posts have no feature of this set."""
    (method, feature_set), fold = task
    learner, multi_label = LEARNERS[method], training.multi_label
    rows, held = (np.flatnonzero((training.folds == fold) == side) for side in (False, True))
    _, features = Tfidf.fit(training.counts, feature_set, rows)
    if not features.shape[1]:  # a third language has no `terms`
        return np.full((len(learner.values), *training.targets[held].shape), np.nan)
    problem = Problem(features[rows], training.targets[rows], multi_label, training.seed)
    models = learner.fit(problem, learner.values)
    return np.array([open_scorer(model, multi_label)(features[held]) for model in models], "f4")
