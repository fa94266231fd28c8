"""Telling a Spark Connect session, which has no RDDs, broadcasts or JVM, from a classic one."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hefspark.errors import SetupError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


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
    """The cores that Spark has. Connect does not tell, so there it is the client's."""
    return os.cpu_count() or 1 if is_connect(spark) else spark.sparkContext.defaultParallelism
