"""Parquet written by local mode's Python workers, which spares a wide table the JVM's row loop."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import SparkSession

from hefspark.spark.connect import is_local
from hefspark.store.locations import LocalLocation, Location


@dataclass(frozen=True)
class WorkerWriter:
    folder: Path
    passed: tuple[str, ...]  # the columns that still go to Spark, to be counted

    @classmethod
    def if_possible(
        cls, spark: SparkSession, folder: Location, passed: tuple[str, ...]
    ) -> WorkerWriter | None:
        shares_disk = is_local(spark.sparkContext.master) and isinstance(folder, LocalLocation)
        return cls(Path(folder.path), passed) if shares_disk else None

    def write(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """One part for each partition that has rows; a retry overwrites it."""
        task, part = TaskContext.get(), None
        with ExitStack() as stack:
            for batch in batches:
                if part is None:
                    self.folder.mkdir(parents=True, exist_ok=True)
                    path = self.folder / f"part-{task.partitionId() if task else 0:05}.parquet"
                    part = stack.enter_context(_open_part(path, batch.schema))
                part.write_batch(batch.cast(part.schema))
                yield batch.select(list(self.passed))


def _open_part(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    # Spark labels instants with the session's zone, which may be the caller's.
    in_utc = [
        field.with_type(pa.timestamp("us", "UTC")) if getattr(field.type, "tz", None) else field
        for field in schema
    ]
    repetitive = ["user_id", "lang", "model_id", "aspect", "aspects.list.element"]
    return pq.ParquetWriter(path, pa.schema(in_utc), use_dictionary=repetitive)
