"""The files named trial_*.py start real processes and take minutes: run them through `make`."""

import csv
import os
import re
from importlib import resources
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def sample():
    return Path(str(resources.files("hefspark.pipeline.demo"))) / "data" / "sample_posts.csv"


@pytest.fixture(scope="session")
def write_labels(sample):
    """Writes some English starter posts as a label file, with right or wrong aspects."""
    with (resources.files("hefspark.aspects") / "data" / "posts_en.csv").open(
        encoding="utf-8"
    ) as file:
        rows = [row[:2] for row in csv.reader(file) if row[1] in ("Eating", "Traffic", "Weather")]

    def write(path, chosen, is_wrong=False):
        texts, aspects = zip(*rows[chosen], strict=True)
        wrong = {"Eating": "Traffic", "Traffic": "Weather", "Weather": "Eating"}
        with path.open("w", encoding="utf-8", newline="") as file:
            given = map(wrong.get, aspects) if is_wrong else aspects
            csv.writer(file).writerows([("text", "aspect"), *zip(texts, given, strict=True)])
        return str(path)

    return write


@pytest.fixture(scope="session")
def shell_example():
    """The first shell block under a heading of a page in docs/."""

    def find(page, heading):
        text = (CHECKOUT / "docs" / page).read_text("utf-8").partition(f"# {heading}\n")[2]
        return re.search(r"(?s)```sh\n(.*?)```", text)[1]

    return find


@pytest.fixture(scope="session")
def clean_environment():
    """Without what a Spark session in this process would have left in it."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK_")}
