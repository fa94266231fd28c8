"""The `calibrated` method: where its tables start, and which examples correct them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.aspects.aspect_file import Aspect
from hefspark.aspects.associations import Selection, TermTopics, associate, normalized, term_scores
from hefspark.aspects.calibration import PENALTY, Examples, calibrate
from hefspark.aspects.features import (
    CUE_EVIDENCE,
    Vocabulary,
    corpus_features,
    has_vectors,
    term_features,
)
from hefspark.aspects.keywords import KeywordReport, keyword_terms, label_by_keywords
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.aspects.starter_model import load_starter, starter_rows, starter_tables
from hefspark.aspects.term_vectors import common_terms
from hefspark.aspects.training_set import TrainingSet
from hefspark.model.cues import TermFinder, cues
from hefspark.model.encoder import stored_name
from hefspark.model.term_tables import TermTables, rows_of
from hefspark.settings.model import FitSettings
from hefspark.topics.model import TopicModel

Embed = Callable[[str, list[str]], np.ndarray]

_EVIDENCE_FLOOR, _EVIDENCE_FLOOR_ALONE = 0.01, 0.2  # with and without shipped vectors
_STARTER_ROW_WEIGHT = 0.3  # as a feature of a term
_BACKING_POSTS, _BACKING_WEIGHT = 2000, 300.0  # together they count as so many of the user's posts
_RARE_POWER = 0.5
_MOST_ASPECTS_FOR_COMMON_TERMS = 50  # the tables grow with terms times aspects
_LEAST_POSTS_A_CUE = 2


class Learned(NamedTuple):
    terms: pa.Array
    tables: TermTables
    encoder_weights: np.ndarray
    penalty: float | None = None
    keywords: Sequence[KeywordReport] = ()

    @classmethod
    def without_encoder(cls, terms: pa.Array, tables: TermTables) -> Learned:
        return cls(terms, tables, np.zeros((0, tables.bias.shape[1]), np.float32))


def fit_calibrated(
    topics: TopicModel,
    training: TrainingSet,
    described: Sequence[Aspect],
    settings: FitSettings,
    selection: Selection,
    embed: Embed,
) -> Learned:
    """With nothing of the user's to learn from, this is the starter model adapted to the corpus."""
    vocabulary = _vocabulary(topics, training, described)
    corpus = corpus_features(topics, len(vocabulary.terms), training.languages)
    life, mixes = None, None
    if training.uses_starter:
        life, mixes = starter_tables(topics, corpus, vocabulary, training.languages)
        if not len(training.labels):
            return Learned.without_encoder(vocabulary.terms, life)
    rows = [] if settings.starter == "off" else [_STARTER_ROW_WEIGHT * starter_rows(vocabulary)]
    features = term_features(corpus, vocabulary, training.languages, rows)
    examples = _labelled_examples(training, vocabulary, mixes, settings, embed)
    reports: Sequence[KeywordReport] = ()

    def start(taught: Examples) -> TermTables:
        return _start(topics, training, vocabulary, taught, life, settings, selection)

    if described:
        found = label_by_keywords(
            topics, vocabulary, features, described, training.languages, settings.other
        )
        reports = found.reports
        examples = found.beside(
            examples,
            training.aspects,
            lambda taught: calibrate(taught, features, start(taught)).tables,
        )
    tables, encoder_weights, penalty = calibrate(
        examples,
        features,
        start(examples),
        settings.penalty or _usual_penalty(training),
        own_posts=0 if settings.penalty else training.own_posts,
    )
    return Learned(vocabulary.terms, tables, encoder_weights, penalty, reports)


def _usual_penalty(training: TrainingSet) -> float:
    """The more a model knows at its start, the less it needs to move."""
    if training.uses_starter:
        return 2 * PENALTY
    return PENALTY if has_vectors(training.languages) else PENALTY / 3


