"""A partition's documents as arrays, and the sampler's steps on them. No Spark."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hefspark.topics import kernel
from hefspark.topics.documents import Documents
from hefspark.topics.likelihood import topic_log_likelihood
from hefspark.topics.plan import LdaSpec

_FIRST_TOPICS_A_WORD = 4
_POOL_SIZE = 1 << 20


class Shard(NamedTuple):
    """Tokens in word-major order; `kernel.sample` describes the arrays."""

    word_starts: np.ndarray
    document_starts: np.ndarray
    document_lengths: np.ndarray
    positions: np.ndarray

    @classmethod
    def pack(cls, documents: Documents, term_count: int) -> Shard:
        token_count, lengths = len(documents.words), np.diff(documents.starts)
        # Transposing a tokens × terms matrix is a counting sort by term.
        rows = np.arange(token_count + 1, dtype=np.int32)
        incidence = (np.ones(token_count, bool), documents.words, rows)
        by_word = sparse.csr_array(incidence, shape=(token_count, term_count)).tocsc()
        document = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[by_word.indices]
        padded = -(-lengths // kernel.GROUP) * kernel.GROUP
        return cls(
            by_word.indptr.astype(np.int32),
            (np.cumsum(padded) - padded).astype(np.uint32)[document],
            lengths.astype(np.uint8)[document],
            (by_word.indices - documents.starts[document]).astype(np.uint8),
        )

    def first_topics(self, topic_count: int, seed: list[int], index: int) -> np.ndarray:
        """A start in which each word has a few random topics, the same ones in every shard.

        From a uniform start, most of a hundred sweeps goes on thinning each word out to a few
        topics, and shards thin it out to different ones. This start ends with a higher
        likelihood and more coherent topics.
        """
        shared, token_counts = np.random.default_rng(seed), np.diff(self.word_starts)
        pool = shared.integers(topic_count, size=_POOL_SIZE, dtype=np.uint16)
        place = np.repeat(shared.integers(_POOL_SIZE, size=len(token_counts)), token_counts)
        own = np.random.default_rng([*seed, index + 1])
        place += own.geometric(1 / _FIRST_TOPICS_A_WORD, len(place))
        return pool[place % _POOL_SIZE]

    def count_topics(
        self, topics: np.ndarray, words: np.ndarray, topic_count: int
    ) -> sparse.csr_array:
        """n_wk of this shard's tokens: (words, topics)."""
        arrays = kernel.count_topics(self.word_starts, topics, words, topic_count)
        return sparse.csr_array(arrays, shape=(len(words), topic_count))

    def sample(
        self,
        topics: np.ndarray,
        words: np.ndarray,
        counts: sparse.csr_array,
        totals: np.ndarray,
        lda: LdaSpec,
        sweeps: int,
        seed: list[int],
    ) -> tuple[np.ndarray, sparse.csr_array]:
        """Sweep over the tokens of `words`. Returns all topics, and the new n_wk less the old.

        counts: (words, topics) and totals: (topics,) cover all shards, this one included.
        """
        before = self.count_topics(topics, words, lda.topic_count)
        others, topics = counts - before, topics.copy()
        elsewhere = (others.indptr, others.indices, others.data, totals)
        priors = (np.float32(lda.alpha), np.float32(lda.beta))
        state = np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
        kernel.sample(*self, topics, words, *elsewhere, *priors, sweeps, state)
        return topics, self.count_topics(topics, words, lda.topic_count) - before

    def log_likelihood(self, topics: np.ndarray, lda: LdaSpec) -> float:
        """log p(z) of this shard's documents."""
        cells = self.document_starts.astype(np.int64) * lda.topic_count + topics
        counts = np.unique(cells, return_counts=True)[1]
        lengths = self.document_lengths[self.positions == 0]
        return topic_log_likelihood(counts, lengths, lda.alpha, lda.topic_count)
