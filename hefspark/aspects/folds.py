"""Dealing labelled posts into folds for validation."""

import numpy as np


def deal_folds(groups: np.ndarray, strata: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each post's fold, from 0. A group stays whole, and each stratum is spread evenly.

    scikit-learn's `StratifiedGroupKFold` is far slower when most posts are a group each.
    """
    _, firsts, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    draws = np.random.default_rng(seed).random(len(sizes))
    loads, folds = np.zeros(count, int), np.zeros(len(sizes), int)
    for group in np.lexsort((draws, strata[firsts], -sizes)):
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return folds[group_of]
