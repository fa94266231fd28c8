"""The held-out test and the validation folds: stratified, with every group kept whole."""

import numpy as np

from hefspark.aspects.folds import deal_folds
from hefspark.classify.examples import Examples
from hefspark.errors import LabelError

TEST = -1
_TEST_PARTS = 5  # a fifth is held out
_SEARCHED_OF_A_LABEL = 10  # in each fold, however rare it is


def split(examples: Examples, count: int, seed: int) -> np.ndarray:
    """Each post's validation fold, from 0, or TEST."""
    targets, groups = examples.targets, examples.groups
    if examples.posts[0].is_test is None:
        is_test = _stratified(targets, groups, _TEST_PARTS, seed) == 0
    else:
        is_test = np.array([post.is_test for post in examples.posts])
    if is_test.all() or not is_test.any():
        missing = "training" if is_test.any() else "test"
        raise LabelError(f"The split leaves no {missing} post. Correct it, or leave out --split.")
    folds = np.full(len(groups), TEST)
    folds[~is_test] = _stratified(targets[~is_test], groups[~is_test], count, seed)
    for label, has_it in zip(examples.labels, targets.T, strict=True):
        for side, relation in ((has_it, "with"), (~has_it, "without")):
            if len(set(folds[side & ~is_test])) < 2:
                raise LabelError(
                    f"Too few examples: {np.sum(side & ~is_test):,} training posts {relation} the "
                    f"label {label!r} cannot fill two folds. Label more posts, by more authors."
                )
    return folds


def searched_rows(targets: np.ndarray, folds: np.ndarray, most: int, seed: int) -> np.ndarray:
    """A sample of about `most` training posts, in which every fold keeps its labels."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(folds != TEST))
    sides = np.c_[targets, ~targets][order].T
    ensured = [
        order[side & (folds[order] == fold)][:_SEARCHED_OF_A_LABEL]
        for side in sides
        for fold in range(folds.max() + 1)
    ]
    return np.unique(np.concatenate([order[:most], *ensured]))


def _stratified(targets: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A group's stratum is its rarest label. Each stratum is dealt out by itself."""
    rarity = np.argsort(np.argsort(targets.sum(axis=0), kind="stable"))
    rarest = np.full(groups.max() + 1, len(rarity))
    np.minimum.at(rarest, groups, np.where(targets, rarity, len(rarity)).min(axis=1))
    strata, folds = rarest[groups], np.zeros(len(groups), int)
    for turn, stratum in enumerate(np.unique(strata)):
        rows = strata == stratum
        # Turned, or the first fold would get the largest group of every stratum.
        folds[rows] = (deal_folds(groups[rows], strata[rows], count, seed) + turn + seed) % count
    return folds
