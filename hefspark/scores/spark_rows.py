"""Answering questions on Spark. Only DataFrame calls are used, so Spark Connect can run them."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.scores.questions import JOINED_BY, A, Question, Transform
from hefspark.scores.sums import AUTHOR, Sums
from hefspark.spark.batches import column, empty_batch
from hefspark.store.locations import Location
from hefspark.store.parquet import write_table

_PARCELS = "bucket int, parcel binary"
_AUTHOR_BUCKETS, _ANSWER_BUCKETS = 256, 32
_COMBINED_AT_ONCE = 16

Batches = Iterator[pa.RecordBatch]


@dataclass(frozen=True)
class SparkRows:
    """A frame, and other frames of the same posts that are joined when a question needs them."""

    frame: DataFrame
    others: tuple[tuple[SparkRows, Collection[str]], ...] = ()

    @classmethod
    def open(cls, spark: SparkSession, table: Location) -> SparkRows:
        return cls(spark.read.parquet(table.pattern))

    @classmethod
    def of_frame(cls, frame: DataFrame) -> SparkRows:
        """The rows' numbers serve as `id` if the frame has none."""
        numbers = F.monotonically_increasing_id().cast("string")
        return cls(frame if "id" in frame.columns else frame.withColumn("id", numbers))

    @property
    def columns(self) -> list[str]:
        return [*self.frame.columns, *(name for _, names in self.others for name in names)]

    def open_beside(self, table: Location) -> SparkRows:
        return self.open(self.frame.sparkSession, table)

    def joined(self, other: SparkRows, columns: Collection[str]) -> SparkRows:
        return replace(self, others=(*self.others, (other, columns)))

    def ask(self, question: Question[A], prepare: Transform) -> A:
        """Each task answers for its rows. A shuffle then brings the answers down to a few."""
        answer, combine, by_author = question.answer, question.combine, question.by_author

        def first_round(batches: Batches) -> Batches:
            if by_author:
                for sums in _combined(map(by_author, map(prepare, batches)), Sums.combine):
                    yield from (_parcel(*part) for part in _by_bucket(sums))
            else:
                for found in _combined(map(answer, map(prepare, batches)), combine):
                    yield _parcel(0, found)

        def second_round(batches: Batches) -> Batches:
            parcels = (pickle.loads(p.as_py()) for batch in batches for p in batch["parcel"])
            for found in _combined(parcels, Sums.combine if by_author else combine):
                yield _parcel(0, answer(found) if by_author else found)

        frame = self._select(question.columns)
        parcels = frame.mapInArrow(first_round, _PARCELS)
        bucket = F.col("bucket") if by_author else F.spark_partition_id() % _ANSWER_BUCKETS
        gathered = parcels.withColumn("bucket", bucket).repartition("bucket")
        rows = gathered.mapInArrow(second_round, _PARCELS).collect()
        if rows:
            return combine([pickle.loads(row["parcel"]) for row in rows])
        nothing = prepare(empty_batch(frame))
        return answer(by_author(nothing) if by_author else nothing)

    def write(self, columns: Sequence[str], prepare: Transform, folder: Location) -> None:
        def prepared(batches: Batches) -> Batches:
            return map(prepare, batches)

        frame = self._select(columns)
        schema = from_arrow_schema(prepare(empty_batch(frame)).schema)
        write_table(frame.mapInArrow(prepared, schema), folder)

    def _select(self, names: Sequence[str]) -> DataFrame:
        frame, keys = self.frame, [f"_{key}" for key in JOINED_BY]
        for other, offered in self.others:
            if wanted := [column(name) for name in names if name in offered]:
                renamed = (F.col(key).alias(f"_{key}") for key in JOINED_BY)
                theirs = other.frame.select(*renamed, *wanted).dropDuplicates(keys)
                same_post = [F.col(key).eqNullSafe(F.col(f"_{key}")) for key in JOINED_BY]
                frame = frame.join(theirs, same_post, "left").drop(*keys)
        return frame.select(*map(column, names))


def _combined(parts: Iterable[A], combine: Callable[[Sequence[A]], A]) -> list[A]:
    """One answer, or none for no parts. As in a merge sort, a part is combined a few times only."""
    levels: list[list[A]] = [[]]
    for part in parts:
        levels[0].append(part)
        for depth, level in enumerate(levels):
            if len(level) == _COMBINED_AT_ONCE:
                levels.extend([[]] if depth + 1 == len(levels) else [])
                levels[depth + 1].append(combine(level))
                level.clear()
    left = [part for level in levels for part in level]
    return [combine(left)] if left else []


def _by_bucket(sums: Sums) -> Iterator[tuple[int, Sums]]:
    buckets = sums[AUTHOR] % _AUTHOR_BUCKETS
    for bucket in np.unique(buckets).tolist():
        yield bucket, sums.take(np.flatnonzero(buckets == bucket))


def _parcel(bucket: int, content: object) -> pa.RecordBatch:
    columns = [pa.array([bucket], pa.int32()), pa.array([pickle.dumps(content)], pa.binary())]
    return pa.record_batch(columns, ["bucket", "parcel"])
