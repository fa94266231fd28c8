"""Ridge, the Gaussian process and boosted trees, cross-validated. No Spark.

Whatever a method learns or tunes, it does so on the training folds alone.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from hefspark.pipeline.impact.features import ALL
from hefspark.pipeline.impact.gaussian_process import SparseGP
from hefspark.spark.executors import Spread

METHODS = ("ridge", "gp", "trees", "gp+trees")
CHOSEN = "gp+trees"
"""The method of `predicted`. It is fixed, as picking the best score would flatter it."""

_MOST_DEVIATIONS = 6
_TEXT_WEIGHTS = (0.03, 0.1, 0.3, 1.0)
_START, _TEXT_START = 0.1, 0.015
_LUCKY_Z = 2.33  # chance gives a higher r√n one time in a hundred


@dataclass(frozen=True)
class Sample:
    """The authors that the driver holds."""

    x: np.ndarray  # (authors, features), rescaled; NaN is unknown
    impact: np.ndarray  # (authors,)
    fold: np.ndarray  # (authors,)
    is_text: np.ndarray  # (features,) words, clusters and aspects: many, and each weak
    seed: int


class Regressors:
    """Every method, fitted to the same authors and features."""

    def __init__(self, x: np.ndarray, impact: np.ndarray, is_text: np.ndarray, seed: int) -> None:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        self.scaler = make_pipeline(imputer, StandardScaler()).fit(x)
        self.centre, self.spread = impact.mean(), impact.std() or 1.0
        x, y = self._standard(x), (impact - self.centre) / self.spread

        weights = [np.where(is_text, w, 1) for w in _TEXT_WEIGHTS[: None if is_text.any() else 1]]
        ridges = [(RidgeCV(np.logspace(-1, 4, 11)).fit(x * w, y), w) for w in weights]
        self.ridge, self.weights = max(ridges, key=lambda fitted: fitted[0].best_score_)
        self.gp = SparseGP(np.where(is_text, _TEXT_START, _START), seed).fit(x, y)
        self.trees = HistGradientBoostingRegressor(
            learning_rate=0.05,
            max_iter=500,
            max_leaf_nodes=15,
            min_samples_leaf=int(np.clip(len(y) // 40, 3, 20)),
            max_features=0.3,
            max_bins=63,
            early_stopping=True,
            n_iter_no_change=25,
            random_state=seed,
        ).fit(x, y)

    def predict(self, x: np.ndarray) -> np.ndarray:
        """(authors, METHODS)."""
        x = self._standard(x)
        ridge, gp = self.ridge.predict(x * self.weights), self.gp.predict(x)
        trees = self.trees.predict(x)
        return self.centre + self.spread * np.column_stack([ridge, gp, trees, (gp + trees) / 2])

    def _standard(self, x: np.ndarray) -> np.ndarray:
        standard = self.scaler.transform(x).astype(float)
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


class Validation(NamedTuple):
    metrics: pd.DataFrame
    predicted: np.ndarray  # (authors,) out of fold, by the CHOSEN method on all features
    models: list[Regressors]  # on all features; the one at a fold's number never saw that fold
    r: float
    rmse: float
    has_skill: bool  # whether `predicted` beats both chance and guessing the mean

    @property
    def relevance(self) -> np.ndarray:
        """(features,) the Gaussian process's typical slope along each; NaN without skill."""
        slopes = np.mean([model.gp.relevance for model in self.models], axis=0)
        return slopes if self.has_skill else np.full_like(slopes, np.nan)


def cross_validate(
    sample: Sample, sets: dict[str, np.ndarray], folds: int, spread: Spread
) -> Validation:
    """Predict each fold from the others, by every method and from every set of features."""
    # The largest sets go first, so that no core is left with one at the end.
    names = sorted(sets, key=lambda name: -len(sets[name]))
    tasks = [(name, sets[name], fold) for name in names for fold in range(folds)]
    results = spread("Cross-validating", _fit_fold, sample, tasks)
    predicted = {name: np.empty((len(sample.impact), len(METHODS))) for name in sets}
    for (name, _, fold), (held_out, _) in zip(tasks, results, strict=True):
        predicted[name][sample.fold == fold] = held_out
    rows = [
        {"features": name, "method": method, "feature_count": len(sets[name])}
        | dict(zip(("r", "rmse"), _errors(values, sample.impact), strict=True))
        for name in sets
        for method, values in zip(METHODS, predicted[name].T, strict=True)
    ]
    models = [model for _, model in results if model]
    chosen = predicted[ALL][:, METHODS.index(CHOSEN)]
    r, rmse = _errors(chosen, sample.impact)
    has_skill = r * len(chosen) ** 0.5 > _LUCKY_Z and rmse < float(sample.impact.std())
    return Validation(pd.DataFrame(rows), chosen, models, r, rmse, has_skill)


def predict_out_of_fold(models: list[Regressors], x: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """(authors,) by the CHOSEN method; NaN for an author in no fold."""
    predicted = np.full(len(x), np.nan)
    for number, model in enumerate(models):
        if (held_out := fold == number).any():
            predicted[held_out] = model.predict(x[held_out])[:, METHODS.index(CHOSEN)]
    return predicted


def _fit_fold(
    sample: Sample, task: tuple[str, np.ndarray, int]
) -> tuple[np.ndarray, Regressors | None]:
    name, columns, fold = task
    x, held_out = sample.x[:, columns], sample.fold == fold
    with threadpool_limits(1):  # Spark runs a task on every core
        model = Regressors(
            x[~held_out], sample.impact[~held_out], sample.is_text[columns], sample.seed % 2**32
        )
        predicted = model.predict(x[held_out]) if held_out.any() else np.empty((0, len(METHODS)))
    return predicted, model if name == ALL else None


def _errors(predicted: np.ndarray, impact: np.ndarray) -> tuple[float, float]:
    """r and RMSE."""
    r = np.corrcoef(predicted, impact)[0, 1] if np.ptp(predicted) and np.ptp(impact) else 0
    return float(r), float(np.sqrt(np.mean((predicted - impact) ** 2)))
