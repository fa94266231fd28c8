"""Running independent tasks, in this process or on Spark."""

from collections.abc import Callable, Sequence
from typing import Any

from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark

Work = Callable[[Any, Any], Any]
Spread = Callable[[str, Work, Any, Sequence[Any]], list[Any]]
"""Takes a description, `work`, `shared` and tasks; gives `work(shared, task)` for each task."""


def in_process(description: str, work: Work, shared: Any, tasks: Sequence[Any]) -> list[Any]:
    return [work(shared, task) for task in tasks]


def on_spark(
    settings: Settings, description: str, work: Work, shared: Any, tasks: Sequence[Any]
) -> list[Any]:
    """Spark starts with the first call, so whatever is refused earlier is refused at once."""
    spark = get_spark(settings, light=True)
    broadcast = spark.sparkContext.broadcast(shared)
    try:
        with spark_step(spark, description):
            spread = spark.sparkContext.parallelize(tasks, len(tasks))
            return spread.map(lambda task: work(broadcast.value, task)).collect()
    finally:
        broadcast.destroy()


def batched(texts: Sequence[str], size: int) -> list[Sequence[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]
