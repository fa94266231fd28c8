"""What kind of session this is: local, on a cluster, or Spark Connect, which has no RDDs."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from hefspark.errors import SetupError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_UNLIMITED_EXECUTORS, _MOST_EXECUTORS = 32, 500


def is_local(master: str | None) -> bool:
    """Whether a master runs everything on this machine."""
    return bool(re.fullmatch(r"local(\[.*\])?", master or ""))


def is_connect(session_or_frame: object) -> bool:
    """Whether a session, or a DataFrame's, is Spark Connect's."""
    return type(session_or_frame).__module__.startswith("pyspark.sql.connect")


def require_classic(session_or_frame: object, what: str) -> None:
    """Refuse at once what needs RDDs or the JVM."""
    if is_connect(session_or_frame):
        raise SetupError(
            f"{what} cannot run over Spark Connect, which has no RDDs. Use a classic session, "
            "or the DataFrame functions in docs/python.md."
        )


def core_count(spark: SparkSession) -> int:
    """The cores that a job can count on, with executors that are still to come.

    Spark Connect does not tell, so there it is the client's.
    """
    if is_connect(spark):
        return os.cpu_count() or 1
    context = spark.sparkContext
    get = context.getConf().get
    if is_local(context.master) or get("spark.default.parallelism"):
        return context.defaultParallelism
    executors = int(get("spark.executor.instances") or 0)
    if str(get("spark.dynamicAllocation.enabled")).lower() == "true":
        most = int(get("spark.dynamicAllocation.maxExecutors") or _UNLIMITED_EXECUTORS)
        executors = max(executors, min(most, _MOST_EXECUTORS))
    return max(context.defaultParallelism, executors * int(get("spark.executor.cores") or 1))
