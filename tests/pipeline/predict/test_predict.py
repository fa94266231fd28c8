import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import special

from hefspark.model.aspect_model import AspectModel
from hefspark.pipeline.predict import predict
from hefspark.pipeline.screen import one_line


@pytest.fixture
def demo_scores(demo_run):
    return pd.read_parquet(demo_run / "scores").dropna(subset="aspect")


def test_the_answers_are_those_of_the_scores(command, demo_run, demo_scores):
    posts = demo_scores.head(40)
    printed = command("predict", demo_run / "model", *posts["text"], "--json")
    answers = list(map(json.loads, printed.splitlines()))
    probabilities = [list(answer["probabilities"].values()) for answer in answers]
    assert probabilities == pytest.approx(posts.filter(regex="^p_").to_numpy(), abs=1e-6)
    assert [answer["aspects"] for answer in answers] == list(map(list, posts["aspects"]))


def test_a_terms_effect_is_what_deleting_it_from_the_text_does(demo_run):
    model, words = AspectModel.load(demo_run / "model"), ["rain", "train", "umbrella", "station"]
    (answer,) = predict(model, " ".join(words))
    reasons = [(a, term) for a, reason in answer.reasons.items() for term in reason.terms]
    for aspect, term in reasons:
        texts = [" ".join(words), " ".join(word for word in words if word != term.term)]
        odds = special.logit(model.predict(pa.array(texts)).shares[:, model.aspects.index(aspect)])
        assert term.effect == pytest.approx(odds[0] - odds[1], abs=1e-3)
    assert len(reasons) >= 2


def test_named_topics_are_the_models_own_and_tied_to_the_aspect(demo_run, demo_scores):
    words = pd.read_parquet(demo_run / "topics" / "topics").set_index("topic")["terms"]
    kept = pd.read_parquet(demo_run / "model" / "associations").set_index(["aspect", "topic"])[
        "kept"
    ]
    answers = predict(demo_run / "model", demo_scores.head(30))
    named = [(a, t) for answer in answers for a, r in answer.reasons.items() for t in r.topics]
    assert len(named) >= 5
    assert all(kept[a, t.topic] and list(words[t.topic]) == t.terms for a, t in named)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932"])
def test_each_line_of_standard_input_gets_an_answer(command, demo_run, monkeypatch, encoding):
    lines = [
        "今日は朝から大雨で傘が壊れました",
        "",
        "Je ne sais pas pourquoi il pleut toujours ici",
    ]
    typed = io.BytesIO("\r\n".join(lines).encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(typed))
    answers = list(map(json.loads, command("predict", demo_run / "model", "--json").splitlines()))
    assert [(a["text"], a["aspect"]) for a in answers] == list(
        zip(lines, ["Weather", None, None], strict=True)
    )
    assert [a["unscored"] for a in answers[1:]] == [
        "no known term",
        "no labels in its language (fr)",
    ]


def test_bars_need_only_the_model_folder_and_no_java(demo_run, tmp_path):
    shutil.copytree(demo_run / "model", tmp_path / "model")
    command = [sys.executable, "-m", "hefspark", "predict", tmp_path / "model", "大雨で傘がない"]
    without_java = {**os.environ, "JAVA_HOME": str(tmp_path), "PATH": ""}
    done = subprocess.run(command, env=without_java, capture_output=True, text=True)
    _, top, terms, *_ = done.stdout.splitlines()
    assert (done.stderr, top.split()[0], "█" in top, "傘 +" in terms) == ("", "Weather", True, True)


def test_a_text_with_every_known_term_is_explained(demo_run):
    model = AspectModel.load(demo_run / "model")
    text = " ".join(term for term in model.terms.to_pylist() if term.isascii())
    (answer,) = predict(model, text)
    assert answer.known_terms > 1000
    assert np.isfinite([t.effect for r in answer.reasons.values() for t in r.terms]).all()


def test_a_post_cannot_steer_the_terminal():
    assert one_line("a\x1b[2J\nb\x9b\u202ec") == "a [2J b c"
