"""TF-IDF over one or more blocks of counts. Only training rows decide the vocabulary and idf."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from hefspark.classify.texts import Texts

FEATURE_SETS = {
    "terms": ("terms",),
    "words": ("words",),
    "ngrams": ("words", "pairs", "characters"),
}
_LEAST_POSTS = {"terms": 1, "words": 1, "pairs": 2, "characters": 2}
_MAX_BLOCK_SIZE = 100_000

Counts = Mapping[str, tuple[sparse.csr_array, pa.Array]]
"""By block: (posts, vocabulary) counts, and the vocabulary."""


def count_all(texts: Texts, feature_sets: Iterable[str]) -> Counts:
    blocks = {block for name in feature_sets for block in FEATURE_SETS[name]}
    return {block: texts.count(block) for block in sorted(blocks)}


@dataclass(frozen=True)
class Tfidf:
    """Both are by block, in the order of the columns."""

    vocabulary: dict[str, pa.Array]
    idf: dict[str, np.ndarray]

    @classmethod
    def fit(
        cls, counts: Counts, feature_set: str, rows: np.ndarray
    ) -> tuple[Tfidf, sparse.csr_array]:
        """The weighting that `rows` give, and the features of all the posts."""
        fitted, blocks = cls({}, {}), []
        for block in FEATURE_SETS[feature_set]:
            matrix, vocabulary = counts[block]
            posts = np.bincount(matrix[rows].indices, minlength=len(vocabulary))
            commonest = np.argsort(-posts, kind="stable")[:_MAX_BLOCK_SIZE]
            kept = np.sort(commonest[posts[commonest] >= _LEAST_POSTS[block]])
            fitted.vocabulary[block] = vocabulary.take(kept)
            blocks.append(matrix[:, kept])
            idf = TfidfTransformer().fit(blocks[-1][rows]).idf_ if len(kept) else ()
            fitted.idf[block] = np.asarray(idf, np.float32)
        return fitted, fitted._weighted(blocks)

    def transform(self, texts: Texts) -> sparse.csr_array:
        return self._weighted([texts.count(*block)[0] for block in self.vocabulary.items()])

    def to_arrays(self) -> dict[str, np.ndarray]:
        lines = {block: "\n".join(terms.to_pylist()) for block, terms in self.vocabulary.items()}
        return {
            **{f"vocabulary_{b}": np.frombuffer(text.encode(), "u1") for b, text in lines.items()},
            **{f"idf_{block}": idf for block, idf in self.idf.items()},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], feature_set: str) -> Tfidf:
        idf = {block: arrays[f"idf_{block}"] for block in FEATURE_SETS[feature_set]}
        lines = {b: arrays[f"vocabulary_{b}"].tobytes().decode().split("\n") for b in idf}
        return cls({b: pa.array(lines[b][: len(idf[b])], pa.string()) for b in idf}, idf)

    def _weighted(self, blocks: list[sparse.csr_array]) -> sparse.csr_array:
        """Every block weighs the same, and a post's features have length 1 at most."""
        weighting, weighted = TfidfTransformer(sublinear_tf=True), []
        for counts, idf in zip(blocks, self.idf.values(), strict=True):
            weighting.idf_ = idf
            weighted.append(weighting.transform(counts.astype("f4")) if counts.nnz else counts)
        joined = (sparse.hstack(weighted, format="csr") / len(blocks) ** 0.5).astype(np.float32)
        # scikit-learn takes no wider indices.
        indices, starts = joined.indices.astype(np.int32), joined.indptr.astype(np.int32)
        return sparse.csr_array((joined.data, indices, starts), shape=joined.shape)
