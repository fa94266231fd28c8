"""The shipped model of the life aspects, adapted to a corpus.

benchmarks/starter_model.py learns it from model-labelled real tweets and the starter posts. It is
one row of numbers for each common term, and holds no post.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import linalg, sparse

from hefspark.aspects.calibration import TermFeatures
from hefspark.aspects.features import Vocabulary
from hefspark.aspects.term_vectors import bytes_as_rows, shipped_table
from hefspark.model.term_tables import TermTables, rows_of
from hefspark.topics.model import TopicModel

WEIGHT_STEP = 1 / 16
"""A stored row is in signed bytes of this size."""

_RIDGE = 3.0
_SURE_STARTER_POSTS, _SURE_CORPUS_POSTS = 20, 5  # a term in so many posts is half trusted
_MOST_TOPICS = 2000
_MIX_POWER, _MIX_ROUNDS, _MIX_FLOOR = 0.5, 20, 0.003
_MIX_POSTS, _USUAL_MIX_POSTS = 20_000, 200


class ByLanguage(NamedTuple):
    """`mix` is the model's mean share of each aspect on the posts that it learned from."""

    bias: list[float]
    background: list[float]
    mix: list[float]


class Starter(NamedTuple):
    terms: pa.Array
    rows: np.ndarray  # (terms, 2 · aspects) context, then log evidence, in steps
    idf: np.ndarray
    posts: np.ndarray  # (terms,) roughly, how many posts the row rests on
    cues: pa.Array
    languages: dict[str, ByLanguage]


@functools.cache
def load_starter() -> Starter:
    table = shipped_table("starter")
    terms, by_language = table["term"].chunk(0), json.loads(table.schema.metadata[b"languages"])
    return Starter(
        terms,
        bytes_as_rows(table["row"].chunk(0)),
        table["idf"].to_numpy(),
        table["posts"].to_numpy(),
        terms.filter(table["is_cue"].chunk(0)),
        {name: ByLanguage(**values) for name, values in by_language.items()},
    )


def starter_rows(vocabulary: Vocabulary) -> np.ndarray:
    """(terms, 2 · life aspects) context and log evidence, less their means; 0 for unknown terms."""
    starter, at = load_starter(), rows_of(vocabulary.spelled, load_starter().terms)
    return np.where(at[:, None] >= 0, WEIGHT_STEP * starter.rows[at] - _mean_row(), 0).astype(
        np.float32
    )


def starter_tables(
    topics: TopicModel, corpus: TermFeatures, vocabulary: Vocabulary, languages: Sequence[str]
) -> tuple[TermTables, np.ndarray]:
    """The starter model for this corpus, and (languages, aspects) the corpus's mix of aspects."""
    starter, at = load_starter(), rows_of(vocabulary.spelled, load_starter().terms)
    rows, size = starter_rows(vocabulary), len(topics.terms)
    posts = np.where(at >= 0, starter.posts[at], 0)
    rows[:size] = _with_corpus_terms(rows[:size], posts[:size], corpus, topics.term_posts)
    context, log_evidence = np.hsplit(rows + _mean_row(), 2)
    usual = np.mean([*starter.languages.values()], axis=0)
    by_language = np.array([starter.languages.get(name, usual) for name in languages], np.float32)
    bias, background, mixes = by_language.swapaxes(0, 1)
    idf = np.where(
        at >= 0, starter.idf[at], np.where(vocabulary.is_cue, vocabulary.idf, starter.idf.max())
    )
    tables = TermTables(idf, np.exp(log_evidence), context, background, bias)
    factors = np.ones_like(bias)
    if topics.sample is not None:  # format 1 has none
        of_corpus = tables.of_terms(np.arange(size))
        for number, language in enumerate(languages):
            chosen = np.flatnonzero(
                (topics.sample_languages == language) & (np.diff(topics.sample.indptr) > 0)
            )
            chosen = chosen[:: 1 + len(chosen) // _MIX_POSTS]
            shares = of_corpus.shares(topics.sample[chosen], np.full(len(chosen), number))
            factors[number], mixes[number] = mix_factors(shares, mixes[number])
    return replace(tables, bias=bias + np.log(factors)), mixes


def mix_factors(shares: np.ndarray, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Factors that move a model from its `usual` mix toward that of these posts, and that mix.

    This is the EM of Saerens, Latinne and Decaestecker (2002) at half strength. At full strength
    it overshoots, because people differ in their words as well as in their mix.
    """
    factors, mix = np.ones_like(usual), usual
    for _ in range(_MIX_ROUNDS):
        totals = factors * ((1 / (shares @ factors)) @ shares)
        mix = (totals + _USUAL_MIX_POSTS * usual) / (len(shares) + _USUAL_MIX_POSTS)
        factors = ((mix + _MIX_FLOOR) / (usual + _MIX_FLOOR)) ** _MIX_POWER
    return factors, mix


def _with_corpus_terms(
    rows: np.ndarray, starter_posts: np.ndarray, corpus: TermFeatures, corpus_posts: np.ndarray
) -> np.ndarray:
    """Move the rows of little-known terms toward what their topics and neighbours suggest.

    The suggestion is a ridge regression of the well-known terms' rows on the corpus's features.
    """
    known = (starter_posts / (starter_posts + _SURE_STARTER_POSTS)).astype(np.float32)[:, None]
    seen = (corpus_posts / (corpus_posts + _SURE_CORPUS_POSTS)).astype(np.float32)[:, None]
    dense = np.pad(corpus.dense[: len(rows)], ((0, 0), (0, 1)), constant_values=1)
    topics = corpus.sparse[: len(rows), :_MOST_TOPICS]
    features, weights = TermFeatures(dense, topics), known * seen
    by_dense = features.transposed_times(weights * dense)
    by_topics = (topics.T @ sparse.csr_array(topics.multiply(weights))).toarray()
    gram = np.hstack([by_dense, np.vstack([by_dense[dense.shape[1] :].T, by_topics])])
    gram[np.diag_indices(len(gram))] += _RIDGE
    suggested = features.times(linalg.solve(gram, features.transposed_times(weights * rows)))
    return rows + seen * (1 - known) * (suggested - rows)


@functools.cache
def _mean_row() -> np.ndarray:
    return (WEIGHT_STEP * load_starter().rows.mean(axis=0)).astype(np.float32)
