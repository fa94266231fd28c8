"""Cross-validation of the methods and baselines on one set of topics and labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hefspark.aspects.associations import Associations
from hefspark.aspects.labels import Labels
from hefspark.aspects.training_set import TrainingSet, assemble
from hefspark.errors import LabelError
from hefspark.evaluation.embeddings import Embeddings
from hefspark.evaluation.experiment import Experiment, Task
from hefspark.evaluation.folds import Split, assign_folds, hold_out
from hefspark.evaluation.results import Evaluation, Predicted, Tested, evaluation_of
from hefspark.evaluation.variants import Variant, compared_variants, main_variants
from hefspark.model.term_tables import count_terms
from hefspark.settings import Settings
from hefspark.spark.executors import Spread, in_process
from hefspark.text.same_post import post_numbers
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
    """Test each method on each fold after training it on the others.

    `train_compared` gives an LDA run for each of `evaluate.topic_counts`.
    """
    tokenizer = open_tokenizer(topics.tokenizer)
    whole = assemble(labels, tokenizer, Variant("calibrated", "ranked").fit_settings(settings.fit))
    labels = replace(labels, aspects=whole.aspects)  # fit.starter=add brings its own
    variants = main_variants(settings, labels, starter_backs=whole.own_posts < len(whole.labels))
    compared = compared_variants(settings, topic_counts=train_compared is not None)
    everything = list(dict.fromkeys([*variants, *(variant for _, variant in compared)]))
    if any(variant.method in _WITH_STARTER for variant in everything):
        _check_apart_from_starter(labels, whole)
    folds = assign_folds(labels, settings.evaluate.folds, settings.seed)
    copies, most = post_numbers(labels.texts), settings.evaluate.training_posts
    splits = {str(f): hold_out(folds == f, copies, most, settings.seed) for f in np.unique(folds)}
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
        cleaned=cleaned.to_pylist(),
        groups=copies,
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

    tested = {}
    file_order = np.argsort(np.concatenate([split.test for split in splits.values()]))
    for variant in everything:
        parts = zip(*(done[variant, fold] for fold in splits), strict=True)
        predicted = Predicted(*(np.concatenate(part)[file_order] for part in parts))
        tested[variant] = Tested.against(labels, variant.method, variant.training_set, predicted)
    comparisons = pd.DataFrame(
        {
            "comparison": comparison,
            **tested[variant].key,
            "topics": variant.topic_count or topics.runs[0].spec.topic_count,
            "selection": variant.selection,
            **tested[variant].mean_errors(),
        }
        for comparison, variant in compared
    )
    cuts = _cut_tables({variant: done[variant, None] for variant in described}, labels.aspects)
    methods = [tested[variant] for variant in variants]
    evaluation = evaluation_of(labels, methods, folds, {**cuts, "comparisons": comparisons})
    return replace(evaluation, encoder=embeddings.speed if embeddings else None)


def _check_training_sets(labels: Labels, splits: dict[str, Split], variants: list[Variant]) -> None:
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
    numbers = post_numbers([*labels.texts, *whole.posts.cleaned[whole.own_posts :].to_pylist()])
    repeats = np.flatnonzero(np.isin(numbers[: len(labels)], numbers[len(labels) :]))
    if len(repeats) > max(1, _MOST_STARTER_REPEATS * len(labels)):
        raise LabelError(
            f"{len(repeats):,} posts of {labels.source}, such as row "
            f"{labels.posts[repeats[0]].row}, are in the starter set, which the model trains on. "
            "Remove them, or set fit.starter=off."
        )


def _cut_tables(
    associations: Mapping[Variant, Associations], aspects: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """`t_curve` and `topics_kept`: where each aspect's ranking of the topics is cut."""
    if not associations:
        return {}
    key, columns = ["method", "training_set", "aspect"], ("rank", "relevance", "t_value", "kept")
    curve = pd.concat(
        pd.DataFrame(
            dict(zip(key, (variant.method, variant.training_set, aspect), strict=True))
            | {name: getattr(found, name)[at] for name in columns}
        ).sort_values("rank")
        for variant, found in associations.items()
        for at, aspect in enumerate(aspects)
    )
    kept = curve.groupby(key, sort=False)["kept"].agg(topics="size", kept="sum")
    return {"topics_kept": kept.reset_index(), "t_curve": curve}
