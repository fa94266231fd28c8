"""Events: the detector, main entities, single posts, known events and speed.

    python benchmarks/events.py [PART...] [--work DIR]

`features` rewrites the English rows of the shipped detector's table from the labels; it runs only
when named. `known` also reads ja/four.parquet from the folder that HEFSPARK_TWEETS names.
"""

import os
import sys
from pathlib import Path

import events_text
import numpy as np
import pandas as pd
from common import DATA, ensure, hefspark, options, print_table

import hefspark as package
from hefspark.pipeline.events.detector import FEATURE_SETS, Detector, measures, shipped_snapshots
from hefspark.pipeline.events.features import COUNTED, FEATURES
from hefspark.pipeline.events.gazetteer import spelling_key

LABELS = Path(__file__).parent / "labels"
RIVALS = {
    "EventAboutness": FEATURE_SETS["aboutness"],
    "EventBasic": FEATURE_SETS["basic"],
    "Counts alone, the screen": COUNTED,
    "Volume and buzz": ["volume", "buzz"],
    "Volume alone": ["volume"],
}
KNOWN = {"en_congress": ["2021-01-06", "2022-02-24"], "ja_archives": ["2011-03-11"]}
READ_ALL = ["--set", "events.threshold=0", "--set", "events.max_snapshots=1"]


def source(corpus):
    return DATA / "corpus" / f"{corpus}.parquet"


def snapshots(work, corpus):
    folder = ensure(work / f"{corpus}-read", "events", source(corpus), *READ_ALL)
    frame = pd.read_parquet(folder / "snapshots")
    return frame.assign(period=frame.period.astype(str), corpus=corpus)


def labelled(work):
    labels = pd.read_csv(LABELS / "events.csv", keep_default_na=False)
    found = pd.concat(snapshots(work, corpus) for corpus in labels.corpus.unique())
    return labels.rename(columns={"main_entities": "gold"}).merge(found)


def features(work):
    shipped = Path(package.__file__).parent / "pipeline" / "events" / "data" / "snapshots.csv"
    japanese = shipped_snapshots().query("corpus.str.startswith('ja')")
    table = pd.concat([labelled(work)[["corpus", "label", *FEATURES]], japanese])
    table.to_csv(shipped, index=False, float_format="%.4g")


def detector(work):
    """Each corpus is scored by trees that were trained on the others."""
    table, rows = shipped_snapshots(), []
    corpora = {corpus: table.corpus == corpus for corpus in table.corpus.unique()}
    parts = {language: table.corpus.str.startswith(language) for language in ("en", "ja")} | corpora
    for name, columns in RIVALS.items():
        predicted = np.zeros(len(table))
        for left_out in corpora.values():
            trees = Detector.fit(table[~left_out], columns)
            predicted[left_out] = trees.probabilities(table[left_out])
        scores = (measures(table.label[part], predicted[part], 0.5) for part in parts.values())
        rows.append((name, *(f"{one.f1:.2f} / {one.roc_area:.2f}" for one in scores)))
    sizes = [f"{name} ({table.label[part].sum()} of {part.sum()})" for name, part in parts.items()]
    print_table("F1 / ROC area", ["Detector", *sizes], rows)


def ranking_scores(ranked, gold):
    """Reciprocal rank of the first main entity, and the share of them in the top 1, 3 and 5."""

    def same(found, wanted):  # "Haiyan" is "Typhoon Haiyan"
        short, long = sorted((f" {found.lower()} ", f" {wanted.lower()} "), key=len)
        return spelling_key(found) == spelling_key(wanted) or short in long

    hits = np.array([[same(found, wanted) for wanted in gold] for found in ranked])
    first = 1 / (hits.any(axis=1).argmax() + 1) if hits.any() else 0
    return [first, *(hits[:k].any(axis=0).mean() for k in (1, 3, 5))]


def main_entities(work):
    judged = labelled(work).query("gold != ''")
    rows = []
    for name in ("aboutness", "tfidf"):
        pairs = zip(judged[f"by_{name}"], judged.gold.str.split("|"), strict=True)
        means = np.mean([ranking_scores(*pair) for pair in pairs], axis=0)
        rows.append((name, *(f"{mean:.3f}" for mean in means)))
    header = ["Ranking", "MRR", "Top 1", "Top 3", "Top 5"]
    print_table(f"Main entities of {len(judged)} snapshots", header, rows)


def known(work):
    inputs, rows = {"en_congress": [source("en_congress")]}, []
    if "HEFSPARK_TWEETS" in os.environ:
        four = Path(os.environ["HEFSPARK_TWEETS"], "ja", "four.parquet")
        inputs["ja_archives"] = [four, "--time-zone", "Asia/Tokyo"]
    for corpus, arguments in inputs.items():
        events = pd.read_parquet(ensure(work / corpus, "events", *arguments) / "events")
        first = events.drop_duplicates("period")
        for row in first[first.period.astype(str).isin(KNOWN[corpus])].itertuples():
            rows.append(
                (corpus, row.period, row.entity, row.mood, f"{row.event} of {len(events):,}")
            )
    print_table("The first event of known days", ["Posts", "Day", "Entity", "Mood", "Rank"], rows)


def statements(work):
    """Draw the statements of the events in `known`, for a reader to judge."""
    known(work)
    for corpus in (name for name in KNOWN if (work / name).exists()):
        events = pd.read_parquet(work / corpus / "events")
        for kind in ("actions", "opinions"):
            said = pd.DataFrame(list(events[kind].explode().dropna()))
            drawn = said.sample(frac=1, random_state=0)
            sheet = drawn.groupby("pattern").head(50) if "pattern" in said else drawn.head(50)
            sheet.to_csv(work / f"{corpus}_{kind}.csv", index=False)
    print(f"The draws are in {work}.")


def speed(work):
    rows = []
    for command in ("events", "prepare"):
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
