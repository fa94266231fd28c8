"""A question about posts, which a plain loop and Spark both answer with the same code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

import pyarrow as pa

from hefspark.scores.sums import Sums
from hefspark.store.locations import Location

A = TypeVar("A")
Transform = Callable[[pa.RecordBatch], pa.RecordBatch]

JOINED_BY = ("id", "created_at")
"""What ties a post to its row in another stored table. An id alone may be a row's number."""


@dataclass(frozen=True)
class Question(Generic[A]):
    """`answer` answers for one batch, which may be empty, and `combine` makes one of several.

    An answer must stay small however many posts there are. What grows with the authors is no
    answer: `by_author` turns a batch into `Sums` with the key `AUTHOR`, and `answer` then gets
    those in place of batches, with all the rows of an author added up and in one call.
    """

    columns: Sequence[str]
    answer: Callable[[Any], A]
    combine: Callable[[Sequence[A]], A]
    by_author: Callable[[pa.RecordBatch], Sums] | None = None


class Rows(Protocol):
    """A table and the engine that reads it. `prepare` is applied to every batch first."""

    @property
    def columns(self) -> list[str]: ...

    def open_beside(self, table: Location) -> Self:
        """Open a Parquet table with the same engine."""

    def joined(self, other: Self, columns: Collection[str]) -> Self:
        """These rows, with columns of the same posts in `other`. Only those asked for are read."""

    def ask(self, question: Question[A], prepare: Transform) -> A: ...

    def write(self, columns: Sequence[str], prepare: Transform, folder: Location) -> None:
        """Write the prepared rows as a Parquet table."""
