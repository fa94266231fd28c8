import os
import subprocess
import sys
import tarfile
import time
import tomllib
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

from hefspark.cli import deploy_files
from hefspark.cli.submit import submission
from hefspark.errors import HefsparkError, SetupError
from hefspark.spark import environment_archive as packing
from hefspark.spark.connect import core_count
from hefspark.spark.installation import require_compatible


@pytest.fixture
def submit(tmp_path, monkeypatch):
    """spark-submit's options, properties and job arguments. Only hefspark itself is packed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("HEFSPARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(packing, "required_packages", lambda extras: [])

    def submit(line):
        command = submission(line.split()).arguments
        job = next(at for at, part in enumerate(command) if part.endswith(".py"))
        pairs = list(pairwise(command[:job]))
        properties = dict(value.split("=", 1) for flag, value in pairs if flag == "--conf")
        return dict(pairs), properties, command[job + 1 :]

    return submit


def test_with_no_master_a_job_runs_here_and_nothing_is_shipped(submit):
    options, properties, arguments = submit("run posts.csv --out o --topics 5")
    assert options["--master"] == "local[*]" and "--archives" not in options
    assert properties["spark.pyspark.python"] == sys.executable
    assert arguments == ["posts.csv", "--out", "o", "--topics", "5"]


def test_arguments_win_over_the_settings_which_win_over_sparks_defaults_and_ours(submit, tmp_path):
    (tmp_path / "spark-defaults.conf").write_text("spark.master local[3]\nspark.driver.memory=9g\n")
    (tmp_path / "s.toml").write_text('master = "local[4]"\n[spark]\ncores.max = 1\ntask.cpus = 1')
    options, properties, _ = submit("run in --out o")
    assert options["--master"] == "local[3]" and "spark.driver.memory" not in properties
    options, properties, _ = submit("--conf spark.task.cpus=2 run in --out o --config s.toml")
    assert options["--master"] == "local[4]"
    assert (properties["spark.cores.max"], properties["spark.task.cpus"]) == ("1", "2")
    options, _, arguments = submit("run in --out o --config s.toml --master local[*]")
    assert options["--master"] == arguments[-1] == "local[*]"


def test_a_secret_reaches_spark_in_a_private_file_that_goes_with_the_job(tmp_path, checkout):
    fake = tmp_path / "bin/spark-submit"
    fake.parent.mkdir()
    fake.write_text('#!/bin/sh\necho "$@"; ls -l "$2"; cat "$2"')
    fake.chmod(0o755)
    (tmp_path / "spark-defaults.conf").write_text("spark.yarn.queue night")
    (tmp_path / "s.toml").write_text(
        '[spark]\njars = "hdfs:///disaster/x.jar"\nexecutorEnv.DB_PASS = "hush"'
    )
    command = [checkout / "scripts/submit.sh", "prepare", "in", "--out", "o", "--config", "s.toml"]
    own = {"SPARK_HOME": tmp_path, "SPARK_CONF_DIR": tmp_path, "HEFSPARK_PYTHON": sys.executable}
    said = subprocess.check_output(command, cwd=tmp_path, env=os.environ | own, text=True)
    arguments, listing, *lines = said.splitlines()
    assert "spark.jars=hdfs:///disaster/x.jar" in arguments and "hush" not in arguments
    assert listing.startswith("-rw-------")
    assert lines == ["spark.yarn.queue night", "", "spark.executorEnv.DB_PASS=hush"]
    file = arguments.split()[1]
    assert any(time.sleep(0.05) or not os.path.exists(file) for _ in range(400))


def test_a_driver_on_the_cluster_is_sent_every_side_file_and_the_dictionary(submit, tmp_path):
    for name in ("dic/sys.dic", "user.dic", "a/words.csv", "b/words.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "s.toml").write_text(
        '[text]\ndictionary = "dic"\nuser_dictionary = "user.dic"\nstop_words = "b/words.csv"'
    )
    options, properties, arguments = submit(
        f"mood hdfs:///p --out hdfs:///o --config={tmp_path}/s.toml --lexicon a/words.csv "
        "--master yarn --deploy-mode cluster --archives own.zip --queue night"
    )
    expected = "--config s.toml --lexicon words.csv --set text.stop_words=2-words.csv"
    assert arguments[3:] == expected.split() and options["--queue"] == "night"
    shipped = ("user.dic", "s.toml", "a/words.csv", "b/words.csv#2-words.csv")
    assert options["--files"].split(",") == [f"{tmp_path.as_uri()}/{n}" for n in shipped]
    names = [archive.rpartition("#")[2] for archive in options["--archives"].split(",")]
    assert names == ["own.zip", "hefspark_libraries", "hefspark_code", "dic"]
    assert "spark.pyspark.driver.python" not in properties


@pytest.mark.parametrize("example", ["", "--config {}/conf/cluster.toml"])
def test_containers_have_room_for_python_and_fit_a_stock_yarn(submit, checkout, example):
    line = f"run hdfs:///p --out hdfs:///o --master yarn {example.format(checkout)}"
    properties = submit(line)[1]
    for role in ("driver", "executor"):
        sizes = (properties[f"spark.{role}.{name}"] for name in ("memory", "memoryOverhead"))
        heap, python = (int(size[:-1]) * {"m": 1, "g": 1024}[size[-1]] for size in sizes)
        assert python >= 1024 * int(properties.get(f"spark.{role}.cores", 1))
        assert heap + python <= 8192


@pytest.mark.parametrize(
    ("given", "cores"),
    [
        ({}, 2),
        ({"executor.instances": "8"}, 32),
        ({"dynamicAllocation.enabled": "true"}, 128),
        ({"dynamicAllocation.enabled": "true", "dynamicAllocation.maxExecutors": "10"}, 40),
        ({"dynamicAllocation.enabled": "true", "default.parallelism": "2"}, 2),
    ],
)
def test_work_is_parted_for_the_executors_that_are_still_to_come(given, cores):
    conf = {f"spark.{name}": value for name, value in {"executor.cores": "4", **given}.items()}
    context = SimpleNamespace(master="yarn", defaultParallelism=2, getConf=lambda: conf)
    assert core_count(SimpleNamespace(sparkContext=context)) == cores


def test_the_shipped_python_imports_the_shipped_hefspark(submit, tmp_path):
    options, properties, _ = submit("run in --out o --master yarn")
    for archive in map(urlsplit, options["--archives"].split(",")):
        with tarfile.open(unquote(archive.path)) as tar:
            tar.extractall(tmp_path / archive.fragment, filter="data")
    python = [properties["spark.pyspark.python"], "-c", "import hefspark; print(hefspark.__file__)"]
    path = {"PATH": f"{sys.base_prefix}/bin:{os.defpath}"}
    assert subprocess.check_output(python, env=path, text=True).startswith(f"{tmp_path}/hefspark_")


def test_the_files_for_airflow_are_copied_to_a_new_folder_only(tmp_path):
    assert deploy_files.main([str(tmp_path)]) == 0
    assert (tmp_path / "dags/hefspark_scoring.py").exists() and (
        tmp_path / "jobs/score.py"
    ).exists()
    assert tomllib.loads((tmp_path / "conf/cluster.toml").read_text())
    said = subprocess.run([tmp_path / "bin/spark-submit"], capture_output=True, text=True).stderr
    assert "No job was named" in said
    assert deploy_files.main([str(tmp_path)]) == 1


@pytest.mark.parametrize(
    ("spark", "java", "python", "message"),
    [
        ("3.5.1", 21, (3, 11), "on Java 21"),
        ("3.5.1", 17, (3, 12), "on Python 3.12"),
        ("4.0.1", 25, (3, 12), "on Java 25"),
        ("3.4.4", 17, (3, 11), "3.5 or later"),
    ],
)
def test_versions_that_cannot_work_together_are_refused(spark, java, python, message):
    require_compatible("3.5.1", 17, (3, 11))
    require_compatible("4.3.0", java, python)
    with pytest.raises(SetupError, match=message):
        require_compatible(spark, java, python)


def test_only_what_hefspark_needs_is_shipped():
    names = {package.name.lower() for package in packing.required_packages()}
    assert {"ipadic", "numba", "llvmlite"} <= names
    assert not {"pyspark", "pytest", "torch", "unidic-lite"} & names
    assert "unidic-lite" in {package.name for package in packing.required_packages(["unidic"])}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "No job was named"),
        ("rnu in", "There is no job rnu.* run, "),
        ("run in --out o --conf spark.a", "has no value"),
        ("run in --out o --set topics.cuont=3", "Did you mean topics.count"),
        ("run in --out o --deploy-mode cluster", "Use --deploy-mode client"),
        ("fit hdfs:///t --out o --master yarn --deploy-mode cluster", "the driver's container"),
    ],
)
def test_a_mistake_is_refused_before_spark_starts(submit, line, message):
    with pytest.raises(HefsparkError, match=message):
        submit(line)
