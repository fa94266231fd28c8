"""Bringing what executors found to the driver."""

import functools
import pickle
from collections.abc import Callable, Iterator
from typing import TypeVar

import pyarrow as pa
from pyspark import AccumulatorParam
from pyspark.sql import DataFrame

from hefspark.spark.connect import core_count

Summary = TypeVar("Summary")

_TASKS_A_CORE = 4


def reduce_batches(
    frame: DataFrame,
    summarize: Callable[[pa.RecordBatch], Summary],
    merge: Callable[[Summary, Summary], Summary],
    nothing: Summary,
) -> Summary:
    """Executors summarize and merge Arrow batches. The driver merges a few summaries a core."""

    def for_task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        merged = functools.reduce(merge, map(summarize, filter(len, batches)), nothing)
        yield pa.record_batch([pa.array([pickle.dumps(merged)])], ["summary"])

    tasks = _TASKS_A_CORE * core_count(frame.sparkSession)
    rows = frame.coalesce(tasks).mapInArrow(for_task, "summary binary").collect()
    return functools.reduce(merge, (pickle.loads(row["summary"]) for row in rows), nothing)


class KeyedResults(AccumulatorParam[dict]):
    """Merges dictionaries, so a task that Spark repeats is not counted twice."""

    def zero(self, value: dict) -> dict:
        return {}

    def addInPlace(self, value1: dict, value2: dict) -> dict:
        value1.update(value2)
        return value1
