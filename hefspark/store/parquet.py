"""Parquet tables that Spark, pandas, Polars and DuckDB open as they are."""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.errors import InputError, SetupError, StoredFormatError
from hefspark.spark.cluster import ask_executors
from hefspark.spark.connect import is_connect, is_local
from hefspark.spark.session import with_properties
from hefspark.store.locations import LocalLocation, Location

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

_MICROSECONDS = {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"}  # no write option
_ROW_GROUP_BYTES = 16 << 20  # a reader cannot share one group among cores


def write_table(
    frame: DataFrame, folder: Location, partition_by: str | list[str] | None = None
) -> None:
    """Write a DataFrame as Parquet parts with nothing else among them."""
    require_shared(frame.sparkSession, folder)
    with with_properties(frame.sparkSession, _MICROSECONDS):
        writer = frame.write.option("parquet.block.size", _ROW_GROUP_BYTES)
        writer.parquet(folder.uri, mode="overwrite", partitionBy=partition_by)
    for info in folder.files():
        if info.location.name.startswith(("_", ".")):
            info.location.delete()


def require_shared(spark: SparkSession, folder: Location) -> None:
    """Refuse a folder that executors cannot see: they would write to their own disks instead."""
    if is_connect(spark) or is_local(spark.sparkContext.master):
        return
    if not isinstance(folder, LocalLocation):
        return
    marker = folder.parent / f".{uuid.uuid4().hex}"
    marker.write_bytes(b"")
    try:
        answers = ask_executors(spark, marker.exists)
    finally:
        marker.delete()
    if blind := [host for host, sees in answers if not sees]:
        place = folder.path.partition("/_hefspark/")[0]
        raise SetupError(
            f"{place} is on the driver's disk, which an executor on {blind[0]} cannot see. Give a "
            "URI that the whole cluster reaches, such as hdfs://... or s3a://..."
        )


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


def write_small_table(table: pa.Table, folder: Location, part: str = "00000") -> None:
    """Write a table that the driver holds, as one part."""
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, coerce_timestamps="us", write_page_checksum=True)
    (folder / f"part-{part}.parquet").write_bytes(buffer.getvalue().to_pybytes())


def read_small_table(folder: Location) -> pa.Table:
    """Read a table that `write_small_table` wrote."""
    content = pa.BufferReader((folder / "part-00000.parquet").read_bytes())
    try:
        return pq.ParquetFile(content, page_checksum_verification=True).read()
    except (pa.ArrowException, OSError, ValueError):
        raise StoredFormatError(f"{folder} is damaged. Restore or rebuild it.") from None
