"""Parquet tables that Spark, pandas, Polars and DuckDB open as they are."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.errors import InputError, StoredFormatError
from hefspark.spark.cluster import require_shared
from hefspark.store.locations import Location

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

_TIMESTAMP_TYPE = "spark.sql.parquet.outputTimestampType"
_ROW_GROUP_BYTES = 16 << 20  # a reader cannot share one group among cores


def write_table(
    frame: DataFrame, folder: Location, partition_by: str | list[str] | None = None
) -> None:
    """Write a DataFrame as Parquet parts with nothing else among them."""
    require_shared(frame.sparkSession, folder)
    with _microsecond_timestamps(frame.sparkSession):
        writer = frame.write.option("parquet.block.size", _ROW_GROUP_BYTES)
        writer.parquet(folder.uri, mode="overwrite", partitionBy=partition_by)
    for info in folder.files():
        if info.location.name.startswith(("_", ".")):
            info.location.delete()


def write_any_frame(frame: DataFrame | pd.DataFrame, folder: Location) -> None:
    """Write a user's Spark or pandas DataFrame as a table."""
    import pandas as pd

    if isinstance(frame, pd.DataFrame):
        write_small_table(from_pandas(frame), folder)
    else:
        write_table(frame, folder)


def from_pandas(frame: pd.DataFrame) -> pa.Table:
    """A user's frame as Arrow. A named index becomes a column, and mixed values become text."""
    if all(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The DataFrame has two columns called {name!r}. Rename one.")
    columns = {}
    for name, values in frame.items():
        try:
            column = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            column = pa.array(values.astype("string"), from_pandas=True)
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
        columns[str(name)] = column
    return pa.table(columns)


def stored(frame: DataFrame, folder: Location) -> DataFrame:
    """The frame as read back from `folder`, so that using it again does not compute it again."""
    write_table(frame, folder)
    return frame.sparkSession.read.schema(frame.schema).parquet(folder.pattern)


def write_small_table(table: pa.Table, folder: Location) -> None:
    """Write a table that the driver holds, as one part."""
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, coerce_timestamps="us", write_page_checksum=True)
    (folder / "part-00000.parquet").write_bytes(buffer.getvalue().to_pybytes())


def read_small_table(folder: Location) -> pa.Table:
    """Read a table that `write_small_table` wrote."""
    content = pa.BufferReader((folder / "part-00000.parquet").read_bytes())
    try:
        return pq.ParquetFile(content, page_checksum_verification=True).read()
    except (pa.ArrowException, OSError, ValueError):
        raise StoredFormatError(f"{folder} is damaged. Restore or rebuild it.") from None


@contextmanager
def _microsecond_timestamps(spark: SparkSession) -> Iterator[None]:
    """Spark has no write option for this, and the session may be the caller's."""
    before = spark.conf.get(_TIMESTAMP_TYPE)
    spark.conf.set(_TIMESTAMP_TYPE, "TIMESTAMP_MICROS")
    try:
        yield
    finally:
        spark.conf.set(_TIMESTAMP_TYPE, str(before))
