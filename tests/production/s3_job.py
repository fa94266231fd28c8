"""The driver of trial_s3.py. It is killed while it commits a day, and then run again."""

import io
import os
import signal
import sys
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import pandas as pd

import hefspark
from hefspark.cli import main
from hefspark.settings import build_settings
from hefspark.spark.session import get_spark
from hefspark.store.locations import HadoopLocation, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.output import Output

DATA = locate("s3a://trial")
HISTORY = ("--from", "2026-06-01", "--to", "2026-06-07")
LAST_DAY = ("--from", "2026-06-08", "--to", "2026-06-08")


def command(*arguments, status=0):
    with redirect_stderr(io.StringIO()) as said:
        ended = main([*map(str, arguments), "--config", "s3.toml"])
    assert ended == status, said.getvalue()
    return said.getvalue()


def table(name):
    with (DATA / name).local_copy() as path:
        return pd.read_parquet(path)


def die_at_the_second_move_into_the_table():
    move, moves = HadoopLocation.move, []

    def move_or_die(self, target):
        moves.extend([target] if "/corpus/posts/" in target.path else [])
        if len(moves) == 2:
            os.kill(os.getppid(), signal.SIGKILL)  # spark-submit's JVM
            os.kill(os.getpid(), signal.SIGKILL)
        move(self, target)

    HadoopLocation.move = move_or_die


def until_killed():
    posts = pd.read_csv("posts.csv")
    history = posts[posts["created_at"] < "2026-06-08"][::2]
    (DATA / "history.csv").write_bytes(history.to_csv(index=False).encode())
    for name in ("posts.csv", "labels.csv"):
        (DATA / name).write_bytes(Path(name).read_bytes())
    run = ("run", DATA / "posts.csv", "--labels", DATA / "labels.csv", "--out", DATA / "run")
    command(*run)
    assert command(*run).count("is up to date") == 4
    assert b"not-a-real-secret" not in (DATA / "run/manifest.json").read_bytes()
    command("promote", DATA / "run/model", "--out", DATA / "models")
    command("prepare", DATA / "history.csv", "--out", DATA / "corpus", *HISTORY)
    with Output(DATA / "corpus", "corpus", by_day=True).held([]):
        second = ("prepare", DATA / "posts.csv", "--out", DATA / "corpus", *LAST_DAY)
        assert "Another job is writing" in command(*second, status=1)
    die_at_the_second_move_into_the_table()
    command(*second)


def resume():
    scoring = ("score", DATA / "models", DATA / "corpus", "--out", DATA / "scored")
    assert "unfinished" in command(*scoring, *HISTORY, status=1)
    command("prepare", DATA / "posts.csv", "--out", DATA / "corpus", *LAST_DAY)
    assert read_manifest(DATA / "corpus", "corpus")["counts"]["posts"] == 600
    for days in (HISTORY, LAST_DAY):
        command(*scoring, *days)
    model = hefspark.load(DATA / "models")
    for scores in (table("run/scores"), table("scored/scores")):
        assert len(scores) == scores["id"].nunique() == 600
        expected = model.predict_proba(scores["text"])
        np.testing.assert_allclose(scores.filter(regex="^p_"), expected, atol=1e-6)
    assert not [path for path in DATA.inner_files() if "_hefspark" in path]
    print("All checks passed")


get_spark(build_settings(Path("s3.toml").read_text()))
until_killed() if sys.argv[1] == "until-killed" else resume()