def _vocabulary(
    topics: TopicModel, training: TrainingSet, described: Sequence[Aspect]
) -> Vocabulary:
    _, language, words = (array[: training.own_posts] for array in training.posts)
    counted = pc.value_counts(cues(training.texts[: training.own_posts], language, words).flatten())
    repeated = counted.field("values").filter(
        pc.greater_equal(counted.field("counts"), _LEAST_POSTS_A_CUE)
    )
    is_small = len(training.aspects) <= _MOST_ASPECTS_FOR_COMMON_TERMS
    common = common_terms(training.languages if is_small or training.uses_starter else ())
    return Vocabulary.build(
        topics,
        [words.flatten(), keyword_terms(described, topics), common],
        [repeated, *([load_starter().cues] if training.uses_starter else [])],
    )


def _labelled_examples(
    training: TrainingSet,
    vocabulary: Vocabulary,
    mixes: np.ndarray | None,
    settings: FitSettings,
    embed: Embed,
) -> Examples:
    """The user's posts, then some starter posts, weighed to have the corpus's mix of aspects.

    Those keep a model near the corpus when the labels were not drawn at random.
    """
    own, everything = training.own_posts, np.arange(len(training.labels))
    backing = everything[own :: max(1, (len(everything) - own) // _BACKING_POSTS)]
    rows = np.concatenate([everything[:own], backing])
    cleaned, language, words = (array.take(rows) for array in training.posts)
    shares, weights = normalized(training.labels[rows]), np.ones(len(rows))
    # A short post is often taken for a neighbouring language. It counts as the commonest one.
    numbers = rows_of(language, pa.array(training.languages, pa.string())).clip(0)
    if mixes is not None:
        of_life = shares[own:, [training.aspects.index(name) for name in LIFE_ASPECTS]]
        weights[own:] = (of_life * mixes[numbers[own:]] / of_life.sum(axis=0)).sum(axis=1)
        weights[own:] *= _BACKING_WEIGHT / weights[own:].sum()
    elif own:
        weights = rarity_weights(shares)
    present, _ = TermFinder.of(vocabulary.terms).find(training.texts.take(rows), language, words)
    embeddings = np.zeros((len(rows), 0), np.float32)
    if settings.encoder and len(rows):
        embeddings = embed(stored_name(settings.encoder), cleaned.to_pylist())
    is_in = np.eye(len(training.languages), dtype=np.float32)[numbers]
    return Examples(present, is_in, embeddings, shares, weights)


def rarity_weights(shares: np.ndarray) -> np.ndarray:
    """(posts,) with a mean of 1, and larger for aspects under an even share.

    The divergence of a post is bounded, so a rare aspect would otherwise be cheapest to ignore.
    """
    rarity = len(shares) / shares.shape[1] / (shares.sum(axis=0) + 1)
    weights = shares @ np.maximum(rarity, 1) ** _RARE_POWER
    return weights / weights.mean()


def _start(
    topics: TopicModel,
    training: TrainingSet,
    vocabulary: Vocabulary,
    examples: Examples,
    life: TermTables | None,
    settings: FitSettings,
    selection: Selection,
) -> TermTables:
    """The starter model for the life aspects, and equation 8 of each term for any others."""
    if life and training.aspects == LIFE_ASPECTS:
        return life
    size = len(topics.terms)
    aspect_terms = (examples.present[:, :size].T @ (examples.weights[:, None] * examples.shares)).T
    scores = np.zeros((size, len(training.aspects)))
    for run in topics.runs:
        term_topics = TermTopics.topic_given_word(run.counts)
        associations = associate(
            aspect_terms,
            term_topics,
            on_logarithms=True,
            min_group_share=settings.min_group_share,
            selection=selection,
        )
        scores += term_scores(associations, term_topics)
    outside = ((0, len(vocabulary.terms) - size), (0, 0))
    shares = np.pad(normalized(scores), outside, constant_values=1 / scores.shape[1])
    floor = _EVIDENCE_FLOOR if has_vectors(training.languages) else _EVIDENCE_FLOOR_ALONE
    evidence = np.where(vocabulary.is_cue[:, None], CUE_EVIDENCE, np.e * (shares + floor))
    start = TermTables.of_evidence(
        evidence, life.idf if life else vocabulary.idf, len(training.languages)
    )
    if life:
        columns = [training.aspects.index(name) for name in LIFE_ASPECTS]
        for name in ("evidence", "context", "background", "bias"):
            getattr(start, name)[:, columns] = getattr(life, name)
    return start
