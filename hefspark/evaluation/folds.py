"""Which posts are held out together, and which may train a model that is tested on them."""

from typing import NamedTuple

import numpy as np

from hefspark.aspects.folds import deal_folds
from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.text.same_post import post_numbers


class Split(NamedTuple):
    """Rows of the labels."""

    training: np.ndarray
    test: np.ndarray


def assign_folds(labels: Labels, count: int, seed: int) -> np.ndarray:
    """The name of each post's fold: the file's own, or one of `count` drawn."""
    if any(post.fold for post in labels.posts):
        return _given_folds(labels)
    copies = post_numbers(labels.texts)
    if copies.max() + 1 < count:
        raise LabelError(
            f"{labels.source} has {copies.max() + 1} different posts, too few for {count} folds. "
            "Label more, or lower evaluate.folds."
        )
    return deal_folds(copies, labels.votes().argmax(axis=1), count, seed).astype(str)


def hold_out(is_test: np.ndarray, copies: np.ndarray, most: int | None, seed: int) -> Split:
    """Train on at most `most` posts, none of them a copy of a test post, whatever its fold."""
    test, others = np.flatnonzero(is_test), np.flatnonzero(~np.isin(copies, copies[is_test]))
    drawn = np.random.default_rng([seed, test[0]]).permutation(others)
    return Split(np.sort(drawn[:most]), test)


def _given_folds(labels: Labels) -> np.ndarray:
    remedy = "or remove the fold column to have folds drawn."
    if bare := next((post for post in labels.posts if not post.fold), None):
        raise LabelError(f"{labels.source}, row {bare.row}: no fold. Fill it in, {remedy}")
    folds = np.array([post.fold for post in labels.posts])
    if len(set(folds)) < 2:
        raise LabelError(f"{labels.source} has one fold only, {folds[0]}. Use more, {remedy}")
    return folds
