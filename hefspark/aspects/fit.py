"""From topics, labels and keywords to an aspect model. Plain arrays: an executor can run it too."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from threadpoolctl import threadpool_limits

from hefspark.aspects.aspect_file import Aspect
from hefspark.aspects.associations import (
    Associations,
    Selection,
    TermTopics,
    associate,
    associate_by_shares,
    term_scores,
)
from hefspark.aspects.calibrated import Embed, Learned, fit_calibrated
from hefspark.aspects.keywords import KeywordReport
from hefspark.aspects.labels import Labels
from hefspark.aspects.training_set import TrainingSet, assemble
from hefspark.model.aspect_model import AspectModel
from hefspark.model.encoder import encode, stored_name
from hefspark.model.main_topics import main_shares
from hefspark.model.term_tables import TermTables, count_terms
from hefspark.settings.model import FitSettings
from hefspark.text.language import main_languages
from hefspark.text.same_post import post_hashes
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import LdaRun, TopicModel

_TERMS_A_POST = 8


class Fitted(NamedTuple):
    model: AspectModel
    associations: list[Associations]  # one for each LDA run
    training: TrainingSet
    penalty: float | None
    keywords: Sequence[KeywordReport]


def fit_model(
    topics: TopicModel,
    labels: Labels | None,
    settings: FitSettings,
    *,
    described: Sequence[Aspect] = (),
    model_id: str = "",
    selection: Selection = "t-test",
    embed: Embed = encode,
) -> Fitted:
    """Fit a model by the method in the settings. `embed` lets the caller spread the encoding."""
    in_sample = Counter([] if topics.sample_languages is None else topics.sample_languages.tolist())
    tokenizer = open_tokenizer(topics.tokenizer)
    training = assemble(labels, tokenizer, settings, described, main_languages(in_sample))
    with threadpool_limits(1):  # the same sums, and so the same model, on any machine size
        if settings.method == "paper":
            learned, associations = _fit_as_printed(topics, training, settings, selection)
        else:
            learned = fit_calibrated(topics, training, described, settings, selection, embed)
            associations = [_associate_with_model(run, learned.tables) for run in topics.runs]
    model = AspectModel(
        id=model_id,
        method=settings.method,
        aspects=list(training.aspects),
        languages=list(training.languages),
        tokenizer=topics.tokenizer,
        terms=learned.terms,
        tables=learned.tables,
        encoder=stored_name(settings.encoder) if settings.encoder and learned.penalty else None,
        encoder_weights=learned.encoder_weights,
        term_topics=main_shares(topics.runs[0].counts, len(learned.terms)),
        topic_terms=topics.summary(),
        training_posts=pa.array(
            sorted(set(post_hashes(labels.texts if labels else []))), pa.string()
        ),
    )
    return Fitted(model, associations, training, learned.penalty, learned.keywords)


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


def _fit_as_printed(
    topics: TopicModel, training: TrainingSet, settings: FitSettings, selection: Selection
) -> tuple[Learned, list[Associations]]:
    """Equations 1 to 8. The paper has one LDA: the first, which has the most topics."""
    run = topics.runs[0]
    term_topics = TermTopics.word_given_topic(run.counts, run.spec.beta)
    associations = associate(
        (count_terms(training.posts.terms, topics.terms).T @ training.labels).T,
        term_topics,
        on_logarithms=False,
        min_group_share=settings.min_group_share,
        selection=selection,
    )
    evidence = term_scores(associations, term_topics)
    tables = TermTables.of_evidence(evidence, topics.idf, len(training.languages), background=0)
    return Learned.without_encoder(topics.terms, tables), [associations]


def _associate_with_model(run: LdaRun, tables: TermTables) -> Associations:
    """Score an average post of each topic. It is no longer for a large topic."""
    tokens = run.counts.sum(axis=0)
    posts = sparse.csr_array(run.counts.T.multiply(_TERMS_A_POST / np.maximum(tokens, 1)[:, None]))
    posts.data = np.minimum(posts.data, 1)
    posts.resize(len(tokens), len(tables.idf))
    return associate_by_shares(tables.shares(posts, np.zeros(len(tokens), int)), tokens)
