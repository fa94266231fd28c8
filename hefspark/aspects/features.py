"""The model's vocabulary, and what is known of each term before any label is read."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.aspects.calibration import TermFeatures
from hefspark.aspects.starter import LIFE_ASPECTS, seed_words
from hefspark.model.term_tables import count_terms
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

_LEAST_TOPIC_SHARE = 0.01
_OWN_WEIGHT = 0.6  # of the feature that is the term itself


@dataclass(frozen=True)
class Vocabulary:
    """The corpus's terms, then those that only labelled posts and seed words have."""

    terms: pa.Array
    idf: np.ndarray
    seeds: np.ndarray  # (terms, life aspects) of 0 and 1

    @classmethod
    def build(
        cls, topics: TopicModel, labelled: pa.ListArray, seed_languages: tuple[str, ...]
    ) -> Vocabulary:
        pairs = seed_words(seed_languages)
        seeds = open_tokenizer(topics.tokenizer)([word for word, _ in pairs]).terms
        # The parts of a compound may not suggest what the whole does.
        whole = np.flatnonzero(pc.list_value_length(seeds).to_numpy() == 1)
        seeds = seeds.take(whole)
        terms = pc.unique(pa.concat_arrays([topics.terms, seeds.flatten(), labelled.flatten()]))
        aspects = np.array([aspect for _, aspect in pairs], str)[whole, None] == LIFE_ASPECTS
        idf = np.pad(topics.idf, (0, len(terms) - len(topics.terms)), "maximum")
        return cls(terms, idf, np.sign(count_terms(seeds, terms).T @ aspects))


def term_features(topics: TopicModel, vocabulary: Vocabulary) -> TermFeatures:
    """Word vector, seed aspects, √p(t | w) in each LDA run, and the term itself."""
    size = len(vocabulary.terms)
    vectors = np.pad(topics.word_vectors, ((0, size - len(topics.terms)), (0, 0)))
    seeds = vocabulary.seeds / np.sqrt(np.maximum(vocabulary.seeds.sum(axis=1, keepdims=True), 1))
    # Together the runs weigh twice as much as the word vectors, however many there are.
    by_run = [_root_shares(run.counts, size) * (2 / len(topics.runs)) ** 0.5 for run in topics.runs]
    own = _OWN_WEIGHT * sparse.eye_array(size, format="csr")
    return TermFeatures(
        np.hstack([vectors, seeds], dtype=np.float32),
        sparse.hstack([*by_run, own], format="csr", dtype=np.float32),
    )


def _root_shares(counts: sparse.csr_array, size: int) -> sparse.csr_array:
    shares = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1e-9)) @ counts
    shares.data[shares.data < _LEAST_TOPIC_SHARE] = 0
    shares.eliminate_zeros()
    shares.resize(size, counts.shape[1])
    return shares.sqrt()
