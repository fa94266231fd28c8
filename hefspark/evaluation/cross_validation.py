"""Cross-validation of the methods and baselines on one set of topics and labels."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hefspark.aspects.associations import Associations
from hefspark.aspects.labels import Labels
from hefspark.aspects.training_set import TrainingSet, assemble
from hefspark.errors import LabelError
from hefspark.evaluation.embeddings import Embeddings
from hefspark.evaluation.experiment import Experiment, Task
from hefspark.evaluation.folds import assign_folds, text_numbers
from hefspark.evaluation.results import Evaluation, Predicted, Result, Row, as_tables, summarize
from hefspark.evaluation.variants import Variant, compared_variants, main_variants
from hefspark.model.term_tables import count_terms
from hefspark.settings import Settings
from hefspark.spark.executors import Spread, in_process
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

_MOST_STARTER_REPEATS = 0.02  # of the labelled posts; a few short ones match by chance
_WITH_STARTER = ("calibrated", "calibrated_no_encoder")


def cross_validate(
    topics: TopicModel,
    labels: Labels,
    settings: Settings,
    *,
    spread: Spread = in_process,
    train_compared: Callable[[], TopicModel] | None = None,
) -> Evaluation:
    """`train_compared` gives an LDA run for each of `evaluate.topic_counts`."""
    tokenizer = open_tokenizer(topics.tokenizer)
    whole = assemble(labels, tokenizer, Variant("calibrated", "ranked").fit_settings(settings.fit))
    labels = replace(labels, aspects=whole.aspects)  # fit.starter=add brings its own
    variants = main_variants(settings, labels, starter_backs=whole.own_posts < len(whole.labels))
    compared = compared_variants(settings, topic_counts=train_compared is not None)
    everything = list(dict.fromkeys([*variants, *(variant for _, variant in compared)]))
    if any(variant.method in _WITH_STARTER for variant in everything):
        _check_apart_from_starter(labels, whole)
    folds = assign_folds(labels, settings.evaluate.folds, settings.seed)
    splits = {str(fold): _split(folds, fold, settings) for fold in np.unique(folds)}
    _check_training_sets(labels, splits, everything)

    cleaned, _, terms = tokenizer(labels.texts)
    embeddings = None
    if settings.fit.encoder:
        texts = [*cleaned.to_pylist(), *whole.posts.cleaned.to_pylist()]
        embeddings = Embeddings.compute(settings.fit.encoder, texts, spread)
    experiment = Experiment(
        topics=topics,
        compared_topics=train_compared() if train_compared else None,
        labels=labels,
        counts=count_terms(terms, pc.unique(terms.flatten())).astype(float),
        groups=text_numbers(labels.texts),
        splits=splits,
        embeddings=embeddings,
        settings=settings.fit,
        seed=settings.seed,
    )
    described = [variant for variant in variants if variant.method in ("calibrated", "paper")]
    tasks: list[Task] = [(variant, None) for variant in described]
    tasks += [(variant, fold) for variant in everything for fold in splits]
    outputs = spread("Cross-validating", Experiment.run, experiment, tasks)
    done: dict[Task, Any] = dict(zip(tasks, outputs, strict=True))

    targets, results = labels.targets(), {}
    file_order = np.argsort(np.concatenate([test for _, test in splits.values()]))
    for variant in everything:
        parts = zip(*(done[variant, fold] for fold in splits), strict=True)
        predicted = Predicted(*(np.concatenate(part)[file_order] for part in parts))
        results[variant] = Result.measure(variant.method, variant.training_set, predicted, targets)
    details, tables = summarize(labels, [results[variant] for variant in variants], folds)
    if embeddings:
        details["encoder"] = {"name": embeddings.name, "posts_a_second": embeddings.posts_a_second}
    rows: dict[str, list[Row]] = {"topics_kept": [], "t_curve": []}
    for variant in described:
        _describe(rows, results[variant].key, done[variant, None], labels.aspects)
    rows["comparisons"] = [
        {
            "comparison": comparison,
            **results[variant].key,
            "topics": variant.topic_count or topics.runs[0].spec.topic_count,
            "selection": variant.selection,
            **results[variant].mean_errors(),
        }
        for comparison, variant in compared
    ]
    return Evaluation(details, {**tables, **as_tables(rows)})


def _split(folds: np.ndarray, fold: str, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    test = np.flatnonzero(folds == fold)
    train = np.random.default_rng([settings.seed, test[0]]).permutation(
        np.flatnonzero(folds != fold)
    )
    return np.sort(train[: settings.evaluate.training_posts]), test


def _check_training_sets(
    labels: Labels, splits: dict[str, tuple[np.ndarray, np.ndarray]], variants: list[Variant]
) -> None:
    for kind in dict.fromkeys(variant.training_set for variant in variants):
        weights = labels.training_weights(kind)
        for fold, (train, _) in splits.items():
            if not weights[train].any():
                raise LabelError(
                    f"Without fold {fold}, {labels.source} has no post for the {kind} training "
                    "set. Label more posts, or choose others in evaluate.training_sets."
                )


def _check_apart_from_starter(labels: Labels, whole: TrainingSet) -> None:
    """The starter set is in every training fold, so a post of its own is never held out."""
    numbers = text_numbers([*labels.texts, *whole.posts.cleaned[whole.own_posts :].to_pylist()])
    repeats = np.flatnonzero(np.isin(numbers[: len(labels)], numbers[len(labels) :]))
    if len(repeats) > max(1, _MOST_STARTER_REPEATS * len(labels)):
        raise LabelError(
            f"{len(repeats):,} posts of {labels.source}, such as row "
            f"{labels.posts[repeats[0]].row}, are in the starter set, which the model trains on. "
            "Remove them, or set fit.starter=off."
        )


def _describe(
    rows: dict[str, list[Row]], key: Row, found: Associations, aspects: Collection[str]
) -> None:
    """Add the rows of `topics_kept` and `t_curve`."""
    for at, aspect in enumerate(aspects):
        kept, named = found.kept[at], {**key, "aspect": aspect}
        rows["topics_kept"].append({**named, "topics": len(kept), "kept": kept.sum()})
        columns = {n: getattr(found, n)[at] for n in ("rank", "relevance", "t_value", "kept")}
        rows["t_curve"] += [
            {**named, **{name: values[topic] for name, values in columns.items()}}
            for topic in np.argsort(found.rank[at])
        ]
