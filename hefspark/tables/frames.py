"""The rows of a pandas or Spark DataFrame, or of Parquet, as the cells that a file would hold."""

from __future__ import annotations

import datetime
import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from hefspark.store.locations import Location, Place
from hefspark.tables.delimited import Row

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

TableInput: TypeAlias = "Place | pd.DataFrame | DataFrame"
"""What a function takes as a side table: a path, or a pandas or Spark DataFrame."""

_EXACT_FLOATS = 2**53


def is_frame(given: object) -> bool:
    """Whether this is a pandas or Spark DataFrame. Neither package is imported to find out."""
    packages = filter(None, map(sys.modules.get, ("pandas", "pyspark.sql")))
    return isinstance(given, tuple(package.DataFrame for package in packages))


def is_parquet(location: Location) -> bool:
    """Whether this is a Parquet file, or a folder of them."""
    if location.is_dir():
        return any(file.location.name.endswith(".parquet") for file in location.files())
    return location.exists() and location.head(4) == b"PAR1"


def frame_rows(frame: Any, most: int) -> tuple[list[str], Iterator[Row]]:
    """The names and the first rows, numbered from 1. A pandas index with a name is a column."""
    if hasattr(frame, "sparkSession"):
        # Spark gives a timestamp in this machine's zone, and without it.
        is_moment = [kind == "timestamp" for _, kind in frame.dtypes]
        values = (
            [
                v.astimezone(datetime.UTC) if v and z else v
                for v, z in zip(row, is_moment, strict=True)
            ]
            for row in frame.limit(most).collect()
        )
        return frame.columns, _rows(values)
    frame = frame.head(most)
    if any(frame.index.names) or frame.index.inferred_type in ("datetime64", "date", "period"):
        frame = frame.reset_index(allow_duplicates=True)
    filled = frame.astype(object).where(frame.notna(), None)
    return [*map(str, frame.columns)], _rows(filled.itertuples(index=False, name=None))


def parquet_rows(location: Location) -> tuple[list[str], Iterator[Row]]:
    """The names and rows of a Parquet file or folder, read as they are asked for."""
    import pyarrow.dataset as ds

    def records() -> Iterator[Any]:
        with location.local_copy() as path:
            dataset = ds.dataset(path, partitioning="hive")
            yield dataset.schema.names
            for batch in dataset.to_batches(batch_size=1000, batch_readahead=0):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    values = records()
    return next(values), _rows(values)


def cell_text(value: Any) -> str:
    """A value as a cell would hold it. A list is written as JSON."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | set | dict):
        listed = list(value) if isinstance(value, set) else value
        return json.dumps(listed, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        # An id that has passed through a float shows as the rounded number that it has become.
        return str(int(value)) if abs(value) < _EXACT_FLOATS else f"{value:.14E}"
    return "" if value is None or value != value else str(value)


def _rows(records: Iterable[Iterable[Any]]) -> Iterator[Row]:
    return ((number, [*map(cell_text, record)]) for number, record in enumerate(records, 1))
