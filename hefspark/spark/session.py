"""The Spark session: the caller's if there is one, else one tuned for the job."""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from hefspark.errors import SetupError
from hefspark.settings import Settings
from hefspark.spark.cluster import check_executors, is_local

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_MIN_JAVA = 17
_EVERY_CORE = "local[*]"
# Spark waits for ever on a result whose thread ran out of memory, so the JVM must exit then.
_LOCAL_JAVA_OPTIONS = (
    "-XX:+UseParallelGC -XX:+UseTransparentHugePages -Xms1g -XX:+ExitOnOutOfMemoryError"
)

# Under a cluster master these give way to whatever the user has set.
_DEFAULTS = {
    "spark.app.name": "hefspark",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "25000",
    # With any lower limit, Spark 4 measures every column after every row.
    "spark.sql.execution.arrow.maxBytesPerBatch": str(2**31 - 1),
    "spark.driver.maxResultSize": "0",
    "spark.rdd.compress": "false",  # the sampler's state is rewritten every round
    "spark.broadcast.compress": "false",
    # Workers reuse their large buffers instead of faulting in new pages for every task.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(256 << 20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(512 << 20),
}

KEEP_OBSERVATIONS = {
    "spark.sql.adaptive.optimizer.excludedRules": (
        "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation"
    )
}
"""Without this, Spark drops a plan whose shuffle turns out empty, and what it observed with it."""

_process_settings = ContextVar("settings", default=Settings())  # noqa: B039 (frozen)


def use_settings(settings: Settings) -> Settings:
    """Name the settings for a session that something starts unasked, such as opening a URI."""
    _process_settings.set(settings)
    return settings


def get_spark(settings: Settings | None = None, *, light: bool = False) -> SparkSession:
    """The running session, untouched, or a new one. `light`: the JVM will do little."""
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    if SparkContext._active_spark_context is not None:
        return SparkSession.getActiveSession() or SparkSession.builder.getOrCreate()
    settings = settings or _process_settings.get()
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has started the JVM
        SparkContext._ensure_initialized()
    else:
        _launch_jvm(settings, light)
    given = dict(SparkConf().getAll())
    master = given.get("spark.master", _EVERY_CORE)
    if master == _EVERY_CORE:  # also what spark-submit says when it was given none
        master = settings.master or master
    local = local_defaults(master, settings) if is_local(master) else {}
    properties = {**_DEFAULTS, **local, **settings.spark, **given, "spark.master": master}
    conf = SparkConf().setAll(list(properties.items()))
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    if not local:
        check_executors(spark)
    return spark


@contextmanager
def with_properties(spark: SparkSession, properties: Mapping[str, str]) -> Iterator[None]:
    """Set SQL properties for a while, since the session may be the caller's."""
    before = {name: spark.conf.get(name, None) for name in properties}
    try:
        for name, value in properties.items():
            spark.conf.set(name, value)
        yield
    finally:
        for name, earlier in before.items():
            spark.conf.unset(name) if earlier is None else spark.conf.set(name, earlier)


@functools.cache
def spark_log() -> Path:
    """Where the JVM that this process starts writes its own messages."""
    descriptor, name = tempfile.mkstemp(prefix="hefspark-", suffix=".log")
    os.close(descriptor)
    return Path(name)


def local_defaults(master: str, settings: Settings) -> dict[str, str]:
    asked = re.search(r"\d+", master)
    cores = int(asked.group()) if asked else os.cpu_count() or 1
    half_of_memory = psutil.virtual_memory().total // 2**21
    # MLlib keeps dense matrices in the JVM; the other stages only pass batches through it.
    is_mllib = settings.topics.engine == "mllib"
    heap_mb = half_of_memory if is_mllib else min(2048 + 256 * cores, half_of_memory)
    return {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.driver.memory": f"{heap_mb}m",
        "spark.driver.defaultJavaOptions": _LOCAL_JAVA_OPTIONS,
        "spark.sql.shuffle.partitions": str(2 * cores),
        "spark.locality.wait": "0",
        "spark.python.daemon.module": "hefspark.spark.daemon",
    }


def _launch_jvm(settings: Settings, light: bool) -> None:
    """Under a cluster master it gets no default of ours, which would hide spark-defaults.conf."""
    from pyspark import SparkConf, SparkContext

    find_java()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    master = settings.master or settings.spark.get("spark.master", _EVERY_CORE)
    properties = {**settings.spark, "spark.master": master}
    if is_local(master):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        properties = {**_DEFAULTS, **local_defaults(master, settings), **properties}
        # On a few cores, the optimising compiler takes more from the workers than it gives back.
        if light and settings.topics.engine != "mllib" and (os.cpu_count() or 1) <= 4:
            properties["spark.driver.defaultJavaOptions"] += " -XX:TieredStopAtLevel=1"
    with _stderr_to(spark_log()):
        SparkContext._ensure_initialized(conf=SparkConf().setAll(list(properties.items())))


@contextmanager
def _stderr_to(path: Path) -> Iterator[None]:
    """Processes started inside keep the file as their standard error, so Spark stays quiet."""
    original = os.dup(2)
    log = os.open(path, os.O_WRONLY | os.O_APPEND)
    try:
        os.dup2(log, 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(log)


def find_java() -> None:
    """Point Spark at the Java that `make setup` installed, or check the one it will use."""
    installed_by_setup = Path(sys.prefix, "java", "lib", "jvm")
    if installed_by_setup.is_dir():
        os.environ["JAVA_HOME"] = str(installed_by_setup)
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    remedy = f"Install Java {_MIN_JAVA} or later (`make setup` does), or point JAVA_HOME at it."
    if java is None:
        place = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise SetupError(f"Spark needs Java, and there is none {place}. {remedy}")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    if version is None or int(version[1]) < _MIN_JAVA:
        found = f"is Java {version[1]}" if version else "does not start"
        raise SetupError(f"{java} {found}. {remedy}")
