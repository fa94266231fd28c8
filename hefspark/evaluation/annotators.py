"""Tables about the label file itself: the paper's κ, and its Tables 2 and 7."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import get_args

import numpy as np
import pandas as pd

from hefspark.aspects.associations import normalized
from hefspark.aspects.labels import Labels, TrainingSet
from hefspark.evaluation.measures import cohen_kappa


def training_set_table(labels: Labels) -> pd.DataFrame:
    def table(kind: TrainingSet) -> pd.DataFrame:
        weights = labels.training_weights(kind)
        posts, totals = np.count_nonzero(weights, axis=0), pd.Series(weights.sum(axis=0))
        columns = {"aspect": labels.aspects, "posts": posts, "share": totals / totals.sum()}
        return pd.DataFrame({"training_set": kind, **columns})

    return pd.concat(map(table, get_args(TrainingSet)))


def annotator_table(labels: Labels) -> pd.DataFrame:
    given = [(c.annotator, post) for post, choices in enumerate(labels.choices) for c in choices]
    counts = pd.DataFrame(given, columns=["annotator", "post"]).value_counts()
    table = counts.groupby("annotator").agg(
        posts="size",
        mean_labels="mean",
        sd_labels="std",
        one_label=lambda own: sum(own == 1),
        two_labels=lambda own: sum(own == 2),
        three_or_more=lambda own: sum(own >= 3),
    )
    return table.reset_index()


def agreement_table(labels: Labels) -> pd.DataFrame:
    # By post, since few of all the pairs in a crowd have one in common.
    shared: dict[tuple[str, str], list[int]] = defaultdict(list)
    for post, choices in enumerate(labels.choices):
        for pair in combinations(sorted({choice.annotator for choice in choices}), 2):
            shared[pair].append(post)

    def firsts(annotator: str, posts: list[int]) -> np.ndarray:
        own = [[c for c in labels.choices[at] if c.annotator == annotator] for at in posts]
        return normalized(replace(labels.subset(posts), choices=own).votes(firsts_only=True))

    rows = [
        (first, second, len(posts), cohen_kappa(firsts(first, posts), firsts(second, posts)))
        for (first, second), posts in sorted(shared.items())
    ]
    return pd.DataFrame(rows, columns=["first", "second", "posts", "kappa"])
