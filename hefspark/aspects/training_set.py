"""The aspects, languages and labelled posts that a model learns from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.aspects.aspect_file import OTHER, Aspect
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.errors import LabelError, SettingsError
from hefspark.settings.model import FitSettings
from hefspark.text.language import SUPPORTED, UNDETERMINED
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import Tokenized, Tokenizer

# A small random sample misses the rare aspects, but always has Other.
_LEAST_LIFE_ASPECTS, _LEAST_WITH_OTHER = 10, 6
# A stray post or two in a language is not enough to score that language.
_LEAST_LANGUAGE_SHARE, _ENOUGH_LANGUAGE_POSTS = 0.1, 100


@dataclass(frozen=True)
class TrainingSet:
    """The user's posts, then any starter posts. Each has a label."""

    aspects: tuple[str, ...]
    languages: tuple[str, ...]
    uses_starter: bool
    texts: pa.Array
    posts: Tokenized
    labels: np.ndarray  # (posts, aspects), as `Labels.training_weights` gives them
    own_posts: int


def assemble(
    own: Labels | None,
    tokenizer: Tokenizer,
    settings: FitSettings,
    described: Sequence[Aspect] = (),
    corpus_languages: Sequence[str] = (),
) -> TrainingSet:
    """Decide what the model covers, and tokenize its posts. Keywords cover `corpus_languages`."""
    check_sources(own, described, settings)
    is_paper = settings.method == "paper"
    kind = "multi" if is_paper and settings.training_set == "ranked" else settings.training_set
    languages = _covered_languages(own, tokenizer) if own else ()
    names = {*(own.aspects if own else ()), *(aspect.name for aspect in described)}
    uses_starter = settings.starter == "add" or not names
    if uses_starter:
        languages = (*SUPPORTED, *languages)
    elif own and settings.starter == "auto" and not is_paper:
        uses_starter = _are_life_aspects(own.aspects) and bool(set(languages) & set(SUPPORTED))
    languages = tuple(dict.fromkeys((*languages, *(corpus_languages if described else ()))))
    names.update(LIFE_ASPECTS * uses_starter, [OTHER] * bool(described and settings.other))
    aspects = tuple(sorted(names, key=str.lower))
    parts = [own] if own else []
    if uses_starter and (own or described or is_paper or settings.encoder):
        parts.append(starter_labels(tuple(name for name in SUPPORTED if name in languages)))
    texts = as_text_array(text for part in parts for text in part.texts)
    posts = tokenizer(texts)
    weights = (replace(part, aspects=aspects).training_weights(kind) for part in parts)
    labels = np.vstack([np.zeros((0, len(aspects))), *weights])
    rows = np.flatnonzero(labels.any(axis=1))
    own_rows = rows[rows < len(own or ())]
    if own and not pc.list_flatten(posts.terms.take(own_rows)):
        raise LabelError(
            f"No post in {own.source} has both a term and a label of the {kind} training set. "
            "Check its text column, or set fit.training_set."
        )
    kept = Tokenized(*(array.take(rows) for array in posts))
    return TrainingSet(
        aspects, languages, uses_starter, texts.take(rows), kept, labels[rows], len(own_rows)
    )


def check_sources(own: Labels | None, described: Sequence[Aspect], settings: FitSettings) -> None:
    """Refuse what can be refused before there are topics."""
    if not own and not described and settings.starter == "off":
        raise LabelError("fit.starter is off and there are no labels. Give --labels or --aspects.")
    if described and settings.method == "paper":
        raise SettingsError("The paper method learns from labels alone. Leave out --aspects.")
    if described and settings.encoder and not own and settings.starter != "add":
        raise SettingsError("An encoder learns from labelled posts. Add --labels, or leave it out.")
    names = {*(own.aspects if own else ()), *(aspect.name for aspect in described)}
    for aspect in described:
        is_taught = aspect.name in (
            OTHER,
            *(own.aspects if own else ()),
            *LIFE_ASPECTS * (settings.starter == "add"),
        )
        if not (aspect.keywords or aspect.description or is_taught):
            raise LabelError(
                f"The aspect {aspect.name!r} has no keywords. Give it some, or drop it."
            )
    if len(names) == 1 and settings.starter != "add" and not (described and settings.other):
        source = own.source if own else "The table of aspects"
        raise LabelError(
            f"{source} has one aspect only, {min(names)!r}. Give another, such as Other, or put "
            "it beside the life aspects with --starter add."
        )


def _are_life_aspects(aspects: Sequence[str]) -> bool:
    shared = set(aspects) & set(LIFE_ASPECTS)
    is_sample = OTHER in shared and len(shared) == len(aspects) >= _LEAST_WITH_OTHER
    return is_sample or len(shared) >= _LEAST_LIFE_ASPECTS


def _covered_languages(own: Labels, tokenizer: Tokenizer) -> tuple[str, ...]:
    found = Counter(tokenizer(own.texts, ()).language.to_pylist())
    found.pop(UNDETERMINED, None)
    if not found:
        raise LabelError(f"The posts in {own.source} have no words. Check its text column.")
    least = min(_LEAST_LANGUAGE_SHARE * len(own), _ENOUGH_LANGUAGE_POSTS, max(found.values()))
    return tuple(name for name, count in found.most_common() if count >= least)
