"""Progress: bars on a terminal, plain log lines elsewhere."""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from hefspark.spark.connect import is_connect

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger("hefspark")

Report = Callable[[float, float], None]
"""Called with the work done and the work in all."""

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def step(description: str) -> Iterator[Report]:
    """Show one step of a job while it runs, and its time when it ends."""
    started = time.monotonic()
    on_terminal = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    with (_bar if on_terminal else _lines)(description) as report:
        yield report
    log.info("%s: done in %.1f s", description, time.monotonic() - started)


@contextmanager
def spark_step(spark: SparkSession, description: str, jobs: int = 0) -> Iterator[None]:
    """A step whose progress is that of the running stage, or of about so many Spark `jobs`."""
    if is_connect(spark):  # which does not tell how its tasks stand
        with step(description):
            yield
        return
    tracker, first_job = spark.sparkContext.statusTracker(), None

    def follow_tasks() -> None:
        for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()[:1])):
            report(stage.numCompletedTasks, stage.numTasks)

    def follow_jobs() -> None:
        nonlocal first_job
        for job in tracker.getActiveJobsIds()[:1]:
            first_job = job if first_job is None else first_job
            report(min(job - first_job, jobs - 1), jobs)

    with step(description) as report, _every(1, follow_jobs if jobs else follow_tasks):
        yield


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    finished = threading.Event()

    def repeat() -> None:
        with suppress(Exception):  # such as the JVM's end, which the step itself reports
            while not finished.wait(seconds):
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


@contextmanager
def _lines(description: str) -> Iterator[Report]:
    state = "working"

    def report(done: float, total: float) -> None:
        nonlocal state
        state = f"{done:.0f} of {total:.0f}"

    with _every(_SECONDS_BETWEEN_LINES, lambda: log.info("%s: %s", description, state)):
        yield report


@contextmanager
def _bar(description: str) -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(description, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
