"""Event or not: gradient-boosted trees, fitted when needed from a table of labelled snapshots.

The table is the stored form of a detector, so it holds no pickle and suits any scikit-learn.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, precision_recall_fscore_support, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from threadpoolctl import threadpool_limits

from hefspark.errors import InputError, LabelError
from hefspark.pipeline.events.features import BASIC, FEATURES
from hefspark.pipeline.events.result import Accuracy
from hefspark.pipeline.events.stored import LABELLED
from hefspark.store.locations import Location
from hefspark.store.manifest import read_manifest
from hefspark.store.parquet import read_small_table

FEATURE_SETS = {"aboutness": list(FEATURES), "basic": list(BASIC)}
_LEAST_OF_EACH_LABEL = 10
_FOLDS = 5


def shipped_snapshots() -> pd.DataFrame:
    """Read the model-labelled snapshots: `corpus`, `label` and the features."""
    with (resources.files(__package__) / "data" / "snapshots.csv").open("rb") as file:
        return pd.read_csv(file, keep_default_na=False, na_values=[""])


def stored_snapshots(folder: Location) -> pd.DataFrame:
    """Read the labelled snapshots of a folder that `events --labels` wrote."""
    if LABELLED not in read_manifest(folder, "events")["contents"]:
        raise InputError(f"{folder} has no detector. Give a folder that `events --labels` wrote.")
    return read_small_table(folder / LABELLED).to_pandas()


def require_both_labels(labels: Sequence[int], subject: str) -> None:
    """Refuse labels that are too few to train on. `subject` opens the message."""
    events = sum(labels)
    if min(events, len(labels) - events) < _LEAST_OF_EACH_LABEL:
        raise LabelError(
            f"{subject} {events} events and {len(labels) - events} non-events; training needs "
            f"{_LEAST_OF_EACH_LABEL} of each. Label more rows of the table `snapshots`."
        )


@dataclass(frozen=True)
class Detector:
    columns: list[str]
    trees: HistGradientBoostingClassifier

    @classmethod
    def fit(cls, labelled: pd.DataFrame, features: list[str], seed: int = 0) -> Detector:
        """Fit trees to those features that the table has; an earlier version stored fewer."""
        columns = [name for name in features if name in labelled and labelled[name].notna().any()]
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
        """Give each snapshot's probability of being an event."""
        if snapshots.empty:
            return np.zeros(0)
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


def measures(labels: pd.Series, probabilities: np.ndarray, threshold: float) -> Accuracy:
    """Measure how well probabilities tell the labels."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, probabilities >= threshold, average="binary", zero_division=0
    )
    return Accuracy(
        precision=precision,
        recall=recall,
        f1=f1,
        average_precision=average_precision_score(labels, probabilities),
        roc_area=roc_auc_score(labels, probabilities),
    )
