"""Progress: bars on a terminal, plain log lines elsewhere."""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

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
    tracker, finished = spark.sparkContext.statusTracker(), threading.Event()

    def follow_tasks(report: Report) -> None:
        while not finished.wait(1):
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()[:1])):
                report(stage.numCompletedTasks, stage.numTasks)

    def follow_jobs(report: Report) -> None:
        first = None
        while not finished.wait(1):
            for job in tracker.getActiveJobsIds()[:1]:
                first = job if first is None else first
                report(min(job - first, jobs - 1), jobs)

    follow = follow_jobs if jobs else follow_tasks

    with step(description) as report:
        follower = threading.Thread(target=follow, args=(report,), daemon=True)
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()


@contextmanager
def _lines(description: str) -> Iterator[Report]:
    last_line = time.monotonic()

    def report(done: float, total: float) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %d of %d", description, done, total)

    yield report


@contextmanager
def _bar(description: str) -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(description, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
