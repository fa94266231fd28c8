"""Checks of a few seconds that the executors can do the job, before it starts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from hefspark.errors import SetupError
from hefspark.spark.progress import spark_step

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Answer = TypeVar("Answer")

# Their objects travel between the driver and executors, or they decide a post's terms.
_MUST_AGREE = (
    *("numpy", "scipy", "pyarrow", "numba"),
    *("fugashi", "simplemma", "eldc", "icu4py", "stopwordsiso"),
)


def check_executors(spark: SparkSession) -> None:
    """Refuse executors whose packages are not the driver's. Spark compares the Pythons itself."""
    packages = _MUST_AGREE

    # Nested, so that it travels whole to a Python that has no hefspark.
    def versions() -> dict[str, str]:
        from contextlib import suppress
        from importlib import import_module, metadata

        found = dict.fromkeys(("hefspark", *packages), "none")
        with suppress(ImportError):
            found["hefspark"] = import_module("hefspark").__version__
            found.update((name, metadata.version(name)) for name in packages)
        return found

    with spark_step(spark, "Checking the executors"):
        answers = ask_executors(spark, versions)
    for name, here in versions().items():
        for host, there in answers:
            if there[name].split(".")[:2] != here.split(".")[:2]:
                raise SetupError(
                    f"The driver has {name} {here}, but an executor on {host} has {there[name]}. "
                    "Start the job with `hefspark submit`, which ships the driver's packages."
                )


def ask_executors(spark: SparkSession, question: Callable[[], Answer]) -> list[tuple[str, Answer]]:
    """Ask with one task for each core. An executor that joins later is not asked."""

    def answer(_: int) -> tuple[str, Answer]:
        import socket

        return socket.gethostname(), question()

    tasks = spark.sparkContext.defaultParallelism
    return spark.sparkContext.parallelize(range(tasks), tasks).map(answer).collect()
