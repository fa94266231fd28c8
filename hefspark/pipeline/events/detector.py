"""Event or not: gradient-boosted trees, fitted when needed from a table of labelled snapshots.

The table is the stored form of a detector, so it holds no pickle and suits any scikit-learn.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import resources

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, precision_recall_fscore_support, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from threadpoolctl import threadpool_limits

from hefspark.pipeline.events.features import BASIC, FEATURES

FEATURE_SETS = {"aboutness": list(FEATURES), "basic": list(BASIC)}
LEAST_OF_EACH_LABEL = 10
_FOLDS = 5


def shipped_snapshots() -> pd.DataFrame:
    """Model-labelled snapshots: `corpus`, `entity`, `period`, `label` and the features."""
    with (resources.files("hefspark.pipeline.events") / "data" / "snapshots.csv").open(
        "rb"
    ) as file:
        return pd.read_csv(file, keep_default_na=False, na_values=[""])


@dataclass(frozen=True)
class Detector:
    columns: list[str]
    trees: HistGradientBoostingClassifier

    @classmethod
    def fit(cls, labelled: pd.DataFrame, features: list[str], seed: int = 0) -> Detector:
        columns = [name for name in features if labelled[name].notna().any()]
        trees = HistGradientBoostingClassifier(
            learning_rate=0.05,
            max_iter=200,
            max_depth=3,
            min_samples_leaf=max(2, min(15, len(labelled) // 10)),
            max_features=0.3,
            l2_regularization=5.0,
            monotonic_cst=[FEATURES[name] for name in columns],
            early_stopping=False,
            random_state=seed,
        )
        with threadpool_limits(1):
            trees.fit(labelled[columns].to_numpy(float), labelled["label"].to_numpy(int))
        return cls(columns, trees)

    def probabilities(self, snapshots: pd.DataFrame) -> np.ndarray:
        if "news_buzz" not in self.columns:
            # Trees that never saw news take a rise there as they would one among the posts.
            buzzes = [name for name in ("buzz", "buzz_share") if name in self.columns]
            news = snapshots["news_buzz"].astype(float).where(lambda buzz: buzz > 0)
            snapshots = snapshots.assign(**{b: np.fmax(snapshots[b], news) for b in buzzes})
        with threadpool_limits(1):
            return self.trees.predict_proba(snapshots[self.columns].to_numpy(float))[:, 1]


def out_of_fold(labelled: pd.DataFrame, features: list[str], seed: int = 0) -> np.ndarray:
    """Probabilities from trees that saw no snapshot of the same day, which may share posts."""
    days = labelled["period"].astype(str)
    groups = days if days.nunique() >= 2 * _FOLDS else np.arange(len(labelled))
    folds = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=seed)
    predicted = np.zeros(len(labelled))
    for train, test in folds.split(labelled, labelled["label"], groups):
        detector = Detector.fit(labelled.iloc[train], features, seed)
        predicted[test] = detector.probabilities(labelled.iloc[test])
    return predicted


def measures(labels: pd.Series, probabilities: np.ndarray, threshold: float) -> dict[str, float]:
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, probabilities >= threshold, average="binary", zero_division=0
    )
    return {
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
        "average_precision": float(average_precision_score(labels, probabilities)),
        "roc_area": float(roc_auc_score(labels, probabilities)),
    }
