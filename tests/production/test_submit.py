import os
import subprocess
import sys
import tarfile
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from hefspark.cli.submit import submit_command
from hefspark.errors import SettingsError
from hefspark.spark import environment_archive as packing


@pytest.fixture
def submit(checkout, tmp_path, monkeypatch):
    """spark-submit's options, properties and job arguments. Only hefspark itself is packed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("HEFSPARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(packing, "required_packages", lambda extras: [])

    def submit(line):
        command = submit_command(checkout, line.split())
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
    (tmp_path / "s.toml").write_text(
        'master = "local[4]"\n[spark]\na = 1\nb = 1\n"hadoop.fs.s3a.secret.key" = "hush"'
    )
    options, properties, _ = submit("run in")
    assert options["--master"] == "local[3]" and "spark.driver.memory" not in properties
    options, properties, _ = submit("--conf spark.b=2 run in --config s.toml")
    assert (options["--master"], properties["spark.a"], properties["spark.b"]) == (
        "local[4]",
        *"12",
    )
    assert "hush" not in properties.values()
    options, _, arguments = submit("run in --config s.toml --master local[*]")
    assert options["--master"] == arguments[-1] == "local[*]"


def test_a_driver_on_the_cluster_is_sent_its_settings_labels_and_dictionary(submit, tmp_path):
    (tmp_path / "dic").mkdir()
    (tmp_path / "s.toml").write_text('[text]\ndictionary = "dic"\nuser_dictionary = "user.dic"')
    options, properties, arguments = submit(
        f"fit hdfs:///t --config={tmp_path}/s.toml --labels in/l.csv --master yarn "
        "--deploy-mode cluster --archives own.zip --queue night"
    )
    assert arguments == ["hdfs:///t", "--config", "s.toml", "--labels", "l.csv"]
    shipped = [f"{tmp_path}/{name}" for name in ("user.dic", "s.toml", "in/l.csv")]
    assert options["--files"].split(",") == shipped and options["--queue"] == "night"
    names = [archive.rpartition("#")[2] for archive in options["--archives"].split(",")]
    assert names == ["own.zip", "hefspark_libraries", "hefspark_code", "dic"]
    assert "spark.pyspark.driver.python" not in properties


def test_the_shipped_python_imports_the_shipped_hefspark(submit, tmp_path):
    options, properties, _ = submit("run in --master yarn")
    for archive in map(urlsplit, options["--archives"].split(",")):
        with tarfile.open(unquote(archive.path)) as tar:
            tar.extractall(tmp_path / archive.fragment, filter="data")
    python = [properties["spark.pyspark.python"], "-c", "import hefspark; print(hefspark.__file__)"]
    path = {"PATH": f"{sys.base_prefix}/bin:{os.defpath}"}
    assert subprocess.check_output(python, env=path, text=True).startswith(f"{tmp_path}/hefspark_")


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
        ("run in --conf spark.a", "has no value"),
        ("run in --set topics.cuont=3", "Did you mean topics.count"),
        ("run in --deploy-mode cluster", "Use --deploy-mode client"),
    ],
)
def test_a_mistake_is_refused_before_spark_starts(submit, line, message):
    with pytest.raises(SettingsError, match=message):
        submit(line)
