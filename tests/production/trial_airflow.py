"""Both DAGs under a real Airflow, which has an environment of its own: `make trial-airflow`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

import hefspark
from hefspark.cli import main


def test_the_dags_train_promote_score_and_backfill_with_a_pinned_model(
    tmp_path, checkout, sample, write_labels, clean_environment
):
    root, airflow_bin = tmp_path / "root", Path(os.environ["AIRFLOW_ENV"], "bin").absolute()
    posts = pd.read_csv(sample)
    on_day = {
        day: posts[posts["created_at"].str[:10] == day] for day in ("2026-06-07", "2026-06-08")
    }
    late, undated = on_day["2026-06-07"][:1], posts[:1].assign(id="undated", created_at=None)
    pd.concat([on_day["2026-06-08"], late, undated]).to_csv(
        tmp_path / "2026-06-08.csv", index=False
    )
    history = posts[posts["created_at"] < "2026-06-08"].drop(late.index)
    history.to_csv(tmp_path / "history.csv", index=False)
    (tmp_path / "settings.toml").write_text("""
        topics = { count = 8, iterations = 3 }
        fit.starter = "off"
        spark.driver.extraJavaOptions = "-XX:TieredStopAtLevel=1"
    """)
    environment = clean_environment | {
        "PATH": f"{checkout / 'scripts/bin'}:{airflow_bin}:{os.environ['PATH']}",
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(checkout / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": "local[2]"}),
        "HEFSPARK_PYTHON": sys.executable,
        "HEFSPARK_ROOT": str(root),
        "HEFSPARK_POSTS": f"{tmp_path}/{{day}}.csv",
        "HEFSPARK_LABELS": write_labels(tmp_path / "labels.csv", slice(0, None, 8)),
        "HEFSPARK_HELD_OUT": write_labels(tmp_path / "held_out.csv", slice(1, None, 8)),
        "HEFSPARK_CONFIG": str(tmp_path / "settings.toml"),
        "HEFSPARK_TIME_ZONE": "Asia/Tokyo",
    }

    def run(*command):
        # A failed task would wait for its retry.
        subprocess.run(command, env=environment, cwd=tmp_path, check=True, timeout=1500)

    def airflow(*arguments):
        run(airflow_bin / "airflow", *arguments)

    def stored_scores():
        return pd.read_parquet(root / "scored/scores")

    airflow("db", "migrate")
    run(
        *(sys.executable, "-m", "hefspark", "prepare", "history.csv", "--out", root / "corpus"),
        *("--from", "2026-06-01", "--to", "2026-06-07", "--set", "time_zone=Asia/Tokyo"),
        *("--config", "settings.toml"),
    )
    airflow("dags", "test", "hefspark_training", "2026-06-08T06:00+09:00", "--conf", '{"days": 5}')
    trained = json.loads((root / "candidate/topics/manifest.json").read_text())
    assert trained["days"] == {"first": "2026-06-03", "last": "2026-06-07"}
    first = hefspark.load(root / "models").id

    more = write_labels(tmp_path / "more.csv", slice(0, None, 2))
    fit = ["fit", f"{root}/candidate/topics", "--labels", more, "--set", "fit.starter=off"]
    assert main([*fit, "--out", f"{tmp_path}/better"]) == 0
    held_out = ["--labels", environment["HEFSPARK_HELD_OUT"]]
    assert main(["promote", f"{tmp_path}/better", *held_out, "--out", f"{root}/models"]) == 0
    second = hefspark.load(root / "models").id
    assert second != first

    scoring = ("dags", "test", "hefspark_scoring", "2026-06-08T00:00+09:00")
    airflow(*scoring)
    expected = {
        ("2026-06-08", "on_time"): len(on_day["2026-06-08"]),
        ("2026-06-08", "undated"): 1,
        ("2026-06-07", "late"): 1,
    }
    assert stored_scores().groupby(["day", "arrival"], observed=True).size().to_dict() == expected
    assert set(stored_scores()["model_id"]) == {second}

    airflow(*scoring, "--conf", json.dumps({"model": first}))
    assert stored_scores()["model_id"].tolist() == [first] * sum(expected.values())
