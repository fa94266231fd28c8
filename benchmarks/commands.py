"""Time and peak memory of every command, by interface, size and shape of input.

Figures are kept in DIR/times, a file each. Delete one to measure it again.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import inputs
from common import DATA, LARGE, ensure, manifest, measure, options, print_table

from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

HERE = Path(__file__).parent
INTERFACES = {
    "command": (sys.executable, "-m", "hefspark"),
    "spark-submit": (HERE.parent / "scripts" / "submit.sh",),
    "python": (sys.executable, HERE / "own_session.py"),
}
LABELS = DATA / "labels" / "life_en.csv"
FLU = ("--target", DATA / "series" / "ilinet.csv", "--column", "weighted_ili")


def timed(work, name, interface, arguments, out=None):
    """Seconds, peak GB, and the driver's GB. `out` is emptied first."""
    record = work / "times" / f"{name} {interface}.json"
    if not record.exists():
        if out:
            shutil.rmtree(out, ignore_errors=True) if out.is_dir() else out.unlink(missing_ok=True)
            out.parent.mkdir(parents=True, exist_ok=True)
        taken = measure(*INTERFACES[interface], *arguments, *(("--out", out) if out else ()))
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(taken._asdict()))
    return json.loads(record.read_text())


def cell(taken):
    return f"{taken['seconds']:.0f} s, {taken['peak_gb']:.1f} GB"


def every_command(made, posts, classes=None, authors=None):
    """Each command's arguments. `made` holds the outputs of those before it."""
    corpus, model = made / "prepare", made / "fit"
    return {
        "inspect": ("inspect", *posts),
        "prepare": ("prepare", *posts),
        "topics": ("topics", corpus),
        "fit": ("fit", made / "topics"),
        "score": ("score", model, *posts),
        "run": ("run", *posts),
        "predict": ("predict", model, "Snow has stopped the trains", "雪で電車が止まった"),
        "find": ("find", made / "score", "--aspect", "Weather"),
        "summarize": ("summarize", made / "score", "--by", "month"),
        "compare": ("compare", made / "score", "--split", "2014-06-01"),
        "suggest": ("suggest", model, corpus),
        "promote": ("promote", model),
        "evaluate": ("evaluate", made / "topics", "--labels", LABELS),
        "mood": ("mood", corpus),
        "bursts": ("bursts", corpus, "--keyword", "flu"),
        "nowcast": ("nowcast", corpus, *FLU),
        "events": ("events", corpus),
        "impact": ("impact", authors),
        "classify train": ("classify", "train", classes),
        "classify apply": ("classify", "apply", made / "classify train", corpus),
        "child-age": ("child-age", authors),
    }


def by_interface(work, size, *posts):
    made, rows = work / size / "command", []
    for name, arguments in every_command(made, *posts).items():
        rows.append([f"`{name}`"])
        for interface in INTERFACES:
            out = work / size / interface / {"suggest": "sheet.csv"}.get(name, name)
            out = None if name in ("inspect", "predict", "find", "summarize") else out
            if interface != "spark-submit" or name not in ("inspect", "predict"):
                rows[-1].append(cell(timed(work, f"{size} {name}", interface, arguments, out)))
            else:
                rows[-1].append("")
    print_table(f"The {size} input", ["Command", *INTERFACES], rows)


def small(work):
    authors = ensure(work / "small" / "authors", "prepare", inputs.small_authors(work))
    by_interface(work, "small", [inputs.small(work)], inputs.small_classes(work), authors)


def large(work):
    authors = ensure(work / "large" / "authors", "prepare", *inputs.large_authors(work))
    by_interface(work, "large", LARGE, DATA / "corpus" / "en_crisis.parquet", authors)


def tenfold(work):
    rows, records, stages = [], {}, ("prepare", "topics", "score")
    sizes = {"large": LARGE, "tenfold": [inputs.tenfold(work)]}
    for name in stages:
        found = []
        for size, posts in sizes.items():
            made = work / size / "command"
            arguments = every_command(made, posts)[name]
            if name == "score":  # with one model for both
                usual = work / "large" / "command"
                arguments = ("score", ensure(usual / "fit", "fit", usual / "topics"), *posts)
            found.append(timed(work, f"{size} {name}", "command", arguments, made / name))
        records[name] = found[1]
        ratio = found[1]["seconds"] / found[0]["seconds"]
        drivers = " and ".join(f"{taken['driver_gb']:.2f}" for taken in found)
        rows.append([f"`{name}`", *map(cell, found), f"{ratio:.1f}", drivers])
    header = ["Command", "Large", "Ten times", "Ratio of times", "Python driver, GB"]
    print_table("Ten times the posts", header, rows)
    print_table("Costs at ten times", ["What", "Value"], costs(work, records).items())


def costs(work, records):
    """What the estimates for larger corpora rest on."""
    made, cores = work / "tenfold" / "command", os.cpu_count()
    posts, found = manifest(made / "prepare")["counts"]["posts"], {}
    for name in ("prepare", "score"):
        seconds = records[name]["seconds"]
        size = sum(file.stat().st_size for file in (made / name).rglob("*.parquet"))
        found[f"`{name}`: core microseconds a post"] = round(1e6 * seconds * cores / posts)
        found[f"`{name}`: bytes a post"] = round(size / posts)
    runs = TopicModel.load(locate(made / "topics")).runs
    seconds = float(re.search(r"Training LDA: done in ([\d.]+)", records["topics"]["output"])[1])
    draws = sum(run.counts.data.sum(dtype=float) * run.spec.iterations for run in runs)
    return found | {
        "Tokens in the sample": f"{runs[0].counts.data.sum(dtype=float):,.0f}",
        "Core nanoseconds a token and sweep": round(1e9 * seconds * cores / draws),
        "MB of counts broadcast a round": round(sum(8 * run.counts.nnz for run in runs) / 1e6),
    }


def shapes(work):
    made = work / "shapes"
    every_term = ("--set", "topics.max_terms=2000000", "--set", "topics.min_posts=1")
    cases = {
        "plain": ("run", inputs.plain(work)),
        "long posts": ("run", inputs.long_posts(work)),
        "many files": ("run", inputs.many_files(work)),
        "one author": ("run", inputs.one_author(work)),
        "million terms": ("run", inputs.million_terms(work), *every_term),
        "200 aspects": ("fit", made / "plain" / "topics", "--labels", inputs.many_aspects(work)),
        "200 aspects scored": ("score", made / "200 aspects", inputs.plain(work)),
        "many labels": ("fit", made / "plain" / "topics", "--labels", inputs.many_labels(work)),
        "huge gzip": ("prepare", inputs.huge_gzip(work)),
        "huge csv": ("prepare", inputs.huge_csv(work)),
        "huge row group": ("prepare", inputs.huge_row_group(work)),
    }
    rows = [
        [name, f"`{arguments[0]}`", cell(timed(work, name, "command", arguments, made / name))]
        for name, arguments in cases.items()
    ]
    print_table("Other shapes", ["Input", "Command", "Time and memory"], rows)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (small, large, tenfold, shapes)}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
