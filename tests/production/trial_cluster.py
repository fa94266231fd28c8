"""A standalone cluster with killed workers: `make trial-cluster`, or `-k short` for CI's part."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import ipadic
import numpy as np
import pandas as pd
import pytest
import unidic_lite

import hefspark
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

QUICK_JVM = "-XX:TieredStopAtLevel=1"


@pytest.fixture(scope="module")
def shared(sample, write_labels):
    folder = Path(os.environ["CLUSTER_FOLDER"], "shared")
    posts = pd.read_csv(sample)
    (folder / "posts").mkdir()
    for part in range(8):
        posts[part::8].to_parquet(folder / "posts" / f"{part}.parquet", index=False)
    write_labels(folder / "labels.csv", slice(0, None, 8))
    return folder


@pytest.fixture(scope="module")
def driver(shared, tmp_path_factory):
    """The driver's own folder, with its settings."""
    folder = tmp_path_factory.mktemp("driver")
    (folder / "trial.toml").write_text(f"""
        master = "{os.environ["CLUSTER_MASTER"]}"
        [spark]
        "hadoop.fs.viewfs.mounttable.trial.link./data" = "{shared.as_uri()}"
        ui.enabled = false
        ui.liveUpdate.period = 0
        locality.wait = 0
        sql.shuffle.partitions = 2
        sql.files.minPartitionNum = 8
        sql.files.maxPartitionBytes = "1m"
        rdd.compress = true
        driver.extraJavaOptions = "{QUICK_JVM}"
        executor.extraJavaOptions = "{QUICK_JVM}"
    """)
    return folder


@pytest.fixture(scope="module")
def findings(checkout, driver, request):
    link = driver / "hefspark_libraries/ipadic/dicdir"
    link.parent.mkdir(parents=True)
    link.symlink_to(unidic_lite.DICDIR)
    wants_mllib = any("mllib" in item.name for item in request.session.items)
    job = [Path(__file__).with_name("cluster_job.py"), "gibbs", *["mllib"] * wants_mllib]
    command = [checkout / "scripts/submit.sh", *job, "--config", "trial.toml"]
    subprocess.run(command, cwd=driver, check=True, timeout=3000)
    return json.loads((driver / "findings.json").read_text())


def counts(folder):
    return TopicModel.load(locate(folder)).runs[0].counts.toarray()


def scores(folder):
    return pd.read_parquet(folder / "scores").sort_values("id", ignore_index=True)


def assert_killed_during_lda(finding):
    [said] = finding["said_before"]
    assert any("vocabulary: done" in line for line in said)
    assert not any(line.startswith("Training") and "done" in line for line in said)


def test_short_executors_run_the_shipped_code_and_see_nothing_of_the_driver(findings):
    assert findings["executors see"] == []
    assert all("/hefspark_code/" in file for file in findings["executors import"])


def test_short_the_users_spark_properties_win(findings):
    assert findings["properties"]["spark.rdd.compress"] == "true"
    assert findings["properties"]["spark.broadcast.compress"] == "false"


def test_short_the_cluster_gives_the_probabilities_of_predict_proba(findings, shared):
    table = scores(shared / "run")
    expected = hefspark.load(shared / "run/model").predict_proba(table["text"])
    assert len(table) == 600 and table["aspect"].count() > 200
    np.testing.assert_allclose(table.filter(regex="^p_"), expected, atol=1e-6)


def test_short_gibbs_gives_the_same_topics_with_a_killed_worker(findings, shared):
    assert_killed_during_lda(findings["gibbs"])
    np.testing.assert_array_equal(counts(shared / "gibbs-killed"), counts(shared / "run/topics"))


def test_short_scoring_gives_the_same_table_with_a_killed_worker(findings, shared):
    assert findings["score"]["lost_tasks"] >= 1
    pd.testing.assert_frame_equal(scores(shared / "score-killed"), scores(shared / "run"))
    killed, whole = (
        json.loads((shared / name / "manifest.json").read_text())
        for name in ("score-killed", "run")
    )
    assert killed["counts"] == whole["counts"]


def test_short_an_out_on_the_drivers_disk_is_refused(findings, driver):
    assert "is on the driver's disk" in findings["local out"]
    assert not (driver / "corpus").exists()


def test_short_another_dictionary_on_the_executors_is_one_clear_error(findings):
    assert findings["dictionary"].endswith("Install the same one on every machine.")


def test_mllib_gives_the_same_topics_with_a_killed_worker(findings, shared):
    assert_killed_during_lda(findings["mllib"])
    np.testing.assert_allclose(counts(shared / "mllib-killed"), counts(shared / "mllib"), rtol=1e-4)


def test_the_example_in_the_docs_runs_with_a_dictionary_that_only_the_driver_has(
    driver, shared, shell_example
):
    shutil.copytree(ipadic.DICDIR, driver / "own-dictionary")
    (driver / "settings.toml").write_text(
        (driver / "trial.toml").read_text()
        + '[text]\ndictionary = "own-dictionary"\n[topics]\ncount = 5\niterations = 1\n'
        + '[fit]\nstarter = "off"'
    )
    given = {"MASTER": os.environ["CLUSTER_MASTER"], "DATA": "viewfs://trial/data"}
    given["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    example = ["bash", "-ec", shell_example("clusters.md", "Submitting a job")]
    subprocess.run(example, cwd=driver, env=os.environ | given, check=True, timeout=1500)
    assert len(scores(shared / "aspects")) == 600
    assert hefspark.load(shared / "aspects/model").tokenizer.dictionary.endswith("own-dictionary")


def test_executors_without_hefspark_are_refused_at_the_start(driver, shared):
    command = ["prepare", shared / "posts", "--out", shared / "unshipped", "--config", "trial.toml"]
    ended = subprocess.run(
        [sys.executable, "-m", "hefspark", *command],
        cwd=driver,
        env=os.environ | {"PYSPARK_PYTHON": f"python3.{sys.version_info.minor}"},
        capture_output=True,
        text=True,
        timeout=1500,
    )
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert "hefspark submit" in ended.stderr.splitlines()[-1]
