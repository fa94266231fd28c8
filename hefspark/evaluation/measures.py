"""Errors between distributions, and tests on them. NaN stands for "undefined"."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats


class PairedTest(NamedTuple):
    difference: float
    t_value: float
    p_value: float


def js_divergence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 11 for each pair of rows, in natural logarithms."""
    middle = (first + second) / 2
    both = special.rel_entr(first, middle) + special.rel_entr(second, middle)
    return np.maximum(both.sum(axis=1) / 2, 0)


def paired_t_test(errors: np.ndarray, rival_errors: np.ndarray) -> PairedTest:
    """Equals `scipy.stats.ttest_rel(errors, rival_errors, alternative="less")`, which may warn."""
    differences = pd.Series(errors - rival_errors)
    t_value = differences.mean() / differences.sem() if differences.sem() > 0 else np.nan
    return PairedTest(differences.mean(), t_value, stats.t.cdf(t_value, len(differences) - 1))


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Cohen's κ of (posts, aspects) choices whose rows sum to 1, so that ties share a post."""
    observed = (first * second).sum(axis=1).mean()
    by_chance = first.mean(axis=0) @ second.mean(axis=0)
    return (observed - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan
