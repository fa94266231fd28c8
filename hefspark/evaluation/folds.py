"""Which posts are held out together."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.spark.progress import log
from hefspark.text.normal_form import as_text_array, clean


def text_numbers(texts: Sequence[str]) -> np.ndarray:
    """One number for all repeats of a text, whatever their links, case or spacing."""
    bare = pc.replace_substring_regex(pc.utf8_lower(clean(as_text_array(texts))), r"\s+", "")
    return pc.rank(bare, tiebreaker="dense").to_numpy().astype(int) - 1


def deal(groups: np.ndarray, strata: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each post's fold, from 0. A group stays whole, and each stratum is spread evenly."""
    _, firsts, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    draws = np.random.default_rng(seed).random(len(sizes))
    loads, folds = np.zeros(count, int), np.zeros(len(sizes), int)
    for group in np.lexsort((draws, strata[firsts], -sizes)):
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return folds[group_of]


def assign_folds(labels: Labels, count: int, seed: int) -> np.ndarray:
    """The name of each post's fold: the file's own, or one of `count` drawn."""
    groups = text_numbers(labels.texts)
    if any(post.fold for post in labels.posts):
        return _given_folds(labels, groups)
    if groups.max() + 1 < count:
        raise LabelError(
            f"{labels.source} has {groups.max() + 1} different posts, too few for {count} folds. "
            "Label more, or lower evaluate.folds."
        )
    return deal(groups, labels.votes().argmax(axis=1), count, seed).astype(str)


def _given_folds(labels: Labels, groups: np.ndarray) -> np.ndarray:
    remedy = "or remove the fold column to have folds drawn."
    if bare := next((post for post in labels.posts if not post.fold), None):
        raise LabelError(f"{labels.source}, row {bare.row}: no fold. Fill it in, {remedy}")
    folds = np.array([post.fold for post in labels.posts])
    if len(set(folds)) < 2:
        raise LabelError(f"{labels.source} has one fold only, {folds[0]}. Use more, {remedy}")
    first_of_group = np.unique(groups, return_index=True)[1][groups]
    if len(apart := np.flatnonzero(folds != folds[first_of_group])):
        log.warning(
            f"{labels.source}, row {labels.posts[apart[0]].row}: this text is also in another "
            f"fold ({len(apart):,} in all), which flatters the results. Move it, {remedy}"
        )
    return folds
