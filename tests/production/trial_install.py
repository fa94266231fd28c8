"""The committed checkout, installed into new environments outside it: `make trial-install`."""

import subprocess
import sys

import pandas as pd
import pytest


@pytest.mark.parametrize(("source", "spark_version"), [("wheel", "4"), ("git", "3.5")])
def test_the_demo_runs_from_a_new_install(
    tmp_path, checkout, clean_environment, source, spark_version
):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, env=clean_environment, check=True, stderr=subprocess.PIPE
        )

    pip, package = (sys.executable, "-m", "pip"), f"git+{checkout.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", package)
        [package] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", "--without-pip", "new")
    install = (*pip, "--python", "new/bin/python", "install", "--quiet", "--no-compile")
    run(*install, package, f"pyspark=={spark_version}.*")
    said = run(tmp_path / "new/bin/hefspark", "demo").stderr.decode()
    assert "warn" not in said.lower(), said
    assert pd.read_parquet(tmp_path / "out/demo/scores")["aspect"].count() > 550
    if source == "wheel":
        hefspark = tmp_path / "new/bin/hefspark"
        run(hefspark, "deploy-files", "deploy")
        assert (tmp_path / "deploy/dags/hefspark_scoring.py").exists()
        job = ("score", "out/demo/model", "out/demo/corpus", "--out", "submitted")
        run(hefspark, "submit", *job, "--config", "deploy/conf/local.toml")
        assert len(pd.read_parquet(tmp_path / "submitted/scores")) == 600
