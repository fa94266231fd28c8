"""From topics and labels to an aspect model. Plain arrays: an executor can run it too."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from hefspark.aspects.associations import (
    Associations,
    Selection,
    TermTopics,
    associate,
    normalized,
    term_scores,
)
from hefspark.aspects.calibration import Examples, calibrate
from hefspark.aspects.features import Vocabulary, term_features
from hefspark.aspects.labels import Labels
from hefspark.aspects.training_set import TrainingSet, assemble
from hefspark.model.aspect_model import AspectModel
from hefspark.model.encoder import encode, stored_name
from hefspark.model.main_topics import main_shares
from hefspark.model.term_tables import TermTables, count_terms
from hefspark.settings.model import FitSettings
from hefspark.text.same_post import post_hashes
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import LdaRun, TopicModel

Associated = tuple[Associations, np.ndarray]
"""One LDA run's associations, and the (terms, aspects) table that equation 8 sums."""

RunMapper = Callable[[Callable[[LdaRun], Associated], Sequence[LdaRun]], Iterable[Associated]]

_EVIDENCE_FLOOR = 0.01


class Fitted(NamedTuple):
    model: AspectModel
    associations: list[Associations]  # one for each LDA run
    own_posts: int
    starter_posts: int


def fit_model(
    topics: TopicModel,
    labels: Labels | None,
    settings: FitSettings,
    *,
    model_id: str = "",
    selection: Selection = "t-test",
    map_runs: RunMapper = map,
    embed: Callable[[str, list[str]], np.ndarray] = encode,
) -> Fitted:
    """`map_runs` and `embed` let the caller spread their work over Spark."""
    training = assemble(labels, open_tokenizer(topics.tokenizer), settings)
    aspect_terms = (count_terms(training.posts.terms, topics.terms).T * training.weights) @ (
        training.labels
    )
    associate_run = partial(_associate_run, aspect_terms.T, settings, selection)
    # The paper has one LDA: the first, which has the most topics.
    runs = topics.runs[:1] if settings.method == "paper" else topics.runs
    associations, scores = zip(*map_runs(associate_run, runs), strict=True)
    if settings.method == "paper":
        terms, tables = topics.terms, _paper_tables(scores[0], topics.idf, len(training.languages))
        encoder, encoder_weights = None, np.zeros((0, len(training.aspects)), np.float32)
    else:
        seed_languages = () if settings.starter == "off" else training.languages
        vocabulary = Vocabulary.build(topics, training.posts.terms, seed_languages)
        terms, encoder = vocabulary.terms, settings.encoder and stored_name(settings.encoder)
        examples = _examples(training, terms)
        if encoder:
            examples = examples._replace(
                embeddings=embed(encoder, training.posts.cleaned.to_pylist())
            )
        features = term_features(topics, vocabulary)
        base = _log_evidence(np.sum(scores, axis=0), len(terms))
        with threadpool_limits(1):  # the same sums, and so the same model, on any machine size
            tables, encoder_weights = calibrate(examples, features, base, vocabulary.idf)
    model = AspectModel(
        id=model_id,
        method=settings.method,
        aspects=list(training.aspects),
        languages=list(training.languages),
        tokenizer=topics.tokenizer,
        terms=terms,
        tables=tables,
        encoder=encoder,
        encoder_weights=encoder_weights,
        term_topics=main_shares(topics.runs[0].counts, len(terms)),
        topic_terms=topics.summary(),
        training_posts=pa.array(
            sorted(set(post_hashes(labels.texts if labels else []))), pa.string()
        ),
    )
    starter_posts = len(training.labels) - training.own_posts
    return Fitted(model, list(associations), training.own_posts, starter_posts)


def association_table(fitted: Fitted) -> pa.Table:
    """A row for each aspect and topic, with topics numbered as in the topic model."""
    aspects, tables, first_topic = np.array(fitted.model.aspects), [], 0
    for run, associations in enumerate(fitted.associations):
        aspect, topic = np.indices(associations.rank.shape).reshape(2, -1)
        keys = {
            "aspect": aspects[aspect],
            "run": np.full(len(topic), run),
            "topic": first_topic + topic,
        }
        values = {name: array.ravel() for name, array in vars(associations).items()}
        tables.append(pa.table({**keys, **values}))
        first_topic += associations.rank.shape[1]
    return pa.concat_tables(tables)


def _associate_run(
    aspect_terms: np.ndarray, settings: FitSettings, selection: Selection, run: LdaRun
) -> Associated:
    is_paper = settings.method == "paper"
    if is_paper:
        term_topics = TermTopics.word_given_topic(run.counts, run.spec.beta)
    else:
        term_topics = TermTopics.topic_given_word(run.counts)
    associations = associate(
        aspect_terms,
        term_topics,
        on_logarithms=not is_paper,
        min_group_share=settings.min_group_share,
        selection=selection,
    )
    return associations, term_scores(associations, term_topics).astype(np.float32)


def _paper_tables(scores: np.ndarray, idf: np.ndarray, languages: int) -> TermTables:
    nothing = np.zeros((languages, scores.shape[1]), np.float32)
    return TermTables(idf, scores, np.zeros_like(scores), nothing, nothing)


def _log_evidence(scores: np.ndarray, size: int) -> np.ndarray:
    """Each term's distribution by equation 8; an even one for terms that no topic has."""
    outside = ((0, size - len(scores)), (0, 0))
    shares = np.pad(normalized(scores), outside, constant_values=1 / scores.shape[1])
    return (np.log(shares + _EVIDENCE_FLOOR) + 1).astype(np.float32)


def _examples(training: TrainingSet, terms: pa.Array) -> Examples:
    language = training.posts.language.to_numpy(zero_copy_only=False)[:, None] == training.languages
    return Examples(
        present=count_terms(training.posts.terms, terms).sign(),
        language=language.astype(np.float32),
        embeddings=np.zeros((len(language), 0), np.float32),
        shares=normalized(training.labels),
        weights=training.weights,
    )
