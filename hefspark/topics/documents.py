"""A partition's posts, and the documents that LDA sees after pooling. No Spark."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

MAX_DOCUMENT_LENGTH = 255
"""Longer posts are cut into pieces: the sampler's cost for each token grows with the length."""


class Documents(NamedTuple):
    """words: (tokens,) term numbers in reading order. starts: (documents + 1,) offsets in it."""

    words: np.ndarray
    starts: np.ndarray

    def term_counts(self, term_count: int) -> sparse.csr_array:
        """(documents, terms)."""
        arrays = (np.ones(len(self.words), np.float32), self.words, self.starts)
        counts = sparse.csr_array(arrays, shape=(len(self.starts) - 1, term_count), copy=True)
        counts.sum_duplicates()
        return counts

    def cut(self, length: int) -> Documents:
        """The same words, with each longer document in pieces of `length`."""
        pieces = -(-np.diff(self.starts) // length)
        number = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        starts = np.repeat(self.starts[:-1], pieces) + number * length
        return Documents(self.words, np.append(starts, self.starts[-1]))


class PostBlock(NamedTuple):
    """A partition's posts, with the posts of a pool together and in order of time."""

    terms: pa.Array  # the block's own vocabulary
    posts: Documents
    pools: np.ndarray  # (posts,) a hash of the pool's key
    languages: pa.DictionaryArray  # (posts,)

    @classmethod
    def from_table(cls, table: pa.Table) -> PostBlock:
        """From the columns `pool`, `time`, `id`, `tie`, `lang` and `terms` (joined by tabs)."""
        table = table.append_column("id_length", pc.binary_length(table["id"]))  # 9 before 10
        order = [(name, "ascending") for name in ("pool", "time", "id_length", "id", "tie")]
        rows = pc.sort_indices(table, sort_keys=order)
        joined = table["terms"].cast(pa.large_string()).take(rows).combine_chunks()
        terms = pc.split_pattern(joined, "\t")
        encoded = terms.values.dictionary_encode()
        posts = Documents(encoded.indices.to_numpy(), terms.offsets.to_numpy())
        pools, languages = (table[name].take(rows).combine_chunks() for name in ("pool", "lang"))
        own_terms = encoded.dictionary.cast(pa.string())
        return cls(own_terms, posts, pools.to_numpy(), languages.dictionary_encode())

    def post_counts(self) -> pa.Table:
        """In how many posts each term occurs."""
        present = self.posts.term_counts(len(self.terms)).indices
        return pa.table({"term": self.terms, "posts": np.bincount(present)[: len(self.terms)]})

    def known_words(self, vocabulary: pa.Array) -> Documents:
        """Each post by itself, as the numbers of those of its terms that the vocabulary has."""
        numbers = pc.index_in(self.terms, vocabulary).fill_null(-1).to_numpy()[self.posts.words]
        known = numbers >= 0
        return Documents(numbers[known], np.concatenate([[0], np.cumsum(known)])[self.posts.starts])

    def documents(self, vocabulary: pa.Array, pool_tokens: int) -> Documents:
        """Known terms only. A post joins its pool's last document until that has `pool_tokens`."""
        words, post_starts = self.known_words(vocabulary)
        begins = post_starts[:-1]
        opens_pool = np.ones(len(begins), bool)
        opens_pool[1:] = self.pools[1:] != self.pools[:-1]
        piece = (begins - np.maximum.accumulate(begins * opens_pool)) // pool_tokens
        opens_document = opens_pool | (np.diff(piece, prepend=-1) != 0)
        is_start = np.zeros(post_starts[-1] + 1, bool)
        is_start[begins[opens_document]] = is_start[-1] = True
        return Documents(words, np.flatnonzero(is_start)).cut(MAX_DOCUMENT_LENGTH)
