"""Precision, recall, F1 and confusion. Both arguments are (posts, labels) of bool."""

import numpy as np


def by_label(actual: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """A ratio with nothing to count is 0, as in scikit-learn."""
    right, posts, given = (actual & predicted).sum(0), actual.sum(0), predicted.sum(0)
    return {
        "precision": right / np.maximum(given, 1),
        "recall": right / np.maximum(posts, 1),
        "f1": 2 * right / np.maximum(posts + given, 1),
        "posts": posts,
        "predicted": given,
        "right": right,
    }


def overall(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Accuracy needs all of a post's labels right. Macro means are over the labels that occur."""
    each = by_label(actual, predicted)
    occurs = each["posts"] + each["predicted"] > 0
    labels = max(occurs.sum(), 1)
    return {
        "accuracy": float((actual == predicted).all(axis=1).mean()),
        **{f"macro_{m}": float(each[m].sum() / labels) for m in ("precision", "recall", "f1")},
        "micro_f1": float(2 * each["right"].sum() / max(actual.sum() + predicted.sum(), 1)),
    }


def confusion(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """(labels + 1, labels + 1), actual by predicted. The last row and column stand for no label.

    Each label that was missed pairs with each that was wrongly given, or else with none.
    """
    missed, added = actual & ~predicted, predicted & ~actual
    missed, added = (np.c_[side, ~side.any(axis=1)].astype(int) for side in (missed, added))
    matrix = missed.T @ added
    blank = np.sum(~(actual | predicted).any(axis=1))
    np.fill_diagonal(matrix, np.append((actual & predicted).sum(axis=0), blank))
    return matrix
