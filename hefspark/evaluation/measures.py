"""Errors between distributions, and tests on them. NaN stands for "undefined"."""

import numpy as np
from scipy import special, stats


def js_divergence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 11 for each pair of rows, in natural logarithms."""
    middle = (first + second) / 2
    both = special.rel_entr(first, middle) + special.rel_entr(second, middle)
    return np.maximum(both.sum(axis=1) / 2, 0)


def euclidean_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 12 for each pair of rows."""
    return np.linalg.norm(first - second, axis=1)


def deviation(values: np.ndarray) -> float:
    """The sample standard deviation."""
    return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.greater(whole, 0))


def paired_t_test(errors: np.ndarray, rival_errors: np.ndarray) -> tuple[float, float]:
    """t and p. Equals `scipy.stats.ttest_rel(errors, rival_errors, alternative="less")`."""
    differences = errors - rival_errors
    t_value = float(ratio(differences.mean(), deviation(differences) / len(differences) ** 0.5))
    return t_value, float(stats.t.cdf(t_value, len(differences) - 1))


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """For (posts, aspects) choices whose rows sum to 1, so tied first choices share a post."""
    observed = (first * second).sum(axis=1).mean()
    by_chance = first.mean(axis=0) @ second.mean(axis=0)
    return float(ratio(observed - by_chance, 1 - by_chance))
