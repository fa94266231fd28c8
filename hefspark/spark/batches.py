"""Adding columns that Python computes, an Arrow batch at a time."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

_MAX_TEXT_BYTES = 16 << 20  # MeCab's output is some thirty times its input


class BatchWriter(Protocol):
    """Stores batches where they are made, and passes on only the columns named in `passed`."""

    @property
    def passed(self) -> tuple[str, ...]: ...

    def write(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]: ...


def column(name: str) -> Column:
    """The column of exactly this name, dots and backticks included."""
    return F.col(f"`{name.replace('`', '``')}`")


def empty_batch(frame: DataFrame) -> pa.RecordBatch:
    """Ask Spark for a batch of the frame with no rows, since its versions differ in types."""

    def emptied(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch([[pickle.dumps(batch.slice(0, 0))]], ["batch"])

    nulls = [F.lit(None).cast(field.dataType).alias(field.name) for field in frame.schema]
    one_row = frame.sparkSession.range(1, numPartitions=1).select(*nulls)
    return pickle.loads(one_row.mapInArrow(emptied, "batch binary").collect()[0]["batch"])


def add_columns(
    frame: DataFrame,
    fields: Sequence[StructField],
    compute: Callable[[pa.RecordBatch], Sequence[pa.Array]],
    drop: Sequence[str] = (),
    writer: BatchWriter | None = None,
) -> DataFrame:
    """`frame` less `drop`, then the `fields` that `compute` gives for each batch.

    With a `writer`, an action on the result writes those rows and sees only a few columns.
    """
    replaced = {name.lower() for name in (*drop, *(field.name for field in fields))}
    kept = [at for at, name in enumerate(frame.columns) if name.lower() not in replaced]
    schema = StructType([*(frame.schema[at] for at in kept), *fields])
    names = schema.names

    def extend(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for whole in batches:
            rows = max(1, len(whole) // (1 + whole.nbytes // _MAX_TEXT_BYTES))
            for batch in (whole.slice(start, rows) for start in range(0, len(whole), rows)):
                yield pa.record_batch([*map(batch.column, kept), *compute(batch)], names)

    if writer is None:
        return frame.mapInArrow(extend, schema)
    passed = StructType([schema[name] for name in writer.passed])
    return frame.mapInArrow(lambda batches: writer.write(extend(batches)), passed)
