"""Every path behind Hadoop's viewfs, where a plain open() finds nothing."""

import shutil

import numpy as np
import pandas as pd

import hefspark
from hefspark.cli import main
from hefspark.ml import AspectTransformer

DATA = "viewfs://tests/data"


def test_every_path_may_be_a_uri(spark, tmp_path, sample, write_labels, capsys):
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    hadoop.set("fs.viewfs.mounttable.tests.link./data", tmp_path.as_uri())
    shutil.copy(sample, tmp_path / "my posts.csv")
    write_labels(tmp_path / "labels.csv", slice(0, None, 8))
    (tmp_path / "words.txt").write_text("train")
    (tmp_path / "settings.toml").write_text(f"""
        topics = {{ count = 5, iterations = 2, checkpoint_seconds = 0 }}
        text.stop_words = "{DATA}/words.txt"
        fit.starter = "off"
    """)
    posts, out = f"{DATA}/my posts.csv", f"{DATA}/結果 1"
    run = ["run", posts, "--labels", f"{DATA}/labels.csv", "--config", f"{DATA}/settings.toml"]
    assert main([*run, "--out", out]) == 0
    assert main([*run, "--out", out]) == 0
    assert capsys.readouterr().err.count("is up to date") == 4
    assert main([*run, "--out", DATA]) == 1
    assert "overlaps the input" in capsys.readouterr().err

    assert main(["promote", f"{out}/model", "--out", f"{DATA}/models"]) == 0
    for last in ("2026-06-02", "2026-06-03"):
        days = ["--from", "2026-06-02", "--to", last]
        assert main(["score", f"{DATA}/models", posts, "--out", f"{DATA}/days", *days]) == 0
    AspectTransformer(hefspark.load(f"{DATA}/models")).save(f"{DATA}/stage")
    model = AspectTransformer.load(f"{DATA}/stage").model

    assert "train" in model.tokenizer.stop_words
    for folder in ("結果 1", "days"):
        scores = pd.read_parquet(tmp_path / folder / "scores")
        assert len(scores) == scores["id"].nunique() == 600
        expected = model.predict_proba(scores["text"])
        np.testing.assert_allclose(scores.filter(regex="^p_"), expected, atol=1e-6)
    assert not any(tmp_path.rglob("_hefspark"))
