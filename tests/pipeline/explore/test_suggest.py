from importlib import resources

import numpy as np
import openpyxl
import pytest

from hefspark.aspects.label_file import read_labels
from hefspark.model.explain import Explainer
from hefspark.pipeline.suggest.picks import choose_posts, most_informative
from hefspark.settings import Settings

SAMPLE = resources.files("hefspark.pipeline.demo") / "data" / "sample_posts.csv"


@pytest.mark.parametrize("known", [0, 5])
def test_each_pick_leaves_the_least_variance_that_any_could(known):
    features = np.random.default_rng(known).normal(size=(30, 12))
    covariance = features @ features.T

    def variance_left(rows):
        across = covariance[rows, known:]
        inverse = np.linalg.inv(covariance[np.ix_(rows, rows)] + 0.3 * np.eye(len(rows)))
        return np.trace(covariance[known:, known:] - across.T @ inverse @ across)

    rows = list(range(known))
    for _ in range(8):
        rows.append(min(set(range(30)) - set(rows), key=lambda row: variance_left([*rows, row])))
    assert most_informative(covariance, known, 8, 0.3) == [row - known for row in rows[known:]]


def test_repeats_labelled_and_unreadable_posts_are_never_picked(demo_run):
    explainer = Explainer.load(demo_run / "model")
    candidates = [
        "雨で電車が遅れた",
        "雨で電車が遅れた！ https://a.example",
        "Lunch was great",
        "🙂",
        "exam",
    ]
    picks = choose_posts(explainer.model, explainer.term_topics, candidates, ["lunch was GREAT"], 5)
    assert sorted(picks) == [0, 4]


def fill_in(file, rows):
    book = openpyxl.load_workbook(file)
    for row in range(2, 2 + rows):
        book.active.cell(row, 3, ["Weather", "Eating"][row % 2])
    book.save(file)
    return read_labels(file, Settings())


def test_rounds_of_labels_add_up_in_a_sheet_that_fit_reads(
    command, demo_run, demo_scores, tmp_path
):
    first, second, model = tmp_path / "1.xlsx", tmp_path / "2.xlsx", demo_run / "model"
    command("suggest", model, SAMPLE, "--count", 30, "--out", first)
    earlier = fill_in(first, 20)
    posts = demo_scores.set_index("id").loc[[post.id for post in earlier.posts]]
    assert posts["text"].tolist() == earlier.texts
    assert posts["aspect"].nunique() >= 7
    assert "already exists" in command("suggest", model, SAMPLE, "--out", first, status=1)

    command(
        "suggest", model, demo_run / "corpus", "--labels", first, "--count", 10, "--out", second
    )
    both = fill_in(second, 10)
    assert (len(both), both.texts[10:]) == (30, earlier.texts)
    assert len({row[0].value for row in openpyxl.load_workbook(second).active}) == 1 + 40
    assert "from 30 labelled" in command(
        "fit", demo_run / "topics", "--labels", second, "--out", tmp_path / "m"
    )
    assert {file.name for file in tmp_path.iterdir()} == {"1.xlsx", "2.xlsx", "m"}
