"""Events: the detector, main entities, single posts, known events and speed.

    python benchmarks/events.py [PART...] [--work DIR]

`features` rewrites the shipped detector's table from the labels; it runs only when named.
"""

import sys
from pathlib import Path

import events_text
import numpy as np
import pandas as pd
from common import CORPORA, DATA, ensure, hefspark, options, print_table

import hefspark as package
from hefspark.pipeline.events.detector import FEATURE_SETS, Detector, measures, shipped_snapshots
from hefspark.pipeline.events.features import FEATURES
from hefspark.pipeline.events.gazetteer import spelling_key

LABELS = Path(__file__).parent / "labels"
RIVALS = {
    "EventAboutness": FEATURE_SETS["aboutness"],
    "EventBasic": FEATURE_SETS["basic"],
    "Volume and buzz": ["volume", "buzz"],
    "Volume alone": ["volume"],
}
KNOWN = [("Capitol", "2021-01-06"), ("Ukraine", "2022-02-24")]


def source(corpus):
    return DATA / "corpus" / f"{corpus}.parquet"


def table(work, corpus, name):
    frame = pd.read_parquet(ensure(work / corpus, "events", source(corpus)) / name)
    return frame.assign(period=frame.period.astype(str), corpus=corpus)


def labelled(work):
    labels = pd.read_csv(LABELS / "events.csv", keep_default_na=False)
    found = pd.concat(table(work, corpus, "snapshots") for corpus in labels.corpus.unique())
    return labels.rename(columns={"main_entities": "gold"}).merge(found)


def features(work):
    shipped = Path(package.__file__).parent / "pipeline" / "events" / "data" / "snapshots.csv"
    columns = ["corpus", "entity", "period", "label", *FEATURES]
    labelled(work)[columns].to_csv(shipped, index=False, float_format="%.4g")


def detector(work):
    """Each corpus is scored by trees that were trained on the other two."""
    snapshots, rows = shipped_snapshots(), []
    parts = {corpus: snapshots.corpus == corpus for corpus in snapshots.corpus.unique()}
    for name, columns in RIVALS.items():
        predicted = np.zeros(len(snapshots))
        for left_out in parts.values():
            trees = Detector.fit(snapshots[~left_out], columns)
            predicted[left_out] = trees.probabilities(snapshots[left_out])
        scores = (
            measures(snapshots.label[part], predicted[part], 0.5)
            for part in (snapshots.label >= 0, *parts.values())
        )
        rows.append((name, *(f"{one['f1']:.3f} / {one['roc_area']:.3f}" for one in scores)))
    sizes = [f"{c} ({snapshots.label[p].sum()} of {p.sum()})" for c, p in parts.items()]
    print_table("F1 / ROC area", ["Detector", f"All {len(snapshots)}", *sizes], rows)


def ranking_scores(ranked, gold):
    """Reciprocal rank of the first main entity, and the share of them in the top 1, 3 and 5."""

    def same(found, wanted):  # "Haiyan" is "Typhoon Haiyan"
        short, long = sorted((f" {found.lower()} ", f" {wanted.lower()} "), key=len)
        return spelling_key(found) == spelling_key(wanted) or short in long

    hits = np.array([[same(found, wanted) for wanted in gold] for found in ranked])
    first = 1 / (hits.any(axis=1).argmax() + 1) if hits.any() else 0
    return [first, *(hits[:k].any(axis=0).mean() for k in (1, 3, 5))]


def main_entities(work):
    snapshots = labelled(work).query("gold != ''")
    rows = []
    for name in ("aboutness", "tfidf"):
        pairs = zip(snapshots[f"by_{name}"], snapshots.gold.str.split("|"), strict=True)
        means = np.mean([ranking_scores(*pair) for pair in pairs], axis=0)
        rows.append((name, *(f"{mean:.3f}" for mean in means)))
    header = ["Ranking", "MRR", "Top 1", "Top 3", "Top 5"]
    print_table(f"Main entities of {len(snapshots)} snapshots", header, rows)


def known(work):
    events, rows = table(work, "en_congress", "events"), []
    for entity, day in KNOWN:
        named = events[(events.period == day) & events.main_entities.map(lambda e: entity in e)]  # noqa: B023
        rows += [(entity, day, row.entity, row.event) for row in named.head(1).itertuples()]
    header = ["Entity", "Day", "The event's own entity", f"Rank of {len(events):,}"]
    print_table("Known events", header, rows)


def statements(work):
    """Draws for a reader to judge, then the share right of the draws that were judged."""
    english = [source(name) for name in ("en_congress", "en_crisis", "en_stocks", "en_everyday")]
    tweets = pd.read_csv(DATA / "labels" / "xtopic_ja.csv").text.drop_duplicates()
    drawn = {
        "en": [pd.read_parquet(path).text.sample(6000, random_state=11) for path in english],
        "ja": [pd.read_parquet(CORPORA["ja"]).text.sample(150_000, random_state=11), tweets],
    }
    for language, parts in drawn.items():
        for kind, sheet in events_text.drawn_statements(list(pd.concat(parts)), language, 11):
            sheet.to_csv(work / f"{language}_{kind}.csv", index=False)
    judged = pd.read_csv(LABELS / "event_statements.csv", keep_default_na=False)
    groups = judged.groupby(["language", "kind", "pattern"]).right
    rows = [(" ".join(key), right.sum(), len(right)) for key, right in groups]
    print_table(f"Model-labelled draws, now in {work}", ["Draw", "Right", "Of"], rows)


def speed(work):
    rows = []
    for command in ("events", "run"):
        timed = hefspark(command, source("en_congress"), "--out", work / f"timed-{command}")
        rows.append((command, f"{timed.seconds:.0f}", f"{timed.peak_gb:.1f}"))
    print_table("en_congress", ["Command", "Seconds", "Peak GB"], rows)


PARTS = {
    part.__name__: part
    for part in (
        *(features, detector, main_entities, known, statements, speed),
        *(events_text.tagger, events_text.entities, events_text.opinions),
    )
}

if __name__ == "__main__":
    chosen, folder = options(__doc__, PARTS)
    folder.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        if name != "features" or name in sys.argv:
            PARTS[name](folder)
