"""The posts that a model learns from: the user's, the starter set's, or both."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.aspects.aspect_file import Aspect
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.errors import LabelError
from hefspark.settings.model import FitSettings
from hefspark.text.language import SUPPORTED
from hefspark.text.tokenizer import Tokenized, Tokenizer

_STARTER_WEIGHT = 0.15  # of a starter post; each of the user's own weighs 1
# Most real posts are about no aspect, and label files hold few of those. The starter posts
# about nothing weigh more to make up for that, most of all beside a label file.
_OTHER_WEIGHT, _OTHER_WEIGHT_ALONE = 0.45, 0.2
_LEAST_LIFE_ASPECTS = 10  # a small label file can miss a few
# A stray post or two in a language is not enough to score that language.
_LEAST_LANGUAGE_SHARE, _ENOUGH_LANGUAGE_POSTS = 0.1, 100


@dataclass(frozen=True)
class TrainingSet:
    """The user's posts come first. Every post has terms, an aspect and a covered language."""

    aspects: tuple[str, ...]
    languages: tuple[str, ...]
    posts: Tokenized
    labels: np.ndarray  # (posts, aspects), as `Labels.training_weights` gives them
    weights: np.ndarray  # (posts,)
    own_posts: int


def assemble(own: Labels | None, tokenizer: Tokenizer, settings: FitSettings) -> TrainingSet:
    """With `fit.starter = "auto"`, the starter set backs labels that use the life aspects."""
    check_sources(own, [], settings)
    is_paper = settings.method == "paper"
    kind = "multi" if is_paper and settings.training_set == "ranked" else settings.training_set
    aspects: tuple[str, ...]
    languages: tuple[str, ...]
    if own is None or settings.starter == "add":
        aspects = tuple(sorted({*LIFE_ASPECTS, *(own.aspects if own else ())}, key=str.lower))
        languages, with_starter = SUPPORTED, True
    else:
        aspects, languages = own.aspects, _covered_languages(own, tokenizer)
        is_life = set(aspects) <= set(LIFE_ASPECTS) and len(aspects) >= _LEAST_LIFE_ASPECTS
        with_starter = settings.starter == "auto" and is_life and not is_paper
    parts = [*([own] if own else []), *([starter_labels(languages)] if with_starter else [])]
    posts = tokenizer([text for part in parts for text in part.texts])
    labels = np.vstack([replace(part, aspects=aspects).training_weights(kind) for part in parts])
    is_covered = pc.is_in(posts.language, pa.array(languages)).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(is_covered & labels.any(axis=1) & (np.diff(posts.terms.offsets) > 0))
    is_own = rows < len(own or ())
    if own and not is_own.any():
        raise LabelError(
            f"No post in {own.source} has both a term and a label of the {kind} training set. "
            "Check its text column, or set fit.training_set."
        )
    weights = np.where(is_own, 1, _STARTER_WEIGHT).astype(np.float32)
    if "Other" in aspects:
        is_about_nothing = ~is_own & (labels[rows, aspects.index("Other")] == 1)
        weights[is_about_nothing] = _OTHER_WEIGHT if own else _OTHER_WEIGHT_ALONE
    return TrainingSet(
        aspects=aspects,
        languages=languages,
        posts=Tokenized(*(array.take(rows) for array in posts)),
        labels=labels[rows],
        weights=weights,
        own_posts=int(is_own.sum()),
    )


def check_sources(own: Labels | None, aspects: list[Aspect], settings: FitSettings) -> None:
    """What can be refused before there are topics."""
    if own is None and settings.starter == "off":
        raise LabelError("fit.starter is off and there are no labels. Give --labels FILE.")
    if own and len(own.aspects) < 2 and settings.starter != "add":
        raise LabelError(
            f"{own.source} has one aspect only, {own.aspects[0]!r}. Label other posts too, as "
            "Other for example, or add the file to the starter set with fit.starter=add."
        )


def _covered_languages(own: Labels, tokenizer: Tokenizer) -> tuple[str, ...]:
    found = tokenizer(own.texts).language.to_pylist()
    least = min(_LEAST_LANGUAGE_SHARE * len(own), _ENOUGH_LANGUAGE_POSTS)
    if covered := tuple(language for language in SUPPORTED if found.count(language) >= least):
        return covered
    raise LabelError(
        f"The posts in {own.source} are not Japanese or English. Check its text column."
    )
