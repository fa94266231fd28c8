"""What the two DAGs share: their settings, the day of a run, and how a job is submitted.

The settings are environment variables of Airflow's processes; docs/airflow.md lists them.
"""

import os
from datetime import datetime, timedelta
from pathlib import Path

import pendulum
from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk.types import DagRunProtocol

CHECKOUT = Path(os.environ.get("HEFSPARK_CHECKOUT", Path(__file__).resolve().parents[1]))
TIME_ZONE = os.environ.get("HEFSPARK_TIME_ZONE", "UTC")
RETRY_SECONDS = int(os.environ.get("HEFSPARK_RETRY_SECONDS", 600))


def setting(name: str) -> str:
    if not (value := os.environ.get(f"HEFSPARK_{name}")):
        raise ValueError(f"HEFSPARK_{name} is not set. See docs/airflow.md.")
    return value


def optional(flag: str, name: str) -> list[str]:
    return [flag, value] if (value := os.environ.get(f"HEFSPARK_{name}")) else []


def stored(name: str) -> str:
    return f"{setting('ROOT').rstrip('/')}/{name}"


def day_of(moment: datetime, offset: int = 0) -> str:
    return pendulum.instance(moment).in_timezone(TIME_ZONE).date().add(days=offset).isoformat()


def scoring_day(run: DagRunProtocol) -> str:
    """The day of the logical date, but never one that has not ended.

    The Trigger button gives the present as the logical date, and the command line gives none.
    """
    last_ended = day_of(run.run_after, -1)
    return min(day_of(run.logical_date), last_ended) if run.logical_date else last_ended


def job(name: str, *arguments: str) -> SparkSubmitOperator:
    """The master comes from the connection `spark_default`."""
    return SparkSubmitOperator(
        task_id=name,
        name=f"hefspark {name}",
        application=str(CHECKOUT / "jobs" / f"{name}.py"),
        application_args=[
            *arguments,
            *optional("--config", "CONFIG"),
            *("--set", f"time_zone={TIME_ZONE}"),
        ],
    )


DAG_OPTIONS = {
    "start_date": pendulum.datetime(2006, 1, 1, tz=TIME_ZONE),  # the earliest day to backfill
    "catchup": False,
    "max_active_runs": 1,  # a folder takes one writer at a time
    "default_args": {"retries": 3, "retry_delay": timedelta(seconds=RETRY_SECONDS)},
    "user_defined_macros": {"day_of": day_of, "scoring_day": scoring_day},
    "tags": ["hefspark"],
}
