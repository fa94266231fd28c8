"""Both methods fold into tables with a row for each term, so scoring is a sparse product.

A post's share of aspect a is proportional to

    (background_a + Σ_w evidence_wa) · exp(bias_a + Σ_w x_w · context_wa)

over its distinct known terms w, where x is their idf scaled to length 1. The `paper` method has
evidence only, and is then equation 8.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


@dataclass(frozen=True)
class TermTables:
    idf: np.ndarray  # (terms,)
    evidence: np.ndarray  # (terms, aspects), never negative
    context: np.ndarray  # (terms, aspects)
    background: np.ndarray  # (languages, aspects), never negative
    bias: np.ndarray  # (languages, aspects)

    @classmethod
    def of_evidence(
        cls, evidence: np.ndarray, idf: np.ndarray, languages: int, background: float = 1.0
    ) -> TermTables:
        """Tables with no context or bias, and the same background for every aspect."""
        evidence, bias = (
            evidence.astype(np.float32),
            np.zeros((languages, evidence.shape[1]), np.float32),
        )
        return cls(idf, evidence, np.zeros_like(evidence), bias + background, bias)

    def of_terms(self, rows: np.ndarray) -> TermTables:
        """The tables of some of the terms."""
        return replace(
            self, idf=self.idf[rows], evidence=self.evidence[rows], context=self.context[rows]
        )

    def shares(
        self, present: sparse.csr_array, language: np.ndarray, offset: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """(posts, aspects), rows summing to 1; NaN where nothing speaks for any aspect.

        present: (posts, terms) of 0 and 1, or the chance of each term.
        language: (posts,) rows of `bias`. offset: more logits.
        """
        logits = unit_idf(present, self.idf) @ self.context + self.bias[language] + offset
        weights = present @ self.evidence + self.background[language]
        weights *= np.exp(logits - logits.max(axis=1, keepdims=True))
        with np.errstate(invalid="ignore"):
            return weights / weights.sum(axis=1, keepdims=True)


def count_terms(posts: pa.ListArray, vocabulary: pa.Array) -> sparse.csr_array:
    """(posts, terms): how often each post holds each term of the vocabulary."""
    numbers = rows_of(posts.flatten(), vocabulary)
    known = numbers >= 0
    ends = np.cumsum(pc.list_value_length(posts).fill_null(0).to_numpy())
    starts = np.concatenate([[0], np.cumsum(known)])[np.concatenate([[0], ends])]
    arrays = (np.ones(known.sum(), np.float32), numbers[known], starts.astype(np.int32))
    counts = sparse.csr_array(arrays, shape=(len(posts), len(vocabulary)))
    counts.sum_duplicates()
    return counts


def unit_idf(present: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """For 0 and 1 it equals `sklearn.preprocessing.normalize(present * idf)`."""
    lengths = np.repeat(np.sqrt(present @ idf**2), np.diff(present.indptr))
    weights = present.data * idf[present.indices] / lengths
    return sparse.csr_array((weights, present.indices, present.indptr), shape=present.shape)


def rows_of(terms: pa.Array, vocabulary: pa.Array) -> np.ndarray:
    """The number of each term in the vocabulary, or -1."""
    return pc.index_in(terms, vocabulary).fill_null(-1).to_numpy()
