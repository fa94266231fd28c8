"""`fit`: topics and labels to an aspect model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pyspark import SparkContext

from hefspark.aspects.fit import Associated, association_table, fit_model
from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.aspects.training_set import check_labels
from hefspark.errors import LabelError, SettingsError
from hefspark.model.encoder import encode, require_encoder_extra
from hefspark.model.explain import ASSOCIATIONS, TOPICS
from hefspark.model.term_tables import count_terms
from hefspark.settings import Settings
from hefspark.spark.progress import log, step
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest, fingerprint
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_small_table
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import LdaRun, TopicModel

_TEXTS_A_TASK = 1024


def load_labels(path: Place | None, settings: Settings) -> Labels | None:
    """Read and check all that `fit` needs besides topics, so that `run` can fail at once."""
    if settings.fit.encoder:
        require_encoder_extra()
        if settings.fit.method == "paper":
            raise SettingsError("The paper method has no use for --encoder. Leave one of them out.")
    labels = None if path is None else read_labels(path, settings, LIFE_ASPECTS)
    check_labels(labels, settings.fit)
    return labels


def fit(topics_folder: Place, labels: Labels | None, out: Place, settings: Settings) -> Manifest:
    topics = TopicModel.load(locate(topics_folder))

    def write(workspace: Workspace) -> dict[str, Any]:
        if labels:
            check_overlap(labels, topics)
        else:
            log.info("No --labels: using the model-written starter set for the 14 life aspects")
        # The work is small enough not to start a JVM for it, but uses one that is running.
        spread: dict[str, Any] = {}
        if context := SparkContext._active_spark_context:
            spread = {"map_runs": partial(_map_runs, context), "embed": partial(_embed, context)}
        with step("Fitting the aspect model"):
            fitted = fit_model(topics, labels, settings.fit, model_id=workspace.id, **spread)
        write_small_table(association_table(fitted), workspace.staging / ASSOCIATIONS)
        write_small_table(topics.summary(), workspace.staging / TOPICS)
        return {
            "topics": str(locate(topics_folder)),
            "topics_id": topics.id,
            "labels": {
                "file": labels.source if labels else None,
                "own": fitted.own_posts,
                "starter": fitted.starter_posts,
            },
            **fitted.model.save(workspace.staging),
        }

    used = [part for part in (labels, starter_labels()) if part]
    cache_key = (
        topics.id,
        settings.fit.model_dump(),
        [fingerprint(p.texts, p.choices) for p in used],
    )
    inputs = [locate(topics_folder), *([locate(labels.source)] if labels else [])]
    return Output(locate(out), "model").produce(write, settings, cache_key, inputs)


def check_overlap(labels: Labels, topics: TopicModel) -> None:
    """Topics can only help with posts that share terms with the corpus."""
    terms = open_tokenizer(topics.tokenizer)(labels.texts).terms
    apart = np.flatnonzero(np.diff(count_terms(terms, topics.terms).indptr) == 0)
    rows = ", ".join(str(labels.posts[index].row) for index in apart[:5])
    message = (
        f"{len(apart):,} of the {len(labels):,} posts in {labels.source} share no term with the "
        f"corpus (row {rows}{', ...' if len(apart) > 5 else ''})"
    )
    if len(apart) > 0.9 * len(labels):
        raise LabelError(f"{message}. Train the topics on posts in the language of the labels.")
    if len(apart):
        log.warning(message)


def _map_runs(
    context: SparkContext, associate: Callable[[LdaRun], Associated], runs: Sequence[LdaRun]
) -> list[Associated]:
    shared = [context.broadcast(run) for run in runs]
    numbers = context.parallelize(range(len(runs)), len(runs))
    associated = numbers.map(lambda number: associate(shared[number].value)).collect()
    for broadcast in shared:
        broadcast.destroy()
    return associated


def _embed(context: SparkContext, name: str, texts: list[str]) -> np.ndarray:
    batches = [texts[at : at + _TEXTS_A_TASK] for at in range(0, len(texts), _TEXTS_A_TASK)]
    return np.vstack(
        context.parallelize(batches, len(batches)).map(partial(encode, name)).collect()
    )
