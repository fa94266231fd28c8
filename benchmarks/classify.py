"""Every method of `classify` on three labelled sets, and the speed of `apply` and `child-age`."""

import tempfile
from pathlib import Path

import pandas as pd
from common import CORPORA, DATA, ensure, hefspark, manifest, options, print_table

SETS = {
    "emotion": (DATA / "gold" / "en_emotion.parquet", "--split", "split"),
    "symptoms": (DATA / "gold" / "ja_symptoms.parquet",),
    "crisis": (DATA / "corpus" / "en_crisis.parquet",),
}
CRISIS_ROWS_FOR_BERT = 5000


def tfidf_run(name, work):
    return ensure(work / name, "classify", "train", *SETS[name])


def bert_run(name, work):
    given = SETS[name]
    if name == "crisis":  # the same test posts, but fewer rows and epochs, to suit one core
        posts = pd.read_parquet(given[0]).dropna(subset="label")
        is_test = posts["id"].isin(pd.read_parquet(tfidf_run(name, work) / "predictions")["id"])
        seen = posts[~is_test].sample(CRISIS_ROWS_FOR_BERT, random_state=0)
        sample = pd.concat([seen.assign(split="train"), posts[is_test].assign(split="test")])
        sample.to_parquet(work / "crisis.parquet")
        given = (work / "crisis.parquet", "--split", "split", "--set", "classify.epochs=1")
    return ensure(work / f"{name}-bert", "classify", "train", *given, "--method", "bert")


def show_methods(name, folder):
    metrics, found = pd.read_parquet(folder / "metrics"), manifest(folder)
    columns = ["method", "features", "parameters", "validation_f1", "macro_f1", "accuracy"]
    title = f"{name}: {found['posts']}, {found['seconds']} s, commonest {found['commonest_answer']}"
    print_table(title, columns, metrics[columns].round(3).to_numpy().tolist())


def methods(work):
    for name in SETS:
        folder = tfidf_run(name, work)
        show_methods(name, folder)
        search = pd.read_parquet(folder / "search")
        best = search.pivot_table("validation_f1", "method", "features", "max").round(3)
        rows = best.reset_index().to_numpy().tolist()
        print_table(f"{name}: validation F1 by features", ["method", *best.columns], rows)


def bert(work):
    for name in SETS:
        show_methods(name, bert_run(name, work))


def speed(work):
    # The makers of the Japanese chats ask that speakers are not profiled, so they are left out.
    pd.read_parquet(CORPORA["ja"], columns=["id", "text"]).to_parquet(work / "chats.parquet")
    commands = {
        "apply, English": ("classify", "apply", tfidf_run("emotion", work), CORPORA["en"]),
        "apply, Japanese": ("classify", "apply", tfidf_run("symptoms", work), CORPORA["ja"]),
        "child-age, Japanese": ("child-age", work / "chats.parquet"),
    }
    rows = []
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as out:
            run = hefspark(*command, "--out", out)
            posts = manifest(Path(out))["input"]["read"]
        rows.append([name, f"{posts:,}", f"{run.seconds:.0f}", f"{run.peak_gb:.1f}"])
        print(run.output)
    print_table("Whole commands", ["command", "posts", "seconds", "peak GB"], rows)


if __name__ == "__main__":
    parts = {"methods": methods, "bert": bert, "speed": speed}
    chosen, work = options(__doc__, parts)
    work.mkdir(parents=True, exist_ok=True)
    for part in chosen:
        parts[part](work)
