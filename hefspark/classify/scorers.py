"""Running a stored TF-IDF model. A score is a log probability or log odds, up to a scale."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

Arrays = dict[str, np.ndarray]
Scorer = Callable[[sparse.csr_array], np.ndarray]
"""(posts, features) to (posts, labels)."""

_LEAST_SHARE = 0.01  # a pure leaf is not certainty


def open_scorer(arrays: Arrays, multi_label: bool) -> Scorer:
    score: Scorer
    if "booster" in arrays:
        score = _booster(arrays)
    elif "roots" in arrays:
        score = functools.partial(_tree_scores, arrays, multi_label)
    else:
        score = functools.partial(_layer_scores, arrays)
    if "columns" in arrays:
        return lambda features: score(features[:, arrays["columns"]])
    return score


def _layer_scores(arrays: Arrays, features: sparse.csr_array) -> np.ndarray:
    scores = features @ arrays["weights_0"] + arrays["bias_0"]
    if "weights_1" in arrays:
        return np.maximum(scores, 0) @ arrays["weights_1"] + arrays["bias_1"]
    return scores


def _booster(arrays: Arrays) -> Scorer:
    import xgboost

    booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(arrays["booster"]))

    def score(features: sparse.csr_array) -> np.ndarray:
        # XGBoost tells present from absent by a threshold at the edge of the training values, so
        # the large weights of a very short post would count as absent.
        clipped = sparse.csr_matrix(features)
        clipped.data = features.data.clip(*arrays["range"][:, features.indices])
        return booster.inplace_predict(clipped, predict_type="margin")

    return score


def _tree_scores(arrays: Arrays, multi_label: bool, features: sparse.csr_array) -> np.ndarray:
    nodes = (arrays[name] for name in ("roots", "children", "feature", "threshold", "shares"))
    rows = (features.indptr, features.indices, features.data, features.shape[1])
    shares = _compiled_walk()(*rows, *nodes)
    against = 1 - shares + _LEAST_SHARE if multi_label else 1
    return np.log((shares + _LEAST_SHARE) / against)


@functools.cache
def _compiled_walk() -> Any:
    import numba

    return numba.njit(boundscheck=True)(_walk)


def _walk(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    width: int,
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """Equals scikit-learn's `predict_proba` of the forest. A leaf's feature is negative."""
    means, dense = np.zeros((len(starts) - 1, shares.shape[1])), np.zeros(width, np.float32)
    for post in range(len(means)):
        for at in range(starts[post], starts[post + 1]):
            dense[columns[at]] = values[at]
        for node in roots:
            while feature[node] >= 0:
                node = children[node, int(dense[feature[node]] > threshold[node])]
            for label in range(shares.shape[1]):
                means[post, label] += shares[node, label] / len(roots)
        for at in range(starts[post], starts[post + 1]):
            dense[columns[at]] = 0
    return means
