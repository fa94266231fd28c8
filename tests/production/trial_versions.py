"""The lowest versions that pyproject.toml allows, against these: `make trial-versions`."""

import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from packaging.requirements import Requirement


def lowest_versions(checkout):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        if needed.marker is None or needed.marker.evaluate():
            [floor] = (rule.version for rule in needed.specifier if rule.operator in (">=", "=="))
            yield f"{needed.name}=={floor}"


@pytest.fixture(scope="module")
def old(tmp_path_factory, checkout):
    """The Python of an environment with the lowest versions."""
    folder = tmp_path_factory.mktemp("lowest")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet"]
    subprocess.run([*pip, "--no-compile", checkout, *lowest_versions(checkout)], check=True)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def run(tmp_path_factory, clean_environment):
    folder = tmp_path_factory.mktemp("results")

    def run(python, *arguments, out):
        command = [python, "-m", "hefspark", *arguments, "--out", folder / out]
        ended = subprocess.run(command, cwd=folder, env=clean_environment, stderr=subprocess.PIPE)
        assert ended.returncode == 0 and b"warn" not in ended.stderr.lower(), ended.stderr.decode()
        return folder / out

    return run


@pytest.fixture(scope="module")
def demos(old, run):
    return run(old, "demo", out="old"), run(sys.executable, "demo", out="new")


def table(folder):
    return pd.read_parquet(folder).sort_values("id", ignore_index=True)


def test_the_demos_posts_get_the_same_languages_kinds_and_terms(demos):
    columns = ["id", "created_at", "lang", "kind", "terms"]
    pd.testing.assert_frame_equal(*(table(demo / "corpus/posts")[columns] for demo in demos))


def test_a_model_from_the_newest_versions_gives_the_same_scores(old, run, demos, sample):
    scored = run(old, "score", demos[1] / "model", sample, out="scored")
    shares = (table(folder / "scores").filter(regex="^p_") for folder in (scored, demos[1]))
    np.testing.assert_allclose(*shares, atol=1e-5)


def test_a_model_trained_with_the_lowest_versions_agrees(demos):
    """Sums in another order can send the sampler another way, so these are only close."""
    first, second = (table(demo / "scores") for demo in demos)
    assert first["aspect"].count() == second["aspect"].count()
    assert (first["aspect"] == second["aspect"]).mean() > 0.9
