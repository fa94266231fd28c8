"""Why a text has its distribution: the terms and topics behind each of its aspects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse, special

from hefspark.model.aspect_model import AspectModel, is_about
from hefspark.model.main_topics import shares_from_table
from hefspark.model.term_tables import count_terms
from hefspark.store.locations import Place, locate
from hefspark.store.parquet import read_small_table
from hefspark.text.language import UNDETERMINED
from hefspark.text.normal_form import as_text_array
from hefspark.text.tokenizer import open_tokenizer

ASSOCIATIONS, TOPICS, TERM_TOPICS = "associations", "topics", "term_topics"

_TRIED_TERMS = 200  # trying every term of a long text would take quadratic time
_SHOWN_TERMS, _SHOWN_TOPICS = 5, 2
_LEAST_SHARE_OF_BEST = 0.1
_TINY = 1e-6


topic_shares = shares_from_table  # for callers that have yet to move to `model.term_topics`


@dataclass(frozen=True)
class Explainer:
    model: AspectModel
    ties: frozenset[tuple[str, int]]  # each aspect with the topics that the t-test kept for it
    topic_terms: pa.ChunkedArray

    @classmethod
    def load(cls, path: Place) -> Explainer:
        model, folder = AspectModel.load(path), locate(path)
        kept = read_small_table(folder / ASSOCIATIONS)
        kept = kept.filter(kept["kept"])
        return cls(
            model,
            frozenset(zip(kept["aspect"].to_pylist(), kept["topic"].to_pylist(), strict=True)),
            read_small_table(folder / TOPICS)["terms"],
        )

    def explain(self, texts: Sequence[str]) -> Iterator[dict[str, Any]]:
        """For each text, the JSON values that docs/exploring.md describes."""
        model, array = self.model, as_text_array(texts)
        _, languages, terms = open_tokenizer(model.tokenizer)(array)
        shares = model.predict_tokenized(array, languages, terms).shares
        present = count_terms(terms, model.terms)
        for row, (text, language) in enumerate(zip(array, languages.to_pylist(), strict=True)):
            known = present.indices[present.indptr[row] : present.indptr[row + 1]]
            result = {"text": text.as_py(), "lang": language, "known_terms": len(known)}
            if np.isnan(shares[row, 0]):
                is_covered = language in (*model.languages, UNDETERMINED)
                why = "no known term" if is_covered else f"no labels in its language ({language})"
                nothing = dict.fromkeys(("aspect", "aspects", "probabilities", "reasons"))
                yield {**result, **nothing, "unscored": why}
                continue
            reasons = self._reasons(known, model.languages.index(language), shares[row])
            yield {
                **result,
                "aspect": next(iter(reasons)),
                "aspects": list(reasons),
                "probabilities": dict(zip(model.aspects, shares[row].tolist(), strict=True)),
                "reasons": reasons,
                "unscored": None,
            }

    def _reasons(self, known: np.ndarray, language: int, shares: np.ndarray) -> dict[str, Any]:
        tried, effects = term_effects(self.model, known, language, shares)
        is_shown = is_about(shares[None])[0]
        return {
            self.model.aspects[at]: self._reason(self.model.aspects[at], tried, effects[:, at])
            for at in np.argsort(-shares, kind="stable")
            if is_shown[at]
        }

    def _reason(self, aspect: str, terms: np.ndarray, effects: np.ndarray) -> dict[str, Any]:
        """The terms that raise the aspect most, and the aspect's topics that hold those terms."""
        best = np.argsort(-effects, kind="stable")[:_SHOWN_TERMS]
        best = best[effects[best] > max(0, _LEAST_SHARE_OF_BEST * effects.max())]
        through = effects[best] @ self.model.term_topics[terms[best]]
        tied = (topic for topic in np.flatnonzero(through).tolist() if (aspect, topic) in self.ties)
        topics = Counter({topic: through[topic] for topic in tied}).most_common(_SHOWN_TOPICS)
        return {
            "terms": [
                {"term": self.model.terms[terms[at]].as_py(), "effect": float(effects[at])}
                for at in best
            ],
            "topics": [{"topic": n, "terms": self.topic_terms[n].as_py()} for n, _ in topics],
        }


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
