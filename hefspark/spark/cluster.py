"""Checks of a few seconds that the executors can do the job, before it starts."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from hefspark.errors import SetupError
from hefspark.spark.progress import spark_step
from hefspark.store.locations import LocalLocation, Location

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Answer = TypeVar("Answer")

# Their objects travel between the driver and executors, or they decide a post's terms.
_MUST_AGREE = ("numpy", "scipy", "pyarrow", "numba", "fugashi", "simplemma", "eldc")


def is_local(master: str | None) -> bool:
    return bool(re.fullmatch(r"local(\[.*\])?", master or ""))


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
        answers = _ask_executors(spark, versions)
    for name, here in versions().items():
        for host, there in answers:
            if there[name].split(".")[:2] != here.split(".")[:2]:
                raise SetupError(
                    f"The driver has {name} {here}, but an executor on {host} has {there[name]}. "
                    "Start the job with scripts/submit.sh, which ships the driver's packages."
                )


def require_shared(spark: SparkSession, folder: Location) -> None:
    """Executors that write to their own disks would report success and leave nothing here."""
    if is_local(spark.sparkContext.master) or not isinstance(folder, LocalLocation):
        return
    marker = folder.parent / f".{uuid.uuid4().hex}"
    marker.write_bytes(b"")
    try:
        answers = _ask_executors(spark, marker.exists)
    finally:
        marker.delete()
    if blind := [host for host, sees in answers if not sees]:
        place = folder.path.partition("/_hefspark/")[0]
        raise SetupError(
            f"{place} is on the driver's disk, which an executor on {blind[0]} cannot see. Give a "
            "URI that the whole cluster reaches, such as hdfs://... or s3a://..."
        )


def _ask_executors(spark: SparkSession, question: Callable[[], Answer]) -> list[tuple[str, Answer]]:
    """One task for each core. Spark places them, so an executor that joins later is not asked."""

    def answer(_: int) -> tuple[str, Answer]:
        import socket

        return socket.gethostname(), question()

    tasks = spark.sparkContext.defaultParallelism
    return spark.sparkContext.parallelize(range(tasks), tasks).map(answer).collect()
