"""Why a text has its distribution: the terms and topics behind each of its aspects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from hefspark.model.aspect_model import AspectModel
from hefspark.model.columns import is_about
from hefspark.text.language import UNDETERMINED
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import open_tokenizer

_TRIED_TERMS = 200  # trying every term of a long text would take quadratic time
_SHOWN_TERMS, _SHOWN_TOPICS = 5, 2
_LEAST_SHARE_OF_BEST = 0.1
_TINY = 1e-6


@dataclass(frozen=True)
class TermEffect:
    """How far an aspect's log odds fall without the term."""

    term: str
    effect: float


@dataclass(frozen=True)
class NamedTopic:
    topic: int
    terms: list[str]


@dataclass(frozen=True)
class Reason:
    """The terms that raise an aspect most, and the aspect's topics that hold those terms."""

    terms: list[TermEffect]
    topics: list[NamedTopic]


@dataclass(frozen=True)
class Explanation:
    """A text's scores and their reasons, or else in `unscored` why it has none."""

    text: str | None
    lang: str
    known_terms: int
    aspect: str | None = None
    aspects: list[str] | None = None
    probabilities: dict[str, float] | None = None
    reasons: dict[str, Reason] | None = None
    unscored: str | None = None


def explain(model: AspectModel, texts: Sequence[str | None]) -> Iterator[Explanation]:
    """Score each text, and give a reason for each aspect that it is about."""
    array = as_text_array(texts)
    _, languages, terms = open_tokenizer(model.tokenizer)(array, model.languages)
    prediction = model.predict_tokenized(array, languages, terms)
    present, _ = model.finder.find(array, languages, terms)
    for row, (shares, language) in enumerate(
        zip(prediction.shares, languages.to_pylist(), strict=True)
    ):
        post = (array[row].as_py(), language, int(prediction.known_terms[row]))
        if np.isnan(shares[0]):
            is_covered = language in (*model.languages, UNDETERMINED)
            why = "no known term" if is_covered else f"no labels in its language ({language})"
            yield Explanation(*post, unscored=why)
            continue
        known = present.indices[present.indptr[row] : present.indptr[row + 1]]
        tried, effects = term_effects(model, known, model.languages.index(language), shares)
        is_shown = is_about(shares[None])[0]
        reasons = {
            model.aspects[at]: _reason(model, model.aspects[at], tried, effects[:, at])
            for at in np.argsort(-shares, kind="stable")
            if is_shown[at]
        }
        by_aspect = dict(zip(model.aspects, shares.tolist(), strict=True))
        yield Explanation(*post, next(iter(reasons)), list(reasons), by_aspect, reasons)


def _reason(model: AspectModel, aspect: str, terms: np.ndarray, effects: np.ndarray) -> Reason:
    best = np.argsort(-effects, kind="stable")[:_SHOWN_TERMS]
    best = best[effects[best] > max(0, _LEAST_SHARE_OF_BEST * effects.max())]
    through = effects[best] @ model.term_topics[terms[best]]
    tied = (n for n in np.flatnonzero(through).tolist() if (aspect, n) in model.tied_topics)
    topics = Counter({topic: through[topic] for topic in tied}).most_common(_SHOWN_TOPICS)
    words = model.topic_terms
    return Reason(
        [TermEffect(model.terms[terms[at]].as_py(), float(effects[at])) for at in best],
        [NamedTopic(n, words["terms"][n].as_py()) for n, _ in topics if words],
    )


def term_effects(
    model: AspectModel, known: np.ndarray, language: int, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The terms tried, and (terms, aspects) how far an aspect's log odds fall without each one."""
    strength = model.tables.evidence[known].max(axis=1)
    tried = np.argsort(-strength, kind="stable")[:_TRIED_TERMS]
    stays = np.arange(len(known)) != np.append(tried, -1)[:, None]  # the last row has every term
    rows, places = np.nonzero(stays)
    cells = (np.ones(len(rows), np.float32), (rows, known[places]))
    variants = sparse.csr_array(cells, shape=(len(stays), len(model.terms)))
    by_terms = model.tables.shares(variants, np.full(len(stays), language)).astype(float)
    by_terms = np.nan_to_num(by_terms, nan=1 / len(shares)).clip(np.finfo(np.float32).tiny)
    # What `shares` holds beyond the terms is an encoder's part, which is held still.
    without = by_terms[:-1] * (shares / by_terms[-1])
    return known[tried], _log_odds(shares.astype(float)[None]) - _log_odds(without)


def _log_odds(weights: np.ndarray) -> np.ndarray:
    return special.logit((weights / weights.sum(axis=1, keepdims=True)).clip(_TINY, 1 - _TINY))
