"""Every accuracy table of docs/benchmarks.md."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from common import CORPORA, DATA, options, print_table
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import f1_score

from hefspark.aspects.associations import normalized
from hefspark.aspects.fit import fit_model
from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.pipeline.evaluate import evaluate
from hefspark.pipeline.fit import load_labels
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings, build_settings
from hefspark.spark.session import get_spark
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

LIFE, FILES = ("life_ja", "life_en"), ("life_ja", "life_en", "xtopic_ja", "xtopic_en")
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HERE = Path(__file__).parent
PAPER = (HERE.parent / "conf" / "paper.toml").read_text()


def label_file(name):
    return DATA / "labels" / f"{name}.csv"


def learn(folder, posts, out=None, settings=None):
    """Topics in `folder`; stages that are up to date there are not repeated."""
    prepare([str(posts)], folder / "corpus", settings or Settings())
    out = out or folder / "topics"
    topics(folder / "corpus", out, settings or Settings())
    return out


def usual_topics(work, language):
    return learn(work / language, CORPORA[language])


def altered_topics(work, language, name, alter):
    """Topics of a changed copy of the corpus."""
    posts = work / f"{language}-{name}.parquet"
    if not posts.exists():
        alter(pd.read_parquet(CORPORA[language])).to_parquet(posts, index=False)
    return learn(work / f"{language}-{name}", posts)


def divergences(topic_folder, name, *overrides):
    result = evaluate(topic_folder, label_file(name), None, build_settings(overrides=overrides))
    return result.tables["metrics"].to_pandas().set_index("method")["jsd"], result


def print_columns(title, columns, digits=3):
    frame = pd.DataFrame(columns)
    cells = frame.map(lambda value: "-" if pd.isna(value) else f"{value:.{digits}f}")
    print_table(title, ["", *frame.columns], cells.reset_index().to_numpy().tolist())


def methods(work):
    columns = {}
    for name in FILES:
        columns[name], result = divergences(usual_topics(work, name[-2:]), name)
        tests = result.tables["significance"].to_pandas()
        tests = tests.query("method == 'calibrated' and not rival.str.startswith('calibrated')")
        print(f"{name}: largest p against a rival {tests.p_value.max():.1e}", flush=True)
    print_columns("JSD by ten-fold cross-validation", columns)


def fewer_labels(work):
    both = "evaluate.methods=calibrated,calibrated_no_starter"
    for title, setting, files in (
        ("Trained on single labels", "evaluate.training_sets=single", FILES),
        ("Trained on 150 labels", "evaluate.training_posts=150", LIFE),
    ):
        found = {n: divergences(usual_topics(work, n[-2:]), n, both, setting)[0] for n in files}
        print_columns(title, found)


def mllib(work):
    settings, columns = build_settings(overrides=["topics.engine=mllib"]), {}
    get_spark(settings)  # with MLlib's larger heap, which is why this part comes first
    for name in FILES:
        folder = learn(work / f"{name[-2:]}-mllib", CORPORA[name[-2:]], None, settings)
        columns[name] = divergences(folder, name, "evaluate.methods=calibrated")[0]
    print_columns("On topics from the mllib engine", columns)


def no_conversations(work):
    drop = functools.partial(pd.DataFrame.drop, columns="conversation_id")
    folder = altered_topics(work, "ja", "no-conversations", drop)
    found = divergences(folder, "life_ja", "evaluate.methods=calibrated")[0]
    print_columns("With the conversation ids taken out of ja_chat", {"life_ja": found})


@functools.cache
def fitted(topic_folder, name=None):
    labels = name and load_labels(label_file(name), Settings())
    return fit_model(TopicModel.load(locate(topic_folder)), labels, Settings().fit).model


def starter(work):
    columns = {}
    for name in LIFE:
        labels, language, columns[name] = load_labels(label_file(name), Settings()), name[-2:], {}
        for size in (300, 3000, 30_000, None):
            draw = functools.partial(pd.DataFrame.sample, n=size, random_state=0)
            folder = (
                altered_topics(work, language, size, draw) if size else usual_topics(work, language)
            )
            predicted = fitted(folder).predict_proba(labels.texts)
            predicted[np.isnan(predicted)] = 1 / len(LIFE_ASPECTS)
            found = jensenshannon(predicted, labels.targets(), axis=1) ** 2
            columns[name][f"{size:,} posts" if size else "whole corpus"] = found.mean()
    print_columns("JSD with the starter set alone", columns)


def random_posts(work):
    columns, other = {}, LIFE_ASPECTS.index("Other")
    for language, corpus in CORPORA.items():
        rows = pd.read_csv(HERE / "labels" / f"random_{language}.csv", dtype=str, index_col="id")
        texts = pd.read_parquet(corpus, columns=["id", "text"]).set_index("id").text[rows.index]
        choices = [
            [Choice("", a, r) for r, a in enumerate(row.dropna(), 1)] for _, row in rows.iterrows()
        ]
        labels = Labels("", LIFE_ASPECTS, list(map(LabelledPost, texts)), choices)
        for name in (f"life_{language}", None):
            model = fitted(usual_topics(work, language), name)
            shares = model.predict(pa.array(texts)).shares
            scored = ~np.isnan(shares[:, 0])
            shares, truth = shares[scored], normalized(labels.votes())[scored]
            gaps = 100 * (shares.mean(axis=0) - truth.mean(axis=0))
            columns[name or f"starter, {language}"] = {
                "Share of posts scored": scored.mean(),
                "F1 for Other": f1_score(truth.argmax(1) == other, shares.argmax(1) == other),
                "Other's share, error in points": gaps[other],
                "Largest error among the 14, in points": np.abs(np.delete(gaps, other)).max(),
            }
            largest = max((a for a in range(len(gaps)) if a != other), key=lambda a: abs(gaps[a]))
            print(f"{name or 'starter'}, {language}: {LIFE_ASPECTS[largest]} {gaps[largest]:+.1f}")
    print_columns("400 random posts", columns, digits=2)


def paper(work):
    folder = learn(work / "ja", CORPORA["ja"], work / "paper-topics", build_settings(PAPER))
    chosen = ["evaluate.methods=paper", "evaluate.training_sets=single,multi"]
    settings = build_settings(PAPER, [*chosen, "evaluate.compare=true"])
    tables = evaluate(folder, label_file("life_ja"), None, settings).tables
    compared = tables["comparisons"].to_pandas()
    for comparison, key in (("topic_counts", "topics"), ("selections", "selection")):
        rows = compared[compared.comparison == comparison]
        print_columns(
            f"The paper's settings, by {key}", rows.pivot_table("jsd", key, "training_set")
        )
    kept = tables["topics_kept"]["kept"].to_numpy()
    print(f"Topics kept for an aspect: {kept.min()} to {kept.max()}")


def departures(work):
    """The paper method with each of our two departures from it undone."""
    usual, stopped = build_settings(PAPER), "text.default_stop_words=false"
    sources = {
        "no least group size": learn(work / "ja", CORPORA["ja"], work / "paper-topics", usual),
        "stop words kept": learn(
            work / "ja-all", CORPORA["ja"], None, build_settings(PAPER, [stopped])
        ),
    }
    found = {
        title: divergences(folder, "life_ja", "evaluate.methods=paper", setting)[0]
        for (title, folder), setting in zip(
            sources.items(), ("fit.min_group_share=0", stopped), strict=True
        )
    }
    print_columns("The paper's settings on life_ja", found)


def encoder(work):
    columns = {}
    for name in FILES:
        chosen = ("evaluate.methods=calibrated,encoder_logistic", f"fit.encoder={ENCODER}")
        found, result = divergences(usual_topics(work, name[-2:]), name, *chosen)
        columns[name] = {**found, "posts a second": result.details["encoder"]["posts_a_second"]}
    print_columns("With a sentence encoder", columns)


if __name__ == "__main__":
    steps = (mllib, methods, fewer_labels, starter, random_posts, no_conversations)
    steps += (paper, departures, encoder)
    PARTS = {step.__name__: step for step in steps}
    parts, work_folder = options(__doc__, PARTS)
    for part in parts:
        PARTS[part](work_folder)
