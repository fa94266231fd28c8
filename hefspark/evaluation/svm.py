"""A linear SVM with LIBSVM's probabilities, which scikit-learn is withdrawing.

One machine for each pair of classes, Platt's sigmoid on held-out margins, and the second
coupling method of Wu, Lin and Weng. Arrays over pairs are (posts, classes, classes).
"""

import numpy as np
from scipy import optimize, sparse, special
from sklearn.svm import SVC

_SIGMOID_FOLDS = 5
_LEAST_PROBABILITY = 1e-7


def svm_probabilities(
    train: sparse.csr_array,
    classes: np.ndarray,
    weights: np.ndarray,
    test: sparse.csr_array,
    seed: int,
) -> np.ndarray:
    """(test posts, classes), for two or more classes that are numbered from 0 without gaps."""
    count = classes.max() + 1

    def margins(rows: np.ndarray, posts: sparse.csr_array) -> np.ndarray:
        return _margins(train[rows], classes[rows], weights[rows], posts, count)

    folds = np.random.default_rng(seed).permutation(len(classes)) % _SIGMOID_FOLDS
    own_margins = np.zeros((len(classes), count))
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        by_pair = margins(np.flatnonzero(folds != fold), train[held])
        own_margins[held] = by_pair[np.arange(len(held)), classes[held]]
    slope, offset = _fit_sigmoids(own_margins, classes, weights)
    return couple(special.expit(slope * margins(np.arange(len(classes)), test) + offset))


def couple(pairwise: np.ndarray) -> np.ndarray:
    """The distributions p that best satisfy pairwise[i, j] = p_i / (p_i + p_j)."""
    identity = np.eye(pairwise.shape[1])
    wins = np.clip(pairwise, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY) * (1 - identity)
    quadratic = identity * (wins**2).sum(axis=1)[:, None] - wins * wins.swapaxes(1, 2)
    # Adding 1 to every cell stands for the constraint that p sums to 1.
    solved = np.linalg.solve(quadratic + 1, np.ones((len(identity), 1)))[..., 0].clip(0)
    return solved / solved.sum(axis=1, keepdims=True)


def _margins(
    train: sparse.csr_array,
    classes: np.ndarray,
    weights: np.ndarray,
    test: sparse.csr_array,
    count: int,
) -> np.ndarray:
    """Positive where the first class of a pair wins. A class with no example loses by 1."""
    seen = np.unique(classes)
    is_seen = np.isin(np.arange(count), seen).astype(float)
    margins = np.tile(is_seen[:, None] - is_seen, (test.shape[0], 1, 1))
    if len(seen) > 1:
        machine = SVC(kernel="linear", C=1, decision_function_shape="ovo")
        decisions = machine.fit(train, classes, weights).decision_function(test)
        if len(seen) == 2:  # scikit-learn turns the sign, and drops an axis
            decisions = -decisions[:, None]
        first, second = seen[np.array(np.triu_indices(len(seen), 1))]
        margins[:, first, second], margins[:, second, first] = decisions, -decisions
    return margins


def _fit_sigmoids(
    own_margins: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slope and offset of each pair, from each example's margins against the other classes."""
    count = own_margins.shape[1]
    member = np.eye(count)[classes]
    sizes = (weights @ member)[classes, None]
    targets, counted = (sizes + 1) / (sizes + 2), weights[:, None] * (1 - member)

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slope, offset = parameters.reshape(2, count, count)
        return slope + slope.T, offset - offset.T

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slope, offset = unpack(parameters)
        logits = slope[classes] * own_margins + offset[classes]
        errors = counted * (special.expit(logits) - targets)
        on_slope, on_offset = member.T @ (errors * own_margins), member.T @ errors
        gradient = np.ravel([on_slope + on_slope.T, on_offset - on_offset.T])
        return np.sum(counted * (np.logaddexp(0, logits) - targets * logits)), gradient

    return unpack(optimize.minimize(loss, np.zeros(2 * count**2), jac=True, method="L-BFGS-B").x)
