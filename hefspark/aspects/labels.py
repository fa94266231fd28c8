"""Ranked labels from any number of annotators, and the training sets and targets they give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from hefspark.aspects.associations import normalized

TrainingSet = Literal["ranked", "multi", "single"]

USUAL_SMOOTHING = 0.22
"""The share of equation 9's constant in the targets of three annotators, as the paper has."""


class LabelledPost(NamedTuple):
    text: str
    id: str | None = None
    row: int = 0  # the first one that holds it in its file
    fold: str | None = None


class Choice(NamedTuple):
    """One annotator's choice of an aspect for a post."""

    annotator: str
    aspect: str
    rank: int = 1


@dataclass(frozen=True)
class Labels:
    """`choices[i]` are those for `posts[i]`. Arrays are (posts, aspects)."""

    source: str
    aspects: tuple[str, ...]
    posts: Sequence[LabelledPost]
    choices: Sequence[Sequence[Choice]]

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def texts(self) -> list[str]:
        return [post.text for post in self.posts]

    def subset(self, rows: Iterable[int]) -> Labels:
        rows = list(rows)
        posts, choices = [self.posts[i] for i in rows], [self.choices[i] for i in rows]
        return replace(self, posts=posts, choices=choices)

    def votes(self, *, firsts_only: bool = False) -> np.ndarray:
        """The sum of 1 / rank over annotators. Choices outside `aspects` are left out."""
        column = {aspect: number for number, aspect in enumerate(self.aspects)}
        votes = np.zeros((len(self), len(column)))
        for row, choices in enumerate(self.choices):
            for _, aspect, rank in choices:
                if aspect in column and (rank == 1 or not firsts_only):
                    votes[row, column[aspect]] += 1 / rank
        return votes

    def targets(self) -> np.ndarray:
        """The reciprocal-rank distribution of equations 9 and 10, smoothing included."""
        return normalized(self.votes() + 1 / len(self.aspects))

    def smoothing(self) -> float:
        """The mean share of a target that is equation 9's constant."""
        return float(np.mean(1 / (1 + self.votes().sum(axis=1))))

    def training_weights(self, training_set: TrainingSet) -> np.ndarray:
        """What each post teaches, whatever the number of annotators; a row of 0 is left out.

        ranked: the target less its smoothing. multi: 1 for each aspect that an annotator ranked
        first. single: 1 for the aspect that most annotators, and more than any other, ranked first.
        """
        if training_set == "ranked":
            return normalized(self.votes())
        firsts = self.votes(firsts_only=True)
        if training_set == "multi":
            return np.sign(firsts)
        annotators = np.array([len({c.annotator for c in choices}) for choices in self.choices])
        leaders = firsts == firsts.max(axis=1, keepdims=True)
        is_alone = leaders.sum(axis=1, keepdims=True) == 1
        return (leaders & is_alone & (2 * firsts > annotators[:, None])).astype(float)
