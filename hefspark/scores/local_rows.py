"""Answering questions in this process, with a plain loop over Arrow batches."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from importlib.abc import MetaPathFinder
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hefspark.corpus.days import DAY
from hefspark.errors import StoredFormatError
from hefspark.scores.questions import JOINED_BY, A, Question, Transform
from hefspark.scores.sums import Sums
from hefspark.store.locations import Location
from hefspark.store.parquet import from_pandas, write_small_table

if TYPE_CHECKING:
    import pandas as pd

BATCH_ROWS = 1 << 20
_SMALL_BATCH = 20_000

Columns = Mapping[str, pa.ChunkedArray]


@dataclass(frozen=True)
class LocalRows:
    """A table whose columns are read when first asked for, and then kept in memory."""

    columns: list[str]
    read: Callable[[list[str]], Columns]
    _kept: dict[str, pa.ChunkedArray] = field(default_factory=dict)

    @classmethod
    def open_beside(cls, table: Location) -> LocalRows:
        root = Path(table.path)
        found = (path.relative_to(root) for path in sorted(root.rglob("*.parquet")))
        parts = [p for p in found if not any(n.startswith(("_", ".")) for n in p.parts)]

        def read(names: list[str]) -> Columns:
            with _damage_named(table):
                tables = [_read_part(root, part, names) for part in parts]
            whole = pa.concat_tables(tables, promote_options="permissive")
            return {name: whole[name] for name in names}

        if not parts:
            return cls([], read)
        with _damage_named(table):
            return cls([*pq.read_schema(root / parts[0]).names, *_partition(parts[0])], read)

    @classmethod
    def of_pandas(cls, frame: pd.DataFrame) -> LocalRows:
        """The frame's index serves as `id` if it has none."""
        frame = frame.rename(columns=str)
        frame = frame.reset_index(drop="id" not in frame.index.names or "id" in frame)
        if "id" not in frame:
            frame = frame.assign(id=frame.index.astype(str))

        def read(names: list[str]) -> Columns:
            table = from_pandas(frame[names])
            return {name: _plainly_typed(table[name]) for name in names}

        return cls(list(frame.columns), read)

    def joined(self, other: LocalRows, columns: Collection[str]) -> LocalRows:
        @functools.cache
        def places() -> pa.ChunkedArray | None:
            ours, theirs = (rows.table(JOINED_BY) for rows in (self, other))
            if ours["id"].equals(theirs["id"]):
                return None
            return pc.index_in(_join_key(ours), _join_key(theirs).combine_chunks())

        def read(names: list[str]) -> Columns:
            found: dict[str, pa.ChunkedArray] = {}
            if own := [name for name in names if name not in columns]:
                found |= dict(zip(own, self.table(own).columns, strict=True))
            if added := [name for name in names if name in columns]:
                table = other.table(added)
                table = table if places() is None else table.take(places())
                found |= dict(zip(added, table.columns, strict=True))
            return found

        return LocalRows([*self.columns, *columns], read)

    def table(self, names: Sequence[str]) -> pa.Table:
        if missing := [name for name in names if name not in self._kept]:
            fresh = pa.table(self.read(missing))
            if len(fresh) < _SMALL_BATCH * fresh.column(0).num_chunks:  # such as a part a day
                fresh = fresh.combine_chunks()
            self._kept.update(zip(fresh.column_names, fresh.columns, strict=True))
        return pa.table({name: self._kept[name] for name in names})

    def ask(self, question: Question[A], prepare: Transform) -> A:
        batches = map(prepare, self._batches(question.columns))
        if question.by_author:
            return question.answer(Sums.combine([*map(question.by_author, batches)]))
        return question.combine([*map(question.answer, batches)])

    def write(self, columns: Sequence[str], prepare: Transform, folder: Location) -> None:
        write_small_table(pa.Table.from_batches(map(prepare, self._batches(columns))), folder)

    def _batches(self, names: Sequence[str]) -> list[pa.RecordBatch]:
        table = self.table(names)
        return table.to_batches(BATCH_ROWS) or [pa.RecordBatch.from_pylist([], table.schema)]


@contextmanager
def without_pandas() -> Iterator[None]:
    """Keep Arrow from importing pandas, which it does at first use and which doubles the start.

    Only for a command's own process: Arrow may go on believing that there is no pandas.
    """
    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


@contextmanager
def _damage_named(table: Location) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError):
        raise StoredFormatError(f"{table} is damaged. Restore or rebuild it.") from None


def _read_part(root: Path, part: Path, names: Sequence[str]) -> pa.Table:
    """Read a file, with the columns that its folders give. Arrow's datasets would load pandas."""
    file = pq.ParquetFile(root / part)
    table = file.read(names)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, text in _partition(part).items():
        value = date.fromisoformat(text) if name == DAY else text
        columns[name] = pa.repeat(value, file.metadata.num_rows)
    return pa.table(columns)


def _partition(part: Path) -> dict[str, str]:
    return dict(folder.split("=", 1) for folder in part.parts[:-1] if "=" in folder)


def _join_key(table: pa.Table) -> pa.ChunkedArray:
    times = table["created_at"].cast(pa.timestamp("us", "UTC"), safe=False).cast(pa.int64())
    return pc.binary_join_element_wise(
        table["id"].cast(pa.string()), times.cast(pa.string()), " ", null_handling="replace"
    )


def _plainly_typed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """A category as its values."""
    is_coded = pa.types.is_dictionary(values.type)
    return values.cast(values.type.value_type) if is_coded else values
