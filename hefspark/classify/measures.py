"""Precision, recall, F1 and confusion. Both arguments are (posts, labels) of bool."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support


@dataclass(frozen=True)
class Measures:
    """Accuracy needs all of a post's labels right. Macro means are over the labels that occur."""

    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    micro_f1: float


def overall(actual: np.ndarray, predicted: np.ndarray) -> Measures:
    micro_f1 = f1_score(actual, predicted, average="micro", zero_division=0)
    return Measures(accuracy_score(actual, predicted), *macro_means(actual, predicted), micro_f1)


def macro_means(actual: np.ndarray, predicted: np.ndarray) -> tuple[float, float, float]:
    """The mean precision, recall and F1 of the labels that are given or predicted."""
    occurring = np.flatnonzero((actual | predicted).any(axis=0))
    return precision_recall_fscore_support(
        actual,
        predicted,
        labels=occurring if len(occurring) else None,
        average="macro",
        zero_division=0,
    )[:3]


def confusion(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Count (labels + 1, labels + 1), actual by predicted. The last of each stands for no label.

    Each label that was missed pairs with each that was wrongly given, or else with none.
    """
    missed, added = actual & ~predicted, predicted & ~actual
    missed, added = (np.c_[side, ~side.any(axis=1)].astype(int) for side in (missed, added))
    matrix = missed.T @ added
    blank = np.sum(~(actual | predicted).any(axis=1))
    np.fill_diagonal(matrix, np.append((actual & predicted).sum(axis=0), blank))
    return matrix
