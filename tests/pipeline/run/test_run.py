import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.cli import main
from hefspark.model.aspect_model import AspectModel

COLUMNS = [f"p_{aspect.lower()}" for aspect in LIFE_ASPECTS]


def test_the_demo_writes_a_row_for_each_post_that_other_tools_can_open(demo_run):
    scores = pq.read_table(demo_run / "scores")
    named = {"id", "text", "created_at", "user_id", "model_id", "aspect", "aspects", "known_terms"}
    assert named | set(COLUMNS) <= set(scores.column_names)
    assert len(set(scores["id"].to_pylist())) == len(scores) == 600
    assert str(scores.schema.field("created_at").type) == "timestamp[us, tz=UTC]"
    assert {part.suffix for part in (demo_run / "scores").iterdir()} == {".parquet"}
    counts = json.loads((demo_run / "manifest.json").read_text())["counts"]
    assert counts["scored"] == 600 - scores["aspect"].null_count > 590


def test_raw_text_the_corpus_and_python_give_the_same_probabilities(demo_run, tmp_path, capsys):
    stored = pq.read_table(demo_run / "scores").to_pandas()[:50]
    model = AspectModel.load(demo_run / "model")
    np.testing.assert_allclose(stored[COLUMNS], model.predict_proba(stored.text), rtol=1e-5)

    texts = [
        "Snow has stopped the trains again",
        "ramen for lunch",
        "qqzzxx",
        "El tren llega tarde por la nieve",
    ]
    (tmp_path / "new.txt").write_text("\n".join(texts))
    arguments = [demo_run / "model", tmp_path / "new.txt", "--out", tmp_path / "out"]
    assert main(["score", *map(str, arguments)]) == 0
    rows = pq.read_table(tmp_path / "out" / "scores").to_pandas().set_index("text").loc[texts]
    np.testing.assert_allclose(rows[COLUMNS], model.predict_proba(texts), rtol=1e-5)
    assert list(rows.aspects.iloc[0]) == ["Traffic", "Weather"]
    assert list(rows.aspect[1:]) == ["Eating", None, None]
    assert "1 with no known term, 1 in a language without labels" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run missing.csv --out out", "missing.csv"),
        ("run empty.csv --out out", "empty.csv"),
        ("run numbers.csv --out out", "no text column"),
        ("run posts.csv --labels missing.csv --out out", "label file"),
        ("run posts.csv --topics 1 --out out", "topics.count cannot be"),
        ("run posts.csv --config missing.toml --out out", "settings file"),
        ("run posts.csv --set text.dictionary=nowhere --out out", "no dictionary"),
        ("topics . --out out", "hefspark prepare"),
        ("score nowhere posts.csv --out out", "hefspark fit"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    files = {"empty.csv": "", "numbers.csv": "a,b\n1,2\n", "posts.csv": "id,text\n1,rain\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()
