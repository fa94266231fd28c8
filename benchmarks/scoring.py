"""`score` against the usual PySpark way and MeCab alone, and the memory of `run`."""

import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import CORPORA, DATA, LARGE, ensure, hefspark, manifest, measure, options, print_table

POSTS = 2_400_000
PEER = Path(__file__).with_name("scoring_peer.py")
MECAB = Path(__file__).with_name("mecab_peer.py")


def repeated(target, sources):
    """The corpora over and over with new ids, in row groups as large as their own."""
    if not target.exists():
        columns = ["id", "text", "created_at", "user_id", "conversation_id"]
        tables = [pq.read_table(source) for source in sources]
        tables = [t.select([c for c in columns if c in t.column_names]) for t in tables]
        once = pa.concat_tables(tables, promote_options="default")
        table = pa.concat_tables([once] * -(-POSTS // len(once))).slice(0, POSTS)
        ids = pc.cast(pa.array(range(10**18, 10**18 + POSTS)), pa.string())
        pq.write_table(table.set_column(0, "id", ids), target, row_group_size=50_000)
    return target


def speed(work):
    rows, out = [], work / "timed"
    for language, corpus in CORPORA.items():
        labels, theirs = DATA / "labels" / f"life_{language}.csv", work / f"peer-{language}"
        model = ensure(work / language, "run", corpus, "--labels", labels) / "model"
        posts = repeated(work / f"repeated-{language}.parquet", [corpus])
        if not theirs.exists():
            measure(sys.executable, PEER, "train", labels, theirs)
        shutil.rmtree(out, ignore_errors=True)
        ours = hefspark("score", model, posts, "--out", out).seconds
        assert manifest(out)["counts"]["posts"] == POSTS
        shutil.rmtree(out)
        peer = measure(sys.executable, PEER, "score", theirs, posts, out).seconds
        rows.append([language, f"{ours:.0f}", f"{peer:.0f}", f"{peer / ours:.1f}"])
    header = ["Language", "hefspark, seconds", "Row UDF and MLlib, seconds", "Ratio"]
    print_table(f"Scoring {POSTS:,} posts from raw text", header, rows)


def mecab(work):
    """hefspark's start-up is taken to be its time for 1,000 posts; MeCab's is not counted."""
    labels, few = DATA / "labels" / "life_ja.csv", work / "few-ja.parquet"
    model = ensure(work / "ja", "run", CORPORA["ja"], "--labels", labels) / "model"
    posts, seconds = repeated(work / "repeated-ja.parquet", [CORPORA["ja"]]), []
    pq.write_table(pq.read_table(CORPORA["ja"]).slice(0, 1000), few)
    for file in (few, posts):
        shutil.rmtree(work / "timed", ignore_errors=True)
        seconds.append(hefspark("score", model, file, "--out", work / "timed").seconds)
    ours = POSTS / (seconds[1] - seconds[0])
    rows = [["hefspark `score`", f"{ours:,.0f}", ""]]
    for way in ("format", "nodes"):
        rate = float(measure(sys.executable, MECAB, way, posts).output.split()[-1])
        rows.append([f"MeCab alone, by {way}", f"{rate:,.0f}", f"{ours / rate:.2f}"])
    print_table("Japanese posts a second", ["Tool", "Rate", "hefspark's share of it"], rows)


def memory(work):
    posts = repeated(work / "repeated-all.parquet", LARGE)
    shutil.rmtree(work / "memory", ignore_errors=True)
    taken = hefspark("run", posts, "--out", work / "memory")
    row = [f"{taken.seconds:.0f}", f"{taken.peak_gb:.1f}"]
    print_table(f"`run` on {POSTS:,} posts", ["Seconds", "Peak GB, all processes"], [row])


if __name__ == "__main__":
    PARTS = {"speed": speed, "mecab": mecab, "memory": memory}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
