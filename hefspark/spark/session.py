"""The Spark session: the caller's if there is one, else one tuned for the job."""

from __future__ import annotations

import functools
import logging
import os
import shlex
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import psutil

from hefspark.settings import Settings
from hefspark.settings.secrets import split_properties
from hefspark.spark.class_archive import archive_options
from hefspark.spark.cluster import check_executors
from hefspark.spark.connect import is_local
from hefspark.spark.installation import check_installation
from hefspark.spark.properties import (
    DEFAULTS,
    defaults_text,
    local_defaults,
    write_private_properties,
)

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

KEEP_OBSERVATIONS = {
    "spark.sql.adaptive.optimizer.excludedRules": (
        "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation"
    )
}
"""Without this, Spark drops a plan whose shuffle turns out empty, and what it observed with it."""

_EVERY_CORE = "local[*]"
_SUBMIT_ARGUMENTS = "PYSPARK_SUBMIT_ARGS"
_SECONDS_TO_CANCEL = 3

_process_settings = ContextVar("settings", default=Settings())  # noqa: B039 (frozen)


def use_settings(settings: Settings) -> Settings:
    """Name the settings for a session that something starts unasked, such as opening a URI."""
    _process_settings.set(settings)
    return settings


def get_spark(settings: Settings | None = None, *, light: bool = False) -> SparkSession:
    """Return the running session, untouched, or a new one. `light`: the JVM will do little."""
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession
    from pyspark.sql.utils import is_remote

    if (
        SparkContext._active_spark_context is not None
        or is_remote()
        or "SPARK_REMOTE" in os.environ
    ):
        return SparkSession.getActiveSession() or SparkSession.builder.getOrCreate()
    settings = settings or _process_settings.get()
    for name in ("", "py4j.clientserver", "py4j.java_gateway"):
        logging.getLogger(name).addFilter(_is_not_of_an_interrupt)
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has started the JVM
        SparkContext._ensure_initialized()
    else:
        _launch_jvm(settings, light)
    given = dict(SparkConf().getAll())
    master = given.get("spark.master", _EVERY_CORE)
    if master == _EVERY_CORE:  # also what spark-submit says when it was given none
        master = settings.master or master
    local = local_defaults(master, settings) if is_local(master) else {}
    properties = {**DEFAULTS, **local, **settings.spark, **given, "spark.master": master}
    conf = SparkConf().setAll(list(properties.items()))
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, functools.partial(_interrupt, spark.sparkContext))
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
    """The file where the JVM that this process starts writes its own messages."""
    descriptor, name = tempfile.mkstemp(prefix="hefspark-", suffix=".log")
    os.close(descriptor)
    return Path(name)


def _launch_jvm(settings: Settings, light: bool) -> None:
    """Under a cluster master it gets no default of ours, which would hide spark-defaults.conf."""
    from pyspark import SparkConf, SparkContext

    check_installation()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    master = settings.master or settings.spark.get("spark.master", _EVERY_CORE)
    harmless, private = split_properties(settings.spark)
    properties = {**harmless, "spark.master": master}
    if is_local(master):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        ours = {**DEFAULTS, **local_defaults(master, settings)}
        # On a few cores, the optimising compiler takes more from the workers than it gives back.
        if light and settings.topics.engine != "mllib" and (os.cpu_count() or 1) <= 4:
            ours["spark.driver.defaultJavaOptions"] += " -XX:TieredStopAtLevel=1"
        ours["spark.driver.defaultJavaOptions"] += f" {archive_options()}"
        properties = {name: ours[name] for name in ours.keys() - private.keys()} | properties
    with ExitStack() as stack:
        if private:
            file = write_private_properties(private, defaults_text())
            stack.callback(file.unlink)
            others = os.environ.get(_SUBMIT_ARGUMENTS, "pyspark-shell")
            stack.callback(os.environ.__setitem__, _SUBMIT_ARGUMENTS, others)
            os.environ[_SUBMIT_ARGUMENTS] = f"--properties-file {shlex.quote(str(file))} {others}"
        with _output_to(spark_log()), _ending_new_processes_on_failure():
            SparkContext._ensure_initialized(conf=SparkConf().setAll(list(properties.items())))


@contextmanager
def _ending_new_processes_on_failure() -> Iterator[None]:
    """A JVM ignores Ctrl-C, and one that is left while it starts never notices that Python went."""
    earlier = set(psutil.Process().children(recursive=True))
    try:
        yield
    except BaseException:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process not in earlier:
                    process.kill()
        raise


def _interrupt(context: SparkContext, *_: object) -> NoReturn:
    """Cancel the jobs from another thread, since this one's connection to the JVM is in use."""

    def cancel() -> None:
        with suppress(Exception):
            context.cancelAllJobs()

    thread = threading.Thread(target=cancel, daemon=True)
    thread.start()
    thread.join(_SECONDS_TO_CANCEL)
    raise KeyboardInterrupt


def _is_not_of_an_interrupt(record: logging.LogRecord) -> bool:
    """Py4J logs tracebacks when Ctrl-C ends one of its calls, and as it closes that connection."""
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is None or "py4j" not in record.pathname


@contextmanager
def _output_to(path: Path) -> Iterator[None]:
    """Processes started inside keep the file as their output and error, so Spark stays quiet."""
    with path.open("ab") as log, ExitStack() as stack:
        for stream in (1, 2):
            original = os.dup(stream)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, stream)
            os.dup2(log.fileno(), stream)
        yield
