"""Shares of groups of posts, with confidence intervals that allow for their authors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError
from hefspark.scores.grouping import Grouping, memberships
from hefspark.scores.intervals import author_variance, share_interval
from hefspark.scores.measures import Measure
from hefspark.scores.questions import Question
from hefspark.scores.sums import AUTHOR, Sums, author_columns, authors
from hefspark.scores.table import Scores

MAX_ROWS = 1_000_000
"""The most groups times aspects, which is what a worksheet holds."""


@dataclass(frozen=True)
class Shares:
    """Groups in order, with null keys last. An array is (groups,) or (names, groups)."""

    measure: Measure
    groupings: Sequence[Grouping]
    sums: Sums

    @property
    def keys(self) -> dict[str, pa.Array]:
        """Each group's period or value, by the name of the grouping."""
        return {by.name: by.labels(self.sums.keys[by.name]) for by in self.groupings}

    @property
    def posts(self) -> np.ndarray:
        return self.sums["posts"]

    @property
    def authors(self) -> np.ndarray:
        return self.sums["authors"]

    @property
    def share(self) -> np.ndarray:
        return self.sums["shares"] / self.posts

    @property
    def post_variance(self) -> np.ndarray:
        """The variance of single posts."""
        return np.maximum(self.sums["squares"] / self.posts - self.share**2, 0)

    @property
    def variance(self) -> np.ndarray:
        """The variance of `share`, with authors as the units."""
        return author_variance(self._residuals, self.posts, self.authors)

    def interval(self, *, by_author: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The 95% interval. Without `by_author`, it speaks only for these very authors."""
        authors = self.authors if by_author else np.ones_like(self.authors)
        return share_interval(self.share, self._residuals, self.posts, authors)

    @property
    def _residuals(self) -> np.ndarray:
        sums, share = self.sums, self.share
        return sums["shares²"] - 2 * share * sums["shares·posts"] + share**2 * sums["posts²"]


def shares_by(scores: Scores, by: Sequence[str], measure: Measure) -> Shares:
    """The shares in each group of posts. `by` names periods or columns.

    Every post must be scored, as those of `counted_posts` are.
    """
    groupings = list(dict.fromkeys(Grouping.named(name, scores) for name in by))
    most = MAX_ROWS // len(measure.names)

    def combine(parts: Sequence[Sums]) -> Sums:
        return _first(Sums.combine(parts), most + 1)

    columns = [*author_columns(scores.columns), *measure.columns, *(g.column for g in groupings)]
    by_author = partial(_sums_by_author, groupings, measure)
    sums = scores.ask(Question(columns, partial(_moments, most + 1), combine, by_author))
    if len(sums) > most:
        raise InputError(
            f"--by {' '.join(by)} makes over {most:,} groups. Group by something coarser, or "
            f"choose fewer {measure.noun}s."
        )
    if groupings:
        order = [(name, "ascending") for name in sums.keys]
        sums = sums.take(pc.sort_indices(pa.table(sums.keys), order).to_numpy())
    return Shares(measure, groupings, sums)


def _sums_by_author(groupings: Sequence[Grouping], measure: Measure, batch: pa.RecordBatch) -> Sums:
    rows, keys = memberships(groupings, batch)
    keys[AUTHOR] = authors(batch) if isinstance(rows, slice) else authors(batch).take(rows)
    values = measure.values(batch)[:, rows]
    posts = {"posts": np.ones(values.shape[1]), "shares": values, "squares": values**2}
    return Sums(keys, posts).by(*keys)


def _moments(most: int, by_author: Sums) -> Sums:
    """The sums over a group's authors that a cluster-robust variance needs."""
    posts, shares = by_author["posts"], by_author["shares"]
    more = {"authors": np.ones(len(posts)), "posts²": posts**2}
    more |= {"shares²": shares**2, "shares·posts": shares * posts}
    groups = [name for name in by_author.keys if name != AUTHOR]
    return _first(Sums(by_author.keys, {**by_author.values, **more}).by(*groups), most)


def _first(sums: Sums, count: int) -> Sums:
    return sums.take(np.arange(count)) if len(sums) > count else sums
