"""The model's vocabulary, and what is known of each term before any label is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.aspects.calibration import TermFeatures
from hefspark.aspects.term_vectors import term_vectors, usual_spellings
from hefspark.model.main_topics import main_shares
from hefspark.model.term_tables import count_terms
from hefspark.text.language import SUPPORTED
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

CUE_IDF, CUE_EVIDENCE = 3.0, 0.05
"""A cue starts out as a term that says little."""

_LEAST_TOPIC_SHARE = 0.01
_VECTOR_WEIGHT, _OWN_WEIGHT, _SPELLING_WEIGHT = 2.0, 0.4, 0.7  # the corpus's word vectors weigh 1
_PIECE_LETTERS = (4,)
# In a language with no vectors, spelling has to do their work, and a small corpus is mostly noise.
_SPELLING_WEIGHT_ALONE, _PIECE_LETTERS_ALONE, _TRUSTED_POSTS = 2.5, (3, 4, 5), 10_000


@dataclass(frozen=True)
class Vocabulary:
    """The corpus's terms come first, in their own order."""

    terms: pa.Array
    spelled: pa.Array  # each term in its usual spelling
    is_cue: np.ndarray
    idf: np.ndarray

    @classmethod
    def build(
        cls, topics: TopicModel, words: Sequence[pa.Array], cues: Sequence[pa.Array]
    ) -> Vocabulary:
        """The corpus's terms, then any of these words and cues that it lacks."""
        all_words = pc.unique(pa.concat_arrays([topics.terms, *words]))
        terms = pc.unique(pa.concat_arrays([all_words, *cues]))
        is_cue = np.arange(len(terms)) >= len(all_words)
        idf = np.pad(topics.idf, (0, len(terms) - len(topics.terms)), "maximum")
        spelled = usual_spellings(terms, open_tokenizer(topics.tokenizer))
        return cls(terms, spelled, is_cue, np.where(is_cue, np.float32(CUE_IDF), idf))


def has_vectors(languages: Sequence[str]) -> bool:
    """Whether vectors ship for the first, and so commonest, of a model's languages."""
    return languages[0] in SUPPORTED


def corpus_features(
    topics: TopicModel, size: int, languages: Sequence[str] = SUPPORTED
) -> TermFeatures:
    """The corpus's word vector and √p(t | w) in each LDA run, for `size` terms."""
    trust = 1 if has_vectors(languages) else min(1, topics.posts / _TRUSTED_POSTS) ** 0.5
    vectors = trust * np.pad(topics.word_vectors, ((0, size - len(topics.terms)), (0, 0)))
    # Together the runs weigh twice as much as the word vectors, however many there are.
    weight = trust * (2 / len(topics.runs)) ** 0.5
    by_run = [
        weight * main_shares(run.counts, size, _LEAST_TOPIC_SHARE).sqrt() for run in topics.runs
    ]
    return TermFeatures(
        vectors.astype(np.float32), sparse.hstack(by_run, format="csr", dtype=np.float32)
    )


def term_features(
    corpus: TermFeatures,
    vocabulary: Vocabulary,
    languages: Sequence[str],
    more: Sequence[np.ndarray] = (),
) -> TermFeatures:
    """The corpus's features, the shipped vector, `more` dense ones, and the term itself.

    Spellings of one word count as one term. A word with no vector gets pieces of its spelling.
    """
    vectors = term_vectors(vocabulary.spelled, languages)
    numbers = vocabulary.spelled.dictionary_encode().indices.to_numpy()
    own = sparse.eye_array(len(numbers), format="csr")[numbers]
    weight, lengths = (
        (_SPELLING_WEIGHT, _PIECE_LETTERS)
        if has_vectors(languages)
        else (_SPELLING_WEIGHT_ALONE, _PIECE_LETTERS_ALONE)
    )
    pieces = _pieces(vocabulary.terms, ~vectors.any(axis=1) & ~vocabulary.is_cue, lengths)
    vectors *= _VECTOR_WEIGHT
    return TermFeatures(
        np.hstack([corpus.dense, vectors, *more], dtype=np.float32),
        sparse.hstack(
            [corpus.sparse, _OWN_WEIGHT * own, weight * pieces],
            format="csr",
            dtype=np.float32,
        ),
    )


def _pieces(terms: pa.Array, is_chosen: np.ndarray, lengths: Sequence[int]) -> sparse.csr_array:
    """(terms, pieces) rows of length 1 or 0. Each Chinese or Korean letter is a piece too."""

    def of_word(word: str) -> list[str]:
        marked = f"<{word.lstrip('#')}>"
        runs = [marked[at : at + n] for n in lengths for at in range(len(marked) - n + 1)]
        return runs + [letter for letter in word if letter >= "\u3400"]

    words = pc.if_else(is_chosen, terms, None).to_pylist()
    lists = pa.array([of_word(word) if word else [] for word in words], pa.list_(pa.string()))
    present = count_terms(lists, lists.flatten().unique()).sign()
    return sparse.diags_array(np.maximum(present.sum(axis=1), 1) ** -0.5) @ present
