"""The label file itself: the paper's κ, and its Tables 2 and 7."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any, get_args

import numpy as np

from hefspark.aspects.associations import normalized
from hefspark.aspects.labels import Choice, Labels, TrainingSet
from hefspark.evaluation.measures import cohen_kappa, deviation, ratio


def training_set_rows(labels: Labels) -> list[dict[str, Any]]:
    rows = []
    for kind in get_args(TrainingSet):
        weights = labels.training_weights(kind)
        posts, shares = np.count_nonzero(weights, axis=0), ratio(weights.sum(axis=0), weights.sum())
        rows += [
            {"training_set": kind, "aspect": aspect, "posts": posts[at], "share": shares[at]}
            for at, aspect in enumerate(labels.aspects)
        ]
    return rows


def annotator_rows(labels: Labels) -> list[dict[str, Any]]:
    rows = []
    for annotator, by_post in _by_annotator(labels).items():
        counts = np.array([len(choices) for choices in by_post.values()])
        rows.append(
            {
                "annotator": annotator,
                "posts": len(counts),
                "mean_labels": counts.mean(),
                "sd_labels": deviation(counts),
                "one_label": np.count_nonzero(counts == 1),
                "two_labels": np.count_nonzero(counts == 2),
                "three_or_more": np.count_nonzero(counts >= 3),
            }
        )
    return rows


def agreement_rows(labels: Labels) -> list[dict[str, Any]]:
    by_annotator = _by_annotator(labels)
    # By post, since few of all the pairs in a crowd have one in common.
    shared: dict[tuple[str, str], list[int]] = defaultdict(list)
    for post, choices in enumerate(labels.choices):
        for pair in combinations(sorted({choice.annotator for choice in choices}), 2):
            shared[pair].append(post)

    def firsts(annotator: str, posts: list[int]) -> np.ndarray:
        own = replace(labels.subset(posts), choices=[by_annotator[annotator][at] for at in posts])
        return normalized(own.votes(firsts_only=True))

    return [
        {
            "first": first,
            "second": second,
            "posts": len(posts),
            "kappa": cohen_kappa(firsts(first, posts), firsts(second, posts)),
        }
        for (first, second), posts in sorted(shared.items())
    ]


def _by_annotator(labels: Labels) -> dict[str, dict[int, list[Choice]]]:
    found: dict[str, dict[int, list[Choice]]] = defaultdict(dict)
    for post, choices in enumerate(labels.choices):
        for choice in choices:
            found[choice.annotator].setdefault(post, []).append(choice)
    return dict(sorted(found.items()))
