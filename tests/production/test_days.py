import itertools
import json
import os
import random
import shlex
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import hefspark
from hefspark.cli import main
from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import HefsparkError
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.score import score
from hefspark.settings import Settings
from hefspark.store.locations import LocalLocation, locate

MODEL = Path(__file__).with_name("format_1") / "model"
DAYS = FIRST, SECOND, THIRD = "2026-06-01", "2026-06-02", "2026-06-03"
ZONES = ("Asia/Tokyo", "UTC", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Kiritimati")


def places(table):
    posts = pd.read_parquet(table)
    assert posts["id"].is_unique
    return {post.id: (post.day, post.arrival) for post in posts.itertuples()}


def files_of(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*.parquet")}


def write_lines(file, records):
    file.write_text("\n".join(map(json.dumps, records)))
    return file


def notice(post_id):
    return {"delete": {"status": {"id_str": post_id}}}


class Killed(BaseException):
    pass


def killed_while_committing(monkeypatch, moves, command):
    """Run a command that dies at one of its moves into the output, if it makes so many."""
    count, move = itertools.count(), LocalLocation.move

    def move_or_die(self, target):
        if "_hefspark" not in target.path and next(count) == moves:
            raise Killed
        move(self, target)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(LocalLocation, "move", move_or_die)
        command()


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEFSPARK_DAILY_SEEDS", 1))))
def test_random_runs_and_kills_leave_every_post_once_less_the_withdrawn(
    spark, tmp_path, monkeypatch, seed
):
    draw, start = random.Random(seed), datetime(2026, 6, 1, tzinfo=UTC)
    zone, has_text = draw.choice(ZONES), seed % 2 == 1
    settings = Settings(time_zone=zone, scores={"text_and_author": has_text})
    # Ids are a platform's, row numbers that other posts have too, or missing. Twins are alike.
    posts = []
    for number in range(60):
        moment = start + timedelta(minutes=draw.randrange(3 * 24 * 60))
        ids = [str(10**18 + number), str(number // 12), None]
        post = {"id": ids[number % 3], "text": f"rain {number}", "created_at": moment.isoformat()}
        post |= {"created_at": None} if number % 5 == 0 else {}
        posts.append([post] * (2 if number % 12 == 2 else 1))
    inputs = []
    for day in DAYS:
        chosen, named = draw.sample(range(60), 30), draw.sample(range(0, 60, 3), 3)
        notices = [notice(posts[number][0]["id"]) for number in named]
        records = [post for number in chosen for post in posts[number]] + notices
        file = write_lines(tmp_path / f"{day}.jsonl", records)
        inputs.append((file, Days(draw.choice([FIRST, day]), day), chosen, named))
    corpus, scores, brought, withdrawn = tmp_path / "corpus", tmp_path / "scores", set(), set()
    for file, days, chosen, named in draw.sample([*inputs, draw.choice(inputs)], 4):
        os.utime(file)  # so that a repeated run is really run
        source = file if seed % 4 >= 2 else corpus
        commands = (
            lambda: prepare(file, corpus, settings, days),  # noqa: B023
            lambda: score(MODEL, source, scores, settings, days),  # noqa: B023
        )
        for command in commands:
            killed_while_committing(monkeypatch, draw.randrange(6), command)
            command()
        brought |= set(chosen)
        withdrawn |= set(named)
        expected = pd.DataFrame(post for number in brought - withdrawn for post in posts[number])
        stored, scored = (pd.read_parquet(t) for t in (corpus / "posts", scores / "scores"))
        assert sorted(stored["text"]) == sorted(expected["text"])
        assert sorted(scored["post_key"]) == sorted(stored["post_key"])
    dated = stored.dropna(subset="created_at")
    local_days = dated["created_at"].dt.tz_convert(ZoneInfo(zone)).dt.strftime("%F")
    assert list(dated["day"]) == list(local_days)
    assert json.loads((scores / "manifest.json").read_text())["counts"]["posts"] == len(expected)


def test_a_run_adds_and_only_a_notice_or_the_flag_removes(spark, tmp_path, capsys):
    corpus = tmp_path / "corpus"
    table = corpus / "posts"
    # In Tokyo, a day starts at 15:00 UTC.
    times = {"a": "05-31T15:00", "b": "06-01T14:59", "late": "06-01T03:00", "c": "06-01T15:00"}

    def run(names, first, *more, notices=()):
        rows = [
            {"id": name, "text": "rain", "created_at": f"2026-{times[name]}:00Z"}
            for name in names.split()
        ]
        file = write_lines(tmp_path / "in.jsonl", [*rows, *map(notice, notices)])
        days = ["--from", first, "--to", first] if first else []
        return main(["prepare", str(file), "--out", str(corpus), *days, *more])

    assert run("a b", FIRST, "--time-zone", "Asia/Tokyo") == 0
    before = files_of(table)
    assert run("c late a", SECOND) == 0
    expected = dict.fromkeys("ab", (FIRST, "on_time"))
    assert places(table) == expected | {"late": (FIRST, "late"), "c": (SECOND, "on_time")}
    assert before.items() <= files_of(table).items()

    before = files_of(table)
    capsys.readouterr()
    for arguments, reason in [
        (("", FIRST), "is empty"),
        (("a", None), "has its day partitions"),
        (("a", None, "--replace"), "Add --from and --to"),
        (("a", FIRST, "--time-zone", "UTC"), "stored days are in Asia/Tokyo"),
        (("a", FIRST, "--set", "text.default_stop_words=false"), "in tokenizer"),
    ]:
        assert run(*arguments) == 1
        assert reason in capsys.readouterr().err
    assert files_of(table) == before

    shutil.rmtree(table / f"day={SECOND}")  # which retires the day
    assert run("b", FIRST, "--replace") == 0
    assert "2 removed by --replace" in capsys.readouterr().out
    assert places(table) == {"b": (FIRST, "on_time")}
    stored = Corpus.open(locate(corpus))
    assert stored.manifest["counts"]["posts"] == 1
    assert not {"day", "post_key"} & set(stored.posts(spark).columns)

    score(MODEL, corpus, tmp_path / "scores", days=Days(FIRST, FIRST))
    assert run("", THIRD, notices=["b"]) == 0
    assert "1 removed for delete notices" in capsys.readouterr().out
    scored = score(MODEL, corpus, tmp_path / "scores", days=Days(THIRD, THIRD))
    assert scored.counts.posts == 0
    assert not table.exists() and not (tmp_path / "scores/scores").exists()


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


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [(FIRST, None, "go together"), (SECOND, FIRST, "is after"), ("06/01/26", FIRST, "not a date")],
)
def test_a_bad_range_is_refused(first, last, message):
    with pytest.raises(HefsparkError, match=message):
        Days.parse(first, last)
