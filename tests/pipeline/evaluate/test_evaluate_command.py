import csv
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

from hefspark.cli import main
from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel, column_name
from hefspark.pipeline.evaluate import evaluate
from hefspark.pipeline.fit import fit
from hefspark.settings import Settings, build_settings


@pytest.fixture(scope="module")
def posts(demo_run):
    """Scored demo posts. Their own top aspect serves as the label."""
    scores = pd.read_parquet(demo_run / "scores").dropna(subset="aspect")
    return scores.sort_values("id").head(150)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return str(path)


@pytest.fixture
def labels(posts, tmp_path):
    columns = ["id", "text", "aspect"]
    return write_csv(tmp_path / "labels.csv", [columns, *posts[columns].to_numpy()])


def test_compare_writes_and_prints_every_table_and_is_not_repeated(
    demo_run, labels, tmp_path, capsys
):
    out = tmp_path / "out"
    chosen = ["folds=2", "methods=calibrated_no_starter,paper,prior", "topic_counts=4,8"]
    chosen += ["training_sets=multi"]
    arguments = ["evaluate", str(demo_run / "topics"), "--labels", labels, "--out", str(out)]
    arguments += ["--compare", *(f"--set=evaluate.{setting}" for setting in chosen)]
    assert main(arguments) == 0
    printed = capsys.readouterr().out
    metrics = pd.read_parquet(out / "metrics").set_index("method")
    assert f"{metrics.jsd['paper']:.3f}" in printed
    assert metrics.accuracy["calibrated_no_starter"] > metrics.accuracy["prior"]
    assert len(pd.read_parquet(out / "predictions")) == 3 * 150
    compared = pd.read_parquet(out / "comparisons").set_index("comparison")
    assert list(compared.topics["topic_counts"]) == [4, 8]
    selections = compared.loc["selections"].set_index("selection").jsd
    assert selections["t-test"] == metrics.jsd["paper"]
    assert compared.jsd.nunique() == 6
    assert json.loads((out / "manifest.json").read_text())["kind"] == "evaluation"
    assert "calibrated_no_starter" in (out / "report.html").read_text("utf-8")
    assert main(arguments) == 0
    again = capsys.readouterr()
    assert again.out == printed
    assert "up to date" in again.err


def test_a_model_and_its_scores_joined_on_ids_alone_have_the_same_error(
    demo_run, posts, labels, tmp_path
):
    rows = [["Tweet ID", "aspect1"], *posts[["id", "aspect"]].to_numpy(), ["gone", "Work"]]
    ids = write_csv(tmp_path / "ids.csv", rows)
    of_scores = evaluate(demo_run / "scores", ids, tmp_path / "joined", Settings())
    private = build_settings(overrides=["scores.text_and_author=false"])
    of_model = evaluate(demo_run / "model", labels, tmp_path / "out", private)
    aspects = AspectModel.load(demo_run / "model").aspects
    targets = (posts.aspect.to_numpy()[:, None] == aspects) + 1 / len(aspects)
    stored = posts[list(map(column_name, aspects))].to_numpy(float) + 1 / len(aspects)
    expected = np.mean(jensenshannon(stored, targets, axis=1) ** 2)
    for evaluation in (of_scores, of_model):
        assert evaluation.tables["metrics"]["jsd"][0].as_py() == pytest.approx(expected, abs=1e-6)
    assert of_scores.details["labels"]["missing"] == 1
    assert of_scores.tables["predictions"]["text"].to_pylist() == list(posts.text)
    assert of_model.tables["predictions"]["text"].null_count == 150


def test_a_stored_model_is_not_tested_on_retweets_of_what_it_learned_from(demo_run, posts):
    labels = posts[["text", "aspect"]]
    model = fit(demo_run / "topics", labels[:100], settings=Settings(fit={"starter": "off"}))
    labels = labels[labels.aspect.isin(model.aspects)]
    result = evaluate(model, labels.assign(text="RT @bob: " + labels.text))
    assert (result.labels.trained_on, result.labels.posts) == (100, len(labels) - 100)
    assert result.is_held_out and not evaluate(model, labels[:100]).is_held_out


@pytest.mark.parametrize(
    ("folder", "rows", "message"),
    [
        (".", [["text", "aspect"], ["Rain again", "Weather"]], "no id column"),
        (".", [["id", "aspect"], ["s0001", "Work"], ["", "Work"]], "row 3: an aspect but no id"),
        (".", [["id", "aspect"], ["1.05E+18", "Work"]], "row 2: id is .1.05E"),
        (".", [["id", "aspect"], ["gone", "Work"]], "No id of .* is in the scored table"),
        (".", [["id", "text", "aspect"], ["s0001", "Not it", "Work"]], "has another text"),
        ("model", [["text", "aspect"], ["A fine goal", "Sport"]], "row 2: the model has no aspect"),
        ("model", [["text", "aspect"], ["!!!", "Work"]], "can score none"),
    ],
)
def test_labels_that_do_not_fit_what_is_stored_are_refused(
    demo_run, tmp_path, folder, rows, message
):
    with pytest.raises(InputError, match=message):
        evaluate(demo_run / folder, write_csv(tmp_path / "labels.csv", rows), None, Settings())


@pytest.mark.parametrize(
    ("folder", "message"),
    [("model", "needs topics"), ("corpus", "holds corpus, not topics")],
)
def test_a_comparison_that_cannot_run_says_why(demo_run, labels, capsys, folder, message):
    assert main(["evaluate", str(demo_run / folder), "--labels", labels, "--compare"]) == 1
    assert message in capsys.readouterr().err
