"""Cues: what a model can know of a post besides single words. They are terms like any other.

A cue is two adjacent words, an emoji, a linked site, or the mark of a post that has only function
words, such as "thank you so much".
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.model.term_tables import rows_of
from hefspark.text.language import UNDETERMINED
from hefspark.text.pieces import TERM_LIST, filtered, joined
from hefspark.text.signs import signs

SMALL_TALK = "(small-talk)"


def cues(texts: pa.Array, language: pa.Array, words: pa.ListArray) -> pa.ListArray:
    """Every cue of each post, for learning which are worth keeping."""
    pairs = [[f"{a} {b}" for a, b in pairwise(row)] for row in words.to_pylist()]
    return joined(_marks(texts, language, words), pa.array(pairs, TERM_LIST))


@dataclass(frozen=True)
class TermFinder:
    """Finds a vocabulary's words and cues in posts. It looks pairs up by number, for speed."""

    terms: pa.Array
    pair_keys: np.ndarray  # sorted; first word's number · len(terms) + second word's number
    pair_terms: np.ndarray  # the number of each key's pair
    starts_a_pair: np.ndarray  # (terms + 1,), whose last entry stands for an unknown word

    @classmethod
    def of(cls, terms: pa.Array) -> TermFinder:
        rows = np.flatnonzero(pc.equal(pc.count_substring(terms, " "), 1))
        parts = rows_of(pc.split_pattern(terms.take(rows), " ").flatten(), terms).reshape(-1, 2)
        whole = (parts >= 0).all(axis=1)
        keys = parts[whole] @ np.array([len(terms), 1], np.int64)
        starts_a_pair = np.zeros(len(terms) + 1, bool)
        starts_a_pair[parts[whole, 0]] = True
        return cls(terms, np.sort(keys), rows[whole][np.argsort(keys)], starts_a_pair)

    def find(
        self, texts: pa.Array, language: pa.Array, words: pa.ListArray
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """(posts, terms) of 0 and 1, and how many of each post's terms are not pairs.

        The first equals `count_terms(joined(words, cues(...)), terms).sign()`.
        """
        singles = joined(words.cast(TERM_LIST), _marks(texts, language, words))
        numbers, posts = (
            rows_of(singles.flatten(), self.terms),
            np.repeat(np.arange(len(singles)), np.diff(singles.offsets)),
        )
        first = np.flatnonzero(
            self.starts_a_pair[numbers[:-1]] & (numbers[1:] >= 0) & (posts[:-1] == posts[1:])
        )
        keys = numbers[first].astype(np.int64) * len(self.terms) + numbers[first + 1]
        places = np.searchsorted(self.pair_keys, keys).clip(max=len(self.pair_keys) - 1)
        is_pair = self.pair_keys[places] == keys
        shape = (len(singles), len(self.terms))
        alone = _present(posts[numbers >= 0], numbers[numbers >= 0], shape)
        paired = _present(posts[first[is_pair]], self.pair_terms[places[is_pair]], shape)
        return alone + paired, np.diff(alone.indptr).astype(np.int32)


def _present(posts: np.ndarray, terms: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(posts), np.float32), (posts, terms)), shape=shape).sign()


def _marks(texts: pa.Array, language: pa.Array, words: pa.ListArray) -> pa.ListArray:
    is_small_talk = pc.and_(
        pc.equal(pc.list_value_length(words), 0), pc.not_equal(language, UNDETERMINED)
    )
    marks = pa.ListArray.from_arrays(np.arange(len(words) + 1), pa.repeat(SMALL_TALK, len(words)))
    return joined(signs(texts), filtered(marks, is_small_talk.fill_null(False)))
