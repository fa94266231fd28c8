import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

import hefspark
from hefspark.cli import main
from hefspark.errors import LabelError, OutputError
from hefspark.pipeline.promote import promote, undo
from hefspark.store.manifest import fingerprint

SETTINGS = hefspark.Settings(fit={"starter": "off"})


@pytest.fixture(scope="module")
def made(checkout, tmp_path_factory, write_labels):
    """A model from wrong labels, one from right ones, and labels that neither saw."""
    folder = tmp_path_factory.mktemp("models")
    for name, start in (("bad", 0), ("good", 1)):
        labels = write_labels(folder / f"{name}.csv", slice(start, None, 8), name == "bad")
        topics = checkout / "tests/production/format_1/topics"
        hefspark.fit(topics, labels, SETTINGS, out=folder / name)
    write_labels(folder / "held_out.csv", slice(2, None, 8))
    return folder


def test_a_model_is_put_in_use_only_if_it_is_no_worse_and_that_can_be_undone(
    made, tmp_path, capsys
):
    bad, good = (hefspark.load(made / name).id for name in ("bad", "good"))

    def in_use_after(*arguments):
        held_out = ["--labels", str(made / "held_out.csv")]
        assert main(["promote", *map(str, arguments), *held_out, "--out", str(tmp_path)]) == 0
        return hefspark.load(tmp_path).id

    assert in_use_after(made / "bad") == bad
    assert in_use_after(made / "good") == in_use_after(made / "good") == good
    assert in_use_after(made / "bad") == good
    assert f"{bad} is worse" in capsys.readouterr().out
    assert in_use_after("--undo") == bad
    with pytest.raises(OutputError, match="no earlier model"):
        undo(tmp_path)
    assert in_use_after(tmp_path / "versions" / good) == good


def test_the_comparison_is_the_brier_score_on_posts_that_neither_model_saw(made, tmp_path):
    bad, good, held_out = (
        pd.read_csv(made / f"{name}.csv") for name in ("bad", "good", "held_out")
    )
    disguised = good.assign(text="RT @bob: " + good["text"].str.upper() + " https://example.com/1")
    pd.concat([bad, disguised, held_out]).to_csv(tmp_path / "mixed.csv", index=False)
    promote(made / "bad", None, tmp_path / "models", SETTINGS)
    found = promote(made / "good", tmp_path / "mixed.csv", tmp_path / "models", SETTINGS).comparison

    model = hefspark.load(made / "good")
    shares = model.predict_proba(held_out["text"])
    shares = np.nan_to_num(shares.astype(float), nan=1 / 3).clip(0)
    shares /= shares.sum(axis=1, keepdims=True)
    assert found.posts == len(held_out)
    expected = brier_score_loss(held_out["aspect"], shares)
    assert found.candidate_error == pytest.approx(expected, abs=1e-5)


def test_no_model_is_put_in_use_without_a_fair_comparison(made, tmp_path):
    models = tmp_path / "models"
    promote(made / "bad", None, models, SETTINGS)
    with pytest.raises(LabelError, match="Give --labels"):
        promote(made / "good", None, models, SETTINGS)
    with pytest.raises(LabelError, match="Only 0 of"):
        promote(made / "good", made / "good.csv", models, SETTINGS)
    assert hefspark.load(models).id == hefspark.load(made / "bad").id


def test_a_model_of_format_1_needs_its_labels_and_its_old_record_counts(made, checkout, tmp_path):
    old = checkout / "tests/production/format_1/model"
    with pytest.raises(LabelError, match="--trained-on"):
        promote(old, None, tmp_path, SETTINGS)
    in_use = promote(old, None, tmp_path, SETTINGS, made / "bad.csv").in_use
    held_out = pd.read_csv(made / "held_out.csv")
    held_out.loc[len(held_out)] = {"text": "RT @bob: Rain again", "aspect": held_out["aspect"][0]}
    record = [fingerprint("rainagain")]  # as 0.1.0 wrote it
    (tmp_path / f"trained_on/{in_use}.json").write_text(json.dumps(record))
    assert promote(made / "good", held_out, tmp_path).comparison.posts == len(held_out) - 1


def test_the_model_in_use_outlives_its_source_and_a_half_written_switch(made, tmp_path):
    shutil.copytree(made / "good", tmp_path / "source")
    in_use = promote(tmp_path / "source", None, tmp_path / "models", SETTINGS).in_use
    shutil.rmtree(tmp_path / "source")
    (tmp_path / "models/in_use/000002.json").write_text('{"lineage": ["')
    assert hefspark.load(tmp_path / "models").id == in_use
