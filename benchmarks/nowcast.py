"""`nowcast` on influenza and on polls: the last 50 periods, five at a time."""

import shutil

from common import DATA, ensure, hefspark, manifest, options, print_table

KEYPHRASES = ["flu", "influenza", "flu season", "flu shot", "fever", "cough", "sore throat"]
POLLS = {
    "biden_approval": ["approve", "disapprove"],
    "generic_ballot": ["democrats", "republicans"],
}


def run(corpus, out, series, columns, *more):
    """A row for each target: RMSE with the last value, of text alone, and of the two baselines."""
    shutil.rmtree(out, ignore_errors=True)
    target = ["--target", DATA / "series" / f"{series}.csv", "--column", *columns]
    taken = hefspark("nowcast", corpus, *target, *more, "--out", out)
    cost = [f"{taken.seconds:.0f}", f"{taken.peak_gb:.1f}"]
    return [
        [result["target"], *(f"{error:.3f}" for error in result["rmse"].values()), *cost]
        for result in manifest(out)["results"]
    ]


def show(title, rows):
    errors = ["With the last value", "Text alone", "Mean", "Last value"]
    print_table(title, ["Method", "Target", *errors, "Seconds", "Peak GB"], rows)


def prepared(work, folder, name):
    return ensure(work / folder / "corpus", "prepare", DATA / "corpus" / f"{name}.parquet")


def influenza(work):
    corpus, phrases = prepared(work, "health", "en_health_news"), work / "keyphrases.txt"
    phrases.write_text("\n".join(KEYPHRASES))
    choices = {
        "default": [],
        "elastic-net, hybrid": ["--ngrams", "hybrid"],
        **{method: ["--method", method] for method in ("ridge", "lasso", "bolasso")},
        "keyphrase": ["--method", "keyphrase", "--terms", phrases],
    }
    rows = [
        [name, *row]
        for name, more in choices.items()
        for row in run(corpus, work / "influenza", "ilinet", ["weighted_ili"], *more)
    ]
    show("RMSE of the influenza-like illness rate", rows)


def polls(work):
    corpus = prepared(work, "congress", "en_congress")
    rows = [
        [method, *row]
        for series, columns in POLLS.items()
        for method in ("elastic-net", "ben", "bgl")
        for row in run(corpus, work / "polls", series, columns, "--method", method)
    ]
    show("RMSE of the poll averages", rows)


def topics(work):
    shutil.rmtree(work / "topics", ignore_errors=True)
    taken = hefspark("topics", prepared(work, "congress", "en_congress"), "--out", work / "topics")
    print_table("`topics` on en_congress", ["Seconds"], [[f"{taken.seconds:.0f}"]])


if __name__ == "__main__":
    PARTS = {"influenza": influenza, "polls": polls, "topics": topics}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
