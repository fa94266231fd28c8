"""The main job as a whole: against what a user would assemble, and what its report adds."""

import re
import shutil
import sys
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from common import CORPORA, DATA, LARGE, hefspark, measure, options, print_table
from scipy.spatial.distance import jensenshannon
from sklearn.linear_model import LogisticRegression

from hefspark.model.columns import smooth
from hefspark.pipeline.evaluate import evaluate
from hefspark.pipeline.fit import load_labels
from hefspark.settings import Settings, build_settings

PEER, LABELS = Path(__file__).with_name("assembled_peer.py"), DATA / "labels" / "life_ja.csv"


def fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def peer_divergence(labelled):
    """By the file's folds. The peer is given the labels' smoothing, which lowers its error."""
    labels, found = load_labels(LABELS, Settings()), []
    targets = dict(zip((text.strip() for text in labels.texts), labels.targets(), strict=True))
    for fold, tested in labelled.drop_duplicates("text").groupby("fold"):
        rest = labelled[labelled.fold != fold]
        classifier = LogisticRegression(C=10, max_iter=300).fit(list(rest.features), rest.aspect)
        predicted = smooth(classifier.predict_proba(list(tested.features)), labels.smoothing())
        wanted = [targets[text.strip()] for text in tested.text]
        found += list(jensenshannon(predicted, wanted, axis=1) ** 2)
    return np.mean(found)


def assembled(work):
    ours = hefspark("run", CORPORA["ja"], "--labels", LABELS, "--out", fresh(work / "ours"))
    peer = measure(sys.executable, PEER, CORPORA["ja"], LABELS, fresh(work / "assembled"))
    settings = build_settings(overrides=["evaluate.methods=calibrated"])
    metrics = evaluate(work / "ours" / "topics", LABELS, None, settings).tables["metrics"]
    labelled = pd.read_parquet(work / "assembled" / "labelled.parquet")
    found = {
        "hefspark run": (ours, metrics["jsd"][0].as_py()),
        "fugashi, tomotopy and scikit-learn": (peer, peer_divergence(labelled)),
    }
    print_table(
        "ja_chat from raw file to scored Parquet",
        ["Tool", "Seconds", "Times hefspark's", "Peak GB", "JSD"],
        [
            [name, f"{s:.0f}", f"{s / ours.seconds:.1f}", f"{gb:.1f}", f"{jsd:.3f}"]
            for name, ((s, gb, *_), jsd) in found.items()
        ],
    )


def small(work):
    """The best of three each. The first run also fills the caches of classes and compiled code."""
    posts, bare = inputs.small(work), PEER.with_name("bare_peer.py")
    times = [
        (
            hefspark("run", posts, "--out", fresh(work / "small-run")).seconds,
            measure(sys.executable, bare, posts, fresh(work / "small-copy")).seconds,
        )
        for _ in range(3)
    ]
    ours, peer = np.min(times, axis=0)
    header = ["`run`, seconds", "A bare PySpark copy, seconds", "Ratio"]
    print_table("1,000 posts", header, [[f"{ours:.1f}", f"{peer:.1f}", f"{ours / peer:.2f}"]])


def report(work):
    seconds, peak_gb, _, said = hefspark("run", *LARGE, "--out", fresh(work / "reported"))
    writing = float(re.search(r"Writing the report: done in ([\d.]+) s", said)[1])
    print_table(
        "`run` on the large corpus",
        ["Seconds", "Peak GB", "Seconds for the report", "It adds"],
        [[f"{seconds:.0f}", f"{peak_gb:.1f}", writing, f"{writing / (seconds - writing):.1%}"]],
    )


if __name__ == "__main__":
    PARTS = {"assembled": assembled, "small": small, "report": report}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
