"""`topics` against MALLET and tomotopy, across partitions, and against the MLlib engine."""

import os
import re
import shutil
import sys
from pathlib import Path

from common import CORPORA, DATA, LARGE, ensure, hefspark, manifest, measure, options, print_table

PEERS = Path(__file__).with_name("topic_peers.py")
CORES = os.cpu_count()
TOPICS, SWEEPS, ALPHA, BETA = 1000, 100, 0.05, 0.1  # conf/paper.toml
PAPER = ("--config", Path(__file__).parents[1] / "conf" / "paper.toml")


def train(corpus, out, *arguments):
    shutil.rmtree(out, ignore_errors=True)
    return hefspark("topics", corpus, "--out", out, *arguments)


def log_likelihood(folder):
    return manifest(folder)["runs"][0]["log_likelihood"]


def large_corpus(work):
    return ensure(work / "large", "prepare", *LARGE)


def run_mallet(documents):
    """MALLET's own script fixes the heap at 1 GB, so its classes are called directly."""
    script = shutil.which("mallet") or sys.exit("Put MALLET on PATH: conda-forge has `mallet`.")
    home, instances = Path(script).resolve().parents[1], documents.with_suffix(".mallet")
    java = ("java", "-Xmx8g", "-cp", f"{home}/class:{home}/lib/mallet-deps.jar")
    loaded = measure(
        *(*java, "cc.mallet.classify.tui.Csv2Vectors", "--input", documents, "--output", instances),
        *("--keep-sequence", "--token-regex", r"\S+", "--line-regex", "^(.*)$"),
        *("--name", 0, "--label", 0, "--data", 1),
    )
    trained = measure(
        *(*java, "cc.mallet.topics.tui.TopicTrainer", "--input", instances),
        *("--num-topics", TOPICS, "--num-iterations", SWEEPS, "--num-threads", CORES),
        *("--alpha", ALPHA * TOPICS, "--beta", BETA, "--optimize-interval", 0),
        *("--show-topics-interval", 0, "--random-seed", 1),
    )
    likelihood = float(re.findall(r"LL/token: (\S+)", trained.output)[-1])
    return loaded.seconds + trained.seconds, max(loaded.peak_gb, trained.peak_gb), likelihood


def peers(work):
    corpus, out, documents = large_corpus(work), work / "timed", work / "documents.txt"
    if not documents.exists():
        measure(sys.executable, PEERS, "export", corpus, documents)
    ours = train(corpus, out, *PAPER)
    results = {"hefspark": (ours.seconds, ours.peak_gb, log_likelihood(out))}
    results["MALLET"] = run_mallet(documents)
    limit = 1.15 * results["MALLET"][0]
    arguments = (documents, TOPICS, SWEEPS, ALPHA, BETA, CORES, limit)
    tomotopy = measure(sys.executable, PEERS, "tomotopy", *arguments)
    sweeps, projected, likelihood = map(float, tomotopy.output.split()[-3:])
    if sweeps == SWEEPS:
        results["tomotopy"] = (tomotopy.seconds, tomotopy.peak_gb, likelihood)
    else:
        results[f"tomotopy, projected from {sweeps:.0f} sweeps"] = (
            projected,
            tomotopy.peak_gb,
            None,
        )
    print_table(
        f"{TOPICS:,} topics, {SWEEPS} sweeps, {manifest(out)['training_posts']:,} posts",
        ["Tool", "Seconds", "Times hefspark's", "Peak GB", "Log-likelihood a token"],
        [
            [name, f"{s:.0f}", f"{s / ours.seconds:.1f}", f"{gb:.1f}", f"{ll:.3f}" if ll else "-"]
            for name, (s, gb, ll) in results.items()
        ],
    )


def partitions(work):
    corpus, found = large_corpus(work), {}
    for count in (32, 1):
        arguments = ("topics", corpus, *PAPER, "--set", f"topics.partitions={count}")
        found[count] = log_likelihood(ensure(work / f"partitions-{count}", *arguments))
    print_table(
        "Partitions",
        ["Partitions", "Log-likelihood a token", "Worse than one by"],
        [[count, f"{ll:.3f}", f"{ll / found[1] - 1:.2%}"] for count, ll in found.items()],
    )


def engines(work):
    from topic_peers import coherence, topics_only_divergence

    corpus, rows = ensure(work / "ja" / "corpus", "prepare", CORPORA["ja"]), []
    for name, arguments in {
        "gibbs": (),
        "mllib-em": ("--engine", "mllib", "--set", "mllib.optimizer=em"),
        "mllib-online": ("--engine", "mllib", "--set", "mllib.optimizer=online"),
    }.items():
        out = work / "ja-engines" / name
        seconds = train(corpus, out, "--topics", 200, *arguments).seconds
        divergence = topics_only_divergence(out, DATA / "labels" / "life_ja.csv")
        rows.append([name, seconds, f"{coherence(out, corpus):.3f}", f"{divergence:.3f}"])
    print_table(
        "Engines: 200 topics on pooled ja_chat",
        ["Engine", "Seconds", "Times gibbs's", "Coherence (NPMI)", "JSD from topics alone"],
        [[name, f"{s:.0f}", f"{s / rows[0][1]:.1f}", *rest] for name, s, *rest in rows],
    )


if __name__ == "__main__":
    PARTS = {"peers": peers, "partitions": partitions, "engines": engines}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
