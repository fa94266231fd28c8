"""`nowcast` on influenza and on polls: the last 50 periods, five at a time."""

import shutil

from common import DATA, ensure, hefspark, options, print_table

from hefspark.pipeline.nowcast import nowcast
from hefspark.settings import build_settings

KEYPHRASES = ["flu", "influenza", "flu season", "flu shot", "fever", "cough", "sore throat"]
POLLS = {
    "biden_approval": ["approve", "disapprove"],
    "generic_ballot": ["democrats", "republicans"],
}


def run(corpus, out, series, columns, *settings, terms=None):
    """A row for each target: RMSE with the last value, of text alone, and of the two baselines."""
    chosen = build_settings("", [f"nowcast.{setting}" for setting in settings])
    target = DATA / "series" / f"{series}.csv"
    results = nowcast([str(corpus)], target, columns, out, chosen, terms=terms)["results"]
    return [[row["target"], *(f"{e:.3f}" for e in row["rmse"].values())] for row in results]


def show(title, rows):
    errors = ["With the last value", "Text alone", "Mean", "Last value"]
    print_table(title, ["Method", "Target", *errors], rows)


def prepared(work, folder, name):
    return ensure(work / folder / "corpus", "prepare", DATA / "corpus" / f"{name}.parquet")


def influenza(work):
    corpus, phrases = prepared(work, "health", "en_health_news"), work / "keyphrases.txt"
    phrases.write_text("\n".join(KEYPHRASES))
    methods = ["elastic-net", "ridge", "lasso", "bolasso", "keyphrase"]
    rows = []
    for method, ngrams in [*((method, "1") for method in methods), ("elastic-net", "hybrid")]:
        out, terms = work / f"flu-{method}-{ngrams}", phrases if method == "keyphrase" else None
        settings = f"method={method}", f"ngrams={ngrams}"
        (row,) = run(corpus, out, "ilinet", ["weighted_ili"], *settings, terms=terms)
        rows.append([f"{method}, {ngrams}", *row])
    show("RMSE of the influenza-like illness rate", rows)


def polls(work):
    corpus = prepared(work, "congress", "en_congress")
    rows = [
        [method, *row]
        for series, columns in POLLS.items()
        for method in ("bgl", "ben", "elastic-net")
        for row in run(corpus, work / f"{series}-{method}", series, columns, f"method={method}")
    ]
    show("RMSE of the poll averages", rows)


def speed(work):
    corpus, series = prepared(work, "congress", "en_congress"), "biden_approval"
    target = ["--target", DATA / "series" / f"{series}.csv", "--column", *POLLS[series]]
    commands = {f"{series}-bgl": ["nowcast", *target, "--method", "bgl"], "topics": ["topics"]}
    rows = []
    for name, (command, *more) in commands.items():
        shutil.rmtree(work / name, ignore_errors=True)
        taken = hefspark(command, corpus, *more, "--out", work / name)
        rows.append([name, f"{taken.seconds:.0f}", f"{taken.peak_gb:.1f}"])
    print_table("BGL and `topics` on en_congress", ["Run", "Seconds", "Peak GB"], rows)


if __name__ == "__main__":
    PARTS = {"influenza": influenza, "polls": polls, "speed": speed}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
