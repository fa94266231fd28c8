"""format_1/ was written once and is never rebuilt: every later version must open it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hefspark
from hefspark.cli import main
from hefspark.corpus.days import Days
from hefspark.errors import SetupError, StoredFormatError
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.score import score

STORED = Path(__file__).with_name("format_1")
EXPECTED = pd.read_csv(STORED / "expected.csv")
# Format 1 spread half of each post evenly over this model's three aspects.
SHARES = (EXPECTED.filter(regex="^p_").to_numpy() - 0.5 / 3) / 0.5


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(STORED / "model", tmp_path / "model")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_model_of_format_1_gives_the_probabilities_it_gave_then():
    shares = hefspark.load(STORED / "model").predict_proba(EXPECTED["text"])
    np.testing.assert_allclose(shares, SHARES, atol=1e-5)


def test_a_corpus_of_format_1_can_be_scored(spark, tmp_path):
    assert main(["score", f"{STORED}/model", f"{STORED}/corpus", "--out", str(tmp_path)]) == 0
    scores = pd.read_parquet(tmp_path / "scores").set_index("text").loc[EXPECTED["text"]]
    np.testing.assert_allclose(scores.filter(regex="^p_"), SHARES, atol=1e-5)


def test_scoring_again_in_another_time_zone_is_not_up_to_date(spark, tmp_path):
    inherited = score(STORED / "model", STORED / "daily_corpus", tmp_path)
    given = score(
        STORED / "model", STORED / "daily_corpus", tmp_path, hefspark.Settings(time_zone="UTC")
    )
    assert (inherited.time_zone, given.time_zone) == ("Asia/Tokyo", "UTC")
    assert given.to_pandas()["kind"].value_counts().to_dict() == {"original": 9, "retweet": 1}


def test_days_of_format_1_are_added_to_without_a_post_doubled_or_lost(spark, tmp_path):
    corpus = shutil.copytree(STORED / "daily_corpus", tmp_path / "corpus")
    scores = shutil.copytree(STORED / "daily_scores", tmp_path / "scores")
    again = tmp_path / "again.csv"
    again.write_bytes(
        (STORED / "2026-06-01.csv").read_bytes() + b"10,Rain again,2026-06-03 08:00\n"
    )
    third = Days("2026-06-03", "2026-06-03")
    assert prepare(again, corpus, days=third).daily_run.changes == {"added": 1}
    posts = pd.read_parquet(corpus / "posts").set_index("id")
    assert len(posts) == 11 and list(posts["has_time"][["1", "2"]]) == [True, False]

    # The first two days were scored by models with a smoothing of 1/2 and of 1/6.
    assert score(STORED / "model", corpus, scores, days=third).counts.posts == 11
    table = pd.read_parquet(scores / "scores").set_index("id")
    plain = pd.read_csv(STORED / "daily_plain_shares.csv", index_col="id")
    np.testing.assert_allclose(table.loc[plain.index, plain.columns], plain, atol=1e-5)
    assert table["model_id"].nunique() == 2
    assert table["post_key"].to_dict() == posts["post_key"].to_dict()


def test_scores_of_format_1_without_text_know_their_posts_again(spark, tmp_path):
    scores = shutil.copytree(STORED / "daily_scores_without_text", tmp_path / "scores")
    settings = hefspark.Settings(scores={"text_and_author": False})
    days = Days("2026-06-01", "2026-06-02")
    result = score(STORED / "model", STORED / "daily_corpus", scores, settings, days)
    assert result.daily_run.changes == {"added": 4}
    assert pd.read_parquet(scores / "scores")["id"].nunique() == result.counts.posts == 10


def test_topics_of_format_1_can_be_fitted():
    settings = hefspark.Settings(fit={"starter": "off"})
    fitted = hefspark.fit(STORED / "topics", EXPECTED[["text", "aspect"]], settings)
    best = np.take(fitted.aspects, fitted.predict_proba(EXPECTED["text"]).argmax(axis=1))
    assert (best == EXPECTED["aspect"]).mean() > 0.7


@pytest.mark.parametrize("name", ["manifest.json", "model.npz", "terms/part-00000.parquet"])
@pytest.mark.parametrize("kept", [None, 0, 0.5])
def test_a_missing_or_cut_off_file_is_one_clear_error(model, name, kept):
    content = (model / name).read_bytes()
    (model / name).unlink()
    if kept is not None:
        (model / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(StoredFormatError, match=r"damaged|unfinished"):
        hefspark.load(model)


@pytest.mark.parametrize("name", ["model.npz", "terms/part-00000.parquet"])
def test_a_changed_byte_is_one_clear_error(model, name):
    content = (model / name).read_bytes()
    for at in np.random.default_rng(0).choice(len(content), 20, replace=False):
        (model / name).write_bytes(content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :])
        with pytest.raises(StoredFormatError, match="damaged"):
            hefspark.load(model)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda m: m.update(format_version=3, contents=None), StoredFormatError, "Upgrade"),
        (lambda m: m.pop("aspects"), StoredFormatError, "damaged: it has no aspects"),
        (lambda m: m["tokenizer"].update(dictionary_identity="other"), SetupError, "same one"),
    ],
)
def test_a_manifest_that_does_not_fit_is_one_clear_error(model, change, error, message):
    edit_manifest(model, change)
    with pytest.raises(error, match=message):
        hefspark.load(model).predict_proba(["rain"])
