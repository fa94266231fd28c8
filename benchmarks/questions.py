"""The time of `summarize`, `find` and `compare` on local scores, against DuckDB's whole process.

    python benchmarks/questions.py [SCORES] [--work DIR]

SCORES is a folder that `run` wrote. The default is a run on the 509,299 posts of `ja_chat`. DuckDB
answers the same question from the same files, without intervals, terms or a report. Each figure is
the median of five runs, taken in turn.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from common import CORPORA, ensure, manifest, print_table

RUNS = 5
DUCKDB = "import duckdb, sys; print(len(duckdb.sql(sys.argv[1]).fetchall()))"


def seconds(command):
    """The wall time and the processor time of a whole process."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def questions(folder, out):
    """For each command, its arguments and DuckDB's query."""
    table, aspect = f"'{folder}/scores/**/*.parquet'", manifest(folder)["aspects"][0]
    (middle,) = duckdb.sql(f"SELECT median(created_at)::DATE FROM {table}").fetchall()[0]
    means = f"count(*), avg(COLUMNS('^p_')) FROM {table} WHERE aspect IS NOT NULL GROUP BY 1"
    return {
        "summarize --by month": (
            ["summarize", folder, "--by", "month"],
            f"SELECT strftime(created_at, '%Y-%m'), {means}",
        ),
        f"find --aspect {aspect}": (
            ["find", folder, "--aspect", aspect],
            f"SELECT id, text, created_at::TEXT, aspects FROM {table} WHERE list_contains(aspects, "
            f"'{aspect}') ORDER BY p_{aspect.lower()} DESC LIMIT 20",
        ),
        "compare --split": (
            ["compare", folder, "--split", middle, "--out", out],
            f"SELECT created_at >= '{middle}', {means}",
        ),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", nargs="?", type=Path)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "benchmark")
    options = parser.parse_args()
    folder = options.scores or ensure(options.work / "ja" / "run", "run", CORPORA["ja"])
    out, rows = options.work / "comparison", []
    for name, (arguments, query) in questions(folder, out).items():
        runs = []
        for _ in range(RUNS):
            shutil.rmtree(out, ignore_errors=True)
            runs.append((*seconds(["-m", "hefspark", *arguments]), *seconds(["-c", DUCKDB, query])))
        ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*runs, strict=True))
        ratios = [f"{ours / theirs:.1f}", f"{our_cpu / their_cpu:.1f}"]
        rows.append([f"`{name}`", f"{ours:.2f}", f"{theirs:.2f}", *ratios])
    header = ["Command", "Seconds", "DuckDB", "Ratio", "Ratio of processor time"]
    print_table(f"Questions about {manifest(folder)['counts']['posts']:,} scores", header, rows)
