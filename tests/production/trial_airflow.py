"""Both DAGs under Airflow's own scheduler and API server: `make trial-airflow`."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd

import hefspark

ZONE = "Asia/Tokyo"
SETTINGS = """
topics = { count = 8, iterations = 3 }
fit.starter = "off"
spark.driver.extraJavaOptions = "-XX:TieredStopAtLevel=1"
"""


def test_training_a_scheduled_day_a_retry_a_backfill_and_the_trigger_button(
    loopback, sample, write_labels, shell_example
):
    folder, root = loopback.folder, loopback.folder / "root"
    now = datetime.now(ZoneInfo(ZONE))
    days = [(now - timedelta(days=back)).date().isoformat() for back in range(12, 0, -1)]
    *_, earlier, yesterday = days
    posts = pd.read_csv(sample)
    day = pd.Series(days * 50)
    posts["created_at"] = day + " 05:00"  # the day before, in UTC
    posts[day < yesterday][1:].to_csv(folder / "history.csv", index=False)
    posts[day == earlier][:20].to_csv(folder / f"{earlier}.csv", index=False)
    (folder / "settings.toml").write_text(SETTINGS)
    loopback.run("files", sys.executable, "-m", "hefspark", "deploy-files", "deploy")
    airflow_bin = Path(os.environ["AIRFLOW_ENV"], "bin").absolute()
    loopback.environment |= {
        "PATH": f"{folder}/deploy/bin:{airflow_bin}:{os.environ['PATH']}",
        "AIRFLOW_HOME": f"{folder}/airflow",
        "AIRFLOW__CORE__DAGS_FOLDER": f"{folder}/deploy/dags",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__PARALLELISM": "1",
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "3",
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
        "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "400",
        "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": "local[2]"}),
        "HEFSPARK_ROOT": str(root),
        "HEFSPARK_POSTS": f"{folder}/{{day}}.csv",
        "HEFSPARK_LABELS": write_labels(folder / "labels.csv", slice(0, None, 8)),
        "HEFSPARK_HELD_OUT": write_labels(folder / "held_out.csv", slice(1, None, 8)),
        "HEFSPARK_CONFIG": f"{folder}/settings.toml",
        "HEFSPARK_TIME_ZONE": ZONE,
        "HEFSPARK_RETRY_SECONDS": "5",
    }

    def airflow(*arguments):
        loopback.run("command", "airflow", *arguments)

    def column(query):
        with closing(sqlite3.connect(folder / "airflow/airflow.db", timeout=60)) as database:
            return [row[0] for row in database.execute(query)]

    def wait_for(query):
        def has_rows():
            assert not column("SELECT run_id FROM dag_run WHERE state = 'failed'")
            assert not column("SELECT stacktrace FROM import_error")
            return column(query)

        loopback.wait_until(has_rows, "scheduler", 1500)

    def wait_for_run(dag, kind="%"):
        chosen = f"dag_id = 'hefspark_{dag}' AND run_type LIKE '{kind}'"
        wait_for(f"SELECT 1 FROM dag_run WHERE {chosen} AND state = 'success'")

    def scored_days():
        return pd.read_parquet(root / "scored/scores")["day"].astype(str).value_counts().to_dict()

    airflow("db", "migrate")
    for server in ("api-server", "dag-processor", "scheduler"):
        loopback.start(server, "airflow", server)
    history = [
        "prepare",
        "history.csv",
        "--out",
        root / "corpus",
        "--from",
        days[0],
        "--to",
        earlier,
    ]
    options = ["--time-zone", ZONE, "--config", "settings.toml"]
    loopback.run("history", sys.executable, "-m", "hefspark", *history, *options)
    wait_for("SELECT 1 WHERE (SELECT count(*) FROM serialized_dag) >= 2")

    week = ["--from-date", (now - timedelta(days=7)).isoformat(), "--to-date", now.isoformat()]
    airflow("dags", "unpause", "hefspark_training")
    airflow("backfill", "create", "--dag-id", "hefspark_training", *week)
    wait_for_run("training")
    trained = json.loads((root / "candidate/topics/manifest.json").read_text())
    assert datetime.fromisoformat(trained["days"]["last"]).strftime("%a") == "Sun"
    model = hefspark.load(root / "models").id

    # The day's file comes late, and brings a post that history lacked.
    airflow("dags", "unpause", "hefspark_scoring")
    wait_for("SELECT 1 FROM task_instance WHERE task_id = 'prepare' AND state = 'up_for_retry'")
    pd.concat([posts[day == yesterday], posts[:1]]).to_csv(folder / f"{yesterday}.csv", index=False)
    wait_for_run("scoring", "scheduled")
    assert scored_days() == {yesterday: 50, days[0]: 1}

    example = shell_example("airflow.md", "Backfilling")
    for written in ("2026-06-01", "2026-06-08"):
        example = example.replace(written, earlier)
    loopback.run("command", "bash", "-ec", example.replace("ID", model))
    wait_for_run("scoring", "backfill")
    assert scored_days() == {yesterday: 50, earlier: 50, days[0]: 1}
    assert len(pd.read_parquet(root / "corpus/posts")) == 600

    # As the Trigger button does. There is no file for today, so a run for it would fail.
    airflow("dags", "trigger", "hefspark_scoring", "--logical-date", now.isoformat())
    wait_for_run("scoring", "manual")
    last_run = json.loads((root / "scored/manifest.json").read_text())["daily_run"]
    assert last_run["days"]["last"] == yesterday
