"""What shares are taken of: aspects, moods or topics, and the posts that count."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.model.columns import column_name
from hefspark.scores.filters import KINDS, OWN_WORDS, Filters
from hefspark.scores.names import find_name, named_aspects
from hefspark.scores.questions import Question
from hefspark.scores.sums import Sums
from hefspark.scores.table import Scores

NOT_SCORED, NO_TIME_OF_DAY, UNDATED = "not scored", "no time of day", "undated"

_NOT_OWN_WORDS = [kind for kind in KINDS if kind not in OWN_WORDS]


@dataclass(frozen=True)
class Measure:
    """`values` gives a (names, posts) array from a batch's `columns`: each post's part in each."""

    noun: str
    names: Sequence[str] | Sequence[int]
    columns: Sequence[str]
    values: Callable[[pa.RecordBatch], np.ndarray]

    @classmethod
    def of_aspects(cls, scores: Scores, chosen: Sequence[str] = ()) -> Measure:
        """The aspects that a user chose, or all of them."""
        names = named_aspects(chosen, scores.aspects) or scores.aspects
        columns = [column_name(name) for name in names]
        return cls(scores.noun, names, columns, partial(_stacked, columns))

    @classmethod
    def of_topics(cls, topics: Sequence[int]) -> Measure:
        """A post belongs wholly to its main topic."""
        return cls("topic", topics, ["topic"], partial(_is_topic, topics))


def counted_posts(
    scores: Scores, filters: Filters, by: Sequence[str] = ()
) -> tuple[Scores, dict[str, int]]:
    """The posts that shares count, and how many are left out for each reason.

    `scores` have passed `filters`. Unless those or the grouping `by` name kinds, retweets and
    automatic posts are left out. Grouping by hour leaves out posts that have only a day.
    """
    names_kinds = filters.kinds or find_name("kind", [*filters.where, *by])
    reasons = _Reasons(
        scored=column_name(scores.aspects[0]),
        by_kind=scores.has("kind") and not names_kinds,
        by_hour=scores.has("has_time") and bool(find_name("hour", by)),
    )
    counts = scores.ask(Question(reasons.columns, reasons.count, Sums.combine))
    found = zip(reasons.names, counts["posts"].sum(axis=1).astype(int).tolist(), strict=True)
    left_out = {reason: posts for reason, posts in found if posts}
    return scores.then(reasons.remove, reasons.columns) if left_out else scores, left_out


def without_aspects(filters: Filters) -> Filters:
    """In a table of aspects, `--aspect` chooses the rows and not the posts."""
    return replace(filters, aspects=())


@dataclass(frozen=True)
class _Reasons:
    """Why a post may be left out. It counts under the first reason that applies."""

    scored: str
    by_kind: bool
    by_hour: bool

    @property
    def columns(self) -> list[str]:
        return [self.scored, *["kind"] * self.by_kind, *["has_time"] * self.by_hour]

    @property
    def names(self) -> list[str]:
        return [*_NOT_OWN_WORDS * self.by_kind, NOT_SCORED, *[NO_TIME_OF_DAY] * self.by_hour]

    def count(self, batch: pa.RecordBatch) -> Sums:
        applies = self._applying(batch)
        firsts = applies.argmax(axis=0)[applies.any(axis=0)]
        return Sums({}, {"posts": np.bincount(firsts, minlength=len(applies))[:, None]})

    def remove(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.filter(pa.array(~self._applying(batch).any(axis=0)))

    def _applying(self, batch: pa.RecordBatch) -> np.ndarray:
        """(reasons, posts)"""
        kinds = _NOT_OWN_WORDS * self.by_kind
        tests = [pc.equal(batch["kind"].cast(pa.string()), kind) for kind in kinds]
        tests.append(batch[self.scored].is_null(nan_is_null=True))
        if self.by_hour:
            tests.append(pc.invert(batch["has_time"].cast(pa.bool_())))
        return np.array([test.fill_null(False).to_numpy(False) for test in tests], bool)


def _stacked(columns: Sequence[str], batch: pa.RecordBatch) -> np.ndarray:
    return np.array([batch[name].to_numpy(False) for name in columns])


def _is_topic(topics: Sequence[int], batch: pa.RecordBatch) -> np.ndarray:
    return np.equal.outer(topics, batch["topic"].to_numpy(False)).astype(np.float32)
