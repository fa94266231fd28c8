"""A sparse Gaussian process with a squared exponential ARD kernel.

scikit-learn's Nystroem features under ridge regression give the mean of the subset-of-regressors
approximation. Its GaussianProcessRegressor could learn the length scales, but holds an
authors × authors × features array for the gradient; `likelihood_gradient` needs no such array.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

_INDUCING_POINTS = 600
_BATCH, _STEPS, _RATE = 256, 80, 0.08
_PRIOR_PRECISION = 4.0  # of each log parameter about its start
_LEAST_NOISE = 1e-3
_SLOPE_POINTS = 5000


def likelihood_gradient(x: np.ndarray, y: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """Differentiate the log marginal likelihood by `logs`.

    They are the logarithms of the signal variance, the noise variance and each 1 / length scale.
    """
    signal, noise = np.exp(logs[:2])
    z = x * np.exp(logs[2:])
    kernel = signal * rbf_kernel(z, gamma=0.5)
    factor, _ = lapack.dpotrf(kernel + noise * np.eye(len(y)), lower=True)
    lower, _ = lapack.dpotri(factor, lower=True)
    inverse = lower + np.tril(lower, -1).T
    alpha = inverse @ y
    pull = np.outer(alpha, alpha) - inverse
    weighted = pull * kernel
    # Equals −½ Σᵢⱼ weightedᵢⱼ (zᵢ − zⱼ)² for each feature.
    by_scale = (z * (weighted @ z)).sum(axis=0) - weighted.sum(axis=1) @ z**2
    return np.concatenate([[weighted.sum() / 2, noise * np.trace(pull) / 2], by_scale])


class SparseGP:
    """Regression on standardised features and targets. `start` holds each first 1 / length scale.

    Fitting gives `weights`, each 1 / length scale, and `relevance`, the root mean square slope
    along each feature. With few authors the weights stay near their start, and the slopes do not.
    """

    def __init__(self, start: np.ndarray, seed: int) -> None:
        self.start, self.seed = start, seed

    def fit(self, x: np.ndarray, y: np.ndarray) -> SparseGP:
        logs = self._learn_kernel(x, y)
        self.weights = np.exp(logs[2:])
        count = min(_INDUCING_POINTS, len(y))
        inducing = Nystroem(gamma=0.5, n_components=count, random_state=self.seed)
        # The noise also has to cover what the inducing points miss, so leave-one-out settles it.
        ridge = RidgeCV(np.exp(logs[1] - logs[0]) * np.logspace(-1.5, 0.5, 5), gcv_mode="eigen")
        self.mean = make_pipeline(inducing, ridge).fit(x * self.weights, y)
        self.relevance = np.sqrt(np.mean(self.slopes(x[:_SLOPE_POINTS]) ** 2, axis=0))
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.mean.predict(x * self.weights)

    def slopes(self, x: np.ndarray) -> np.ndarray:
        """(authors, features): the derivatives of `predict`."""
        inducing, ridge, z = self.mean[0], self.mean[1], x * self.weights
        points = inducing.components_
        parts = rbf_kernel(z, points, gamma=0.5) * (ridge.coef_ @ inducing.normalization_)
        return (parts @ points - parts.sum(axis=1, keepdims=True) * z) * self.weights

    def _learn_kernel(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Adam on random batches of authors, so the cost does not grow with their number."""
        random, size = np.random.default_rng(self.seed), min(_BATCH, len(y))
        start = np.log(np.concatenate([[1.0, 0.4], self.start]))
        logs, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
        for step in range(1, _STEPS + 1):
            batch = random.choice(len(y), size, replace=False)
            gradient = likelihood_gradient(x[batch], y[batch], logs)
            gradient -= _PRIOR_PRECISION * (logs - start) * size / len(y)
            mean += 0.1 * (gradient - mean)
            square += (gradient**2 - square) / min(step, 20)
            rate = _RATE * min(1, 2 * (1 - (step - 1) / _STEPS))
            logs += rate * mean / (1 - 0.9**step) / (np.sqrt(square) + 1e-8)
            logs[1] = max(logs[1], np.log(_LEAST_NOISE))
        return logs
