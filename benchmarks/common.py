"""What the benchmarks share: the public data, whole-process measurement and tables."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

DATA = Path(os.environ.get("HEFSPARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
CORPORA = {"ja": DATA / "corpus" / "ja_chat.parquet", "en": DATA / "corpus" / "en_everyday.parquet"}
LARGE = sorted((DATA / "corpus").glob("*.parquet"))


class Measured(NamedTuple):
    seconds: float
    peak_gb: float
    driver_gb: float  # of the first process alone
    output: str


def options(description, parts):
    """Parse `[PART...] [--work DIR]`. Untimed set-up that is found in DIR is used again."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--work", type=Path, help="a folder for corpora, topics and models")
    parsed = parser.parse_args()
    if unknown := set(parsed.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not DATA.is_dir():
        parser.exit(message=f"Skipped: no public data in {DATA}. Set HEFSPARK_DATA.\n")
    return parsed.parts or list(parts), parsed.work or Path(tempfile.mkdtemp(prefix="benchmark-"))


def measure(*command):
    """Wall time of a whole command, and the peak resident memory of all its processes together."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak, own = time.perf_counter(), 0, 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info().rss for member in family]
                peak, own = max(peak, sum(sizes)), max(own, sizes[0])
                process.wait(0.5)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    print(f"[{seconds:.0f} s] {' '.join(map(str, command))[-150:]}", file=sys.stderr, flush=True)
    return Measured(seconds, peak / 2**30, own / 2**30, output)


def hefspark(*arguments):
    return measure(sys.executable, "-m", "hefspark", *arguments)


def ensure(out, *arguments):
    """Untimed set-up: the output of a hefspark command, unless it is there already."""
    if not (out / "manifest.json").exists():
        hefspark(*arguments, "--out", out)
    return out


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def print_table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(
        f"\n### {title}\n", *(f"| {' | '.join(map(str, x))} |" for x in lines), sep="\n", flush=True
    )
