import json
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import hefspark
from hefspark.cli import main
from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import SettingsError
from hefspark.store.locations import locate

FIRST, SECOND, THIRD = "2026-06-01", "2026-06-02", "2026-06-03"
# In Tokyo, a day starts at 15:00 UTC.
POSTS = {
    "a": "2026-05-31T15:00:00Z",
    "b": "2026-06-01T14:59:59Z",
    "late": "2026-06-01T03:00:00Z",
    "c": "2026-06-01T15:00:00Z",
    "d": "2026-06-02T03:00:00Z",
    "undated": None,
    "e": "2026-06-03T03:00:00Z",
}


def places(table):
    posts = pd.read_parquet(table)
    assert posts["id"].is_unique
    return {post.id: (post.day, post.arrival) for post in posts.itertuples()}


def files_of(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*.parquet")}


def test_a_retry_replaces_its_own_days_and_keeps_late_and_undated_posts(spark, tmp_path, capsys):
    corpus = tmp_path / "corpus"
    table = corpus / "posts"

    def prepare(names, first, last=None, *more):
        rows = [{"id": n, "text": f"rain {n}", "created_at": POSTS[n]} for n in names.split()]
        (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
        days = ["--from", first, "--to", last or first] if first else []
        return main(["prepare", str(tmp_path / "in.jsonl"), "--out", str(corpus), *days, *more])

    assert prepare("a b", FIRST, None, "--set", "time_zone=Asia/Tokyo") == 0
    first_day = files_of(table)
    assert prepare("c d late undated a", SECOND) == 0
    expected = {
        **dict.fromkeys("ab", (FIRST, "on_time")),
        **dict.fromkeys("cd", (SECOND, "on_time")),
        "late": (FIRST, "late"),
        "undated": (SECOND, "undated"),
    }
    assert places(table) == expected
    assert first_day.items() <= files_of(table).items()
    window = Corpus.open(locate(corpus)).window(Days(SECOND, SECOND)).manifest["id"]

    # The range's second day has no posts in this input, and `b` is gone from the first.
    assert prepare("a e undated", FIRST, THIRD) == 0
    del expected["b"]
    expected["e"] = (THIRD, "on_time")
    assert places(table) == expected
    assert Corpus.open(locate(corpus)).window(Days(SECOND, SECOND)).manifest["id"] == window

    before = files_of(table)
    capsys.readouterr()
    for arguments, reason in [
        (("", FIRST), "is empty"),
        (("a", None), "has its day partitions"),
        (("a", FIRST, None, "--set", "time_zone=UTC"), "stored days are in Asia/Tokyo"),
        (("a", FIRST, None, "--set", "text.default_stop_words=false"), "in tokenizer"),
    ]:
        assert prepare(*arguments) == 1
        assert reason in capsys.readouterr().err
    assert files_of(table) == before

    shutil.rmtree(table / f"day={THIRD}")
    assert prepare("a late", FIRST) == 0
    del expected["e"]
    assert places(table) == {**expected, "late": (FIRST, "on_time")}
    stored = Corpus.open(locate(corpus))
    assert stored.manifest["counts"]["posts"] == stored.posts(spark).count() == len(expected)
    assert "day" not in stored.posts(spark).columns


def test_the_commands_in_the_docs_score_a_day_and_its_late_posts(
    spark, tmp_path, monkeypatch, sample, write_labels, shell_example
):
    monkeypatch.chdir(tmp_path)
    posts = pd.read_csv(sample)
    day = posts["created_at"].str[:10]
    posts[day < "2026-06-08"][1:].to_csv("history.csv", index=False)
    pd.concat([posts[:1], posts[day == "2026-06-08"]]).to_csv("2026-06-08.csv", index=False)
    write_labels(tmp_path / "labels.csv", slice(0, None, 8))
    for line in filter(None, shell_example("airflow.md", "The commands").splitlines()):
        assert main(shlex.split(line)[1:]) == 0, line

    trained = json.loads((tmp_path / "topics/manifest.json").read_text())
    assert trained["corpus_posts"] == day.between("2026-06-03", "2026-06-07").sum()
    expected = dict.fromkeys(posts["id"][day == "2026-06-08"], ("2026-06-08", "on_time"))
    expected[posts["id"][0]] = (FIRST, "late")
    assert places("scored/scores") == expected
    scores = pd.read_parquet("scored/scores")
    shares = hefspark.load("models").predict_proba(scores["text"])
    np.testing.assert_allclose(scores.filter(regex="^p_"), shares, atol=1e-6)

    # The same day from its file, which holds the late post again.
    one_day = ["--from", "2026-06-08", "--to", "2026-06-08"]
    assert main(["score", "models", "2026-06-08.csv", "--out", "scored", *one_day]) == 0
    assert places("scored/scores") == expected


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [(FIRST, None, "go together"), (SECOND, FIRST, "is after"), ("06/01/26", FIRST, "not a date")],
)
def test_a_bad_range_is_refused(first, last, message):
    with pytest.raises(SettingsError, match=message):
        Days.parse(first, last)
