import dataclasses

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import hefspark
from hefspark.aspects.label_file import read_labels
from hefspark.errors import InputError
from hefspark.pipeline.suggest.picks import likely_examples, new_rows
from hefspark.settings import Settings
from hefspark.text.same_post import post_hashes


def test_each_aspect_in_turn_takes_its_likeliest_post_rarest_first():
    shares = np.array([[0.9, 0.1], [0.8, 0.2], [0.95, 0.05], [0.7, 0.3], [0.85, 0.15]])
    assert likely_examples(shares, 1).tolist() == [3]
    assert likely_examples(shares, 3).tolist() == [1, 2, 3]
    assert likely_examples(shares, 9).tolist() == [0, 1, 2, 3, 4]


def test_labelled_posts_are_passed_over_and_only_a_random_sample_keeps_repeats():
    texts = ["雨で電車が遅れた", "雨で電車が遅れた！ https://a.example", "RT @a: Lunch", "exam"]
    assert new_rows(texts, post_hashes(["lunch"]), keep_repeats=False) == [0, 3]
    assert new_rows(texts, post_hashes(["lunch"]), keep_repeats=True) == [0, 1, 3]


def fill_in(file, rows):
    book = openpyxl.load_workbook(file)
    for row in range(2, 2 + rows):
        book.active.cell(row, 3, ["Weather", "Eating"][row % 2])
    book.save(file)
    return read_labels(file, Settings())


def test_rounds_of_labels_cover_every_aspect_and_add_up(command, demo_run, tmp_path):
    first, second = tmp_path / "1.xlsx", tmp_path / "2.xlsx"
    inputs = ("suggest", demo_run / "model", demo_run / "corpus")
    command(*inputs, "--count", 28, "--out", first)
    earlier = fill_in(first, 28)
    scores = pd.read_parquet(demo_run / "scores").set_index("id")
    posts = scores.loc[[post.id for post in earlier.posts]]
    assert posts["text"].tolist() == earlier.texts
    assert posts["aspect"].nunique() >= 13
    assert "already exists" in command(*inputs, "--out", first, status=1)

    command(*inputs, "--labels", first, "--count", 5, "--aspect", "disaster", "--out", second)
    both = fill_in(second, 5)
    assert (len(both), both.texts[5:]) == (33, earlier.texts)
    assert set(scores.loc[[post.id for post in both.posts[:5]], "aspect"]) == {"Disaster"}
    assert {file.name for file in tmp_path.iterdir()} == {"1.xlsx", "2.xlsx"}


def test_a_random_sheet_follows_the_posts_that_shares_count(demo_run, tmp_path):
    texts = ["The train was late"] * 240 + ["Curry for lunch"] * 60 + ["RT @a: late train"] * 99
    texts += ["I have an exam at school"] * 99 + ["🙂"] * 99
    posts = pd.DataFrame({"id": [f"p{n}" for n in range(len(texts))], "text": texts})
    trained_on = pa.array(post_hashes(["i have an exam at school!"]))
    model = dataclasses.replace(hefspark.load(demo_run / "model"), training_posts=trained_on)
    sheet = hefspark.suggest(
        model, posts, tmp_path / "check.csv", count=150, random=True
    ).to_pandas()
    assert len(sheet.merge(posts)) == 150
    assert set(sheet["text"]) == {"The train was late", "Curry for lunch"}
    assert (sheet["text"] == "Curry for lunch").mean() == pytest.approx(0.2, abs=0.08)

    trained = pd.DataFrame({"id": ["1"], "text": [texts[-100]], "aspect": ["School"]})
    with pytest.raises(InputError, match="earlier random sheet"):
        hefspark.suggest(model, posts, tmp_path / "more.csv", random=True, labels=trained)
