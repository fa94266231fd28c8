"""Running independent tasks, in this process or on Spark's executors."""

from collections.abc import Callable, Sequence
from typing import Any

from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark

Work = Callable[[Any, Any], Any]
Spread = Callable[[str, Work, Any, Sequence[Any]], list[Any]]
"""Takes a description, `work`, `shared` and tasks; gives `work(shared, task)` for each task."""


def in_process(description: str, work: Work, shared: Any, tasks: Sequence[Any]) -> list[Any]:
    """Do the tasks one after another, with no JVM."""
    return [work(shared, task) for task in tasks]


def on_spark(
    settings: Settings, description: str, work: Work, shared: Any, tasks: Sequence[Any]
) -> list[Any]:
    """Do each task as a Spark task, with `shared` broadcast once.

    Spark starts with the first call, so whatever is refused earlier is refused at once.
    """
    if not tasks:
        return []
    spark = get_spark(settings, light=True)
    broadcast = spark.sparkContext.broadcast(shared)
    try:
        with spark_step(spark, description):
            spread = spark.sparkContext.parallelize(tasks, len(tasks))
            return spread.map(lambda task: work(broadcast.value, task)).collect()
    finally:
        broadcast.destroy()


def on_running_spark(description: str, work: Work, shared: Any, tasks: Sequence[Any]) -> list[Any]:
    """Use Spark only if it is running already, for work that is not worth starting a JVM."""
    from pyspark import SparkContext

    if SparkContext._active_spark_context is None or len(tasks) < 2:
        return in_process(description, work, shared, tasks)
    return on_spark(Settings(), description, work, shared, tasks)


def batched(texts: Sequence[str], size: int) -> list[Sequence[str]]:
    """Cut texts into tasks of `size`; the last may be shorter."""
    return [texts[start : start + size] for start in range(0, len(texts), size)]
