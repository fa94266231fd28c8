"""What the two DAGs share: their settings, the day of a run, and how a job is submitted.

The settings are environment variables of Airflow's processes; docs/airflow.md lists them.
"""

import os
from datetime import datetime, timedelta
from pathlib import Path

import pendulum
from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

CHECKOUT = Path(os.environ.get("HEFSPARK_CHECKOUT", Path(__file__).resolve().parents[1]))
TIME_ZONE = os.environ.get("HEFSPARK_TIME_ZONE", "UTC")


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
    "default_args": {"retries": 3, "retry_delay": timedelta(minutes=10)},
    "user_defined_macros": {"day_of": day_of},
    "tags": ["hefspark"],
}
