"""Every table of docs/methods/aspects.md, but that on real tweets (starter_model.py)."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
from common import CORPORA, DATA, options, print_table
from real_tweets import RANKED, as_labels, errors
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from hefspark.aspects.aspect_file import read_aspects
from hefspark.aspects.fit import fit_model
from hefspark.pipeline.evaluate import evaluate
from hefspark.pipeline.fit import load_labels
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings, build_settings
from hefspark.settings.model import FitSettings
from hefspark.spark.session import get_spark
from hefspark.store.locations import locate
from hefspark.text.keywords import Keywords
from hefspark.text.mask import as_text_array
from hefspark.topics.model import TopicModel

LIFE, FILES = ("life_ja", "life_en"), ("life_ja", "life_en", "xtopic_ja", "xtopic_en")
COARSE_TOPICS = {
    "sports": ("sports", "gaming"),
    "pop culture": ("music", "film", "celebrity"),
    "daily life": ("diaries", "family", "relationships"),
    "business": ("business",),
    "science and technology": ("science",),
    "arts and culture": ("arts",),
}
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


def own_posts_topics(work, name):
    """Topics of a label file's own posts."""
    posts = work / f"{name}.parquet"
    if not posts.exists():
        pd.DataFrame({"text": load_labels(label_file(name), Settings()).texts}).to_parquet(posts)
    return learn(work / name, posts)


def spanish(work):
    """With its own posts as the corpus. The rivals' C is the best on the test folds."""
    found = divergences(
        own_posts_topics(work, "xtopic_es"), "xtopic_es", "evaluate.methods=calibrated"
    )[0]
    labels = load_labels(label_file("xtopic_es"), Settings())
    found = {**found, **logistic_rivals(labels)}
    print_columns("JSD in Spanish", {"xtopic_es": found})


def logistic_rivals(labels):
    folds, shares = (
        np.array([post.fold for post in labels.posts]),
        labels.training_weights("ranked"),
    )
    pieces = {
        "words": {},
        "character n-grams": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2},
    }
    found = {}
    for name, how in pieces.items():
        features, tried = TfidfVectorizer(sublinear_tf=True, **how).fit_transform(labels.texts), []
        for strength in (3, 10, 30, 100):
            predicted = np.zeros(shares.shape)
            for fold in np.unique(folds):
                rows, aspects = np.nonzero(shares * (folds != fold)[:, None])
                rival = LogisticRegression(C=strength, tol=1e-3, max_iter=300)
                rival.fit(features[rows], aspects, shares[rows, aspects])
                predicted[np.ix_(folds == fold, rival.classes_)] = rival.predict_proba(
                    features[folds == fold]
                )
            tried.append(errors(predicted, labels)["JSD"])
        found[f"logistic regression on {name}"] = min(tried)
    return found


def starter(work):
    columns = {}
    for name in LIFE:
        labels, language, columns[name] = load_labels(label_file(name), Settings()), name[-2:], {}
        for size in (300, 3000, 30_000, None):
            draw = functools.partial(pd.DataFrame.sample, n=size, random_state=0)
            folder = (
                altered_topics(work, language, size, draw) if size else usual_topics(work, language)
            )
            found = errors(fitted(folder).predict_proba(labels.texts), labels)
            columns[name][f"{size:,} posts" if size else "whole corpus"] = found["JSD"]
    print_columns("JSD with the starter model alone", columns)


def random_posts(work):
    columns = {}
    for language, corpus in CORPORA.items():
        rows = pd.read_csv(HERE / "labels" / f"random_{language}.csv", dtype=str, index_col="id")
        texts = pd.read_parquet(corpus, columns=["id", "text"]).set_index("id").text[rows.index]
        labels = as_labels(rows.set_axis(RANKED[: rows.shape[1]], axis=1).assign(text=texts))
        for name in (f"life_{language}", None):
            shares = fitted(usual_topics(work, language), name).predict_proba(labels.texts)
            columns[name or f"starter, {language}"] = errors(shares, labels)
    print_columns("400 random posts", columns)


def keywords(work):
    """The keywords were written from the aspects' names, before the posts were read."""
    life, xtopic = (load_labels(label_file(name), Settings()) for name in ("life_en", "xtopic_en"))
    tops = [np.array(labels.aspects)[labels.votes().argmax(axis=1)] for labels in (life, xtopic)]
    coarse = np.array(
        [next((k for k, v in COARSE_TOPICS.items() if top.startswith(v)), "") for top in tops[1]]
    )
    everyday, own = usual_topics(work, "en"), own_posts_topics(work, "xtopic_en")
    columns = {
        "life_en": keyword_accuracy(everyday, "life", life.texts, tops[0]),
        "xtopic_en": keyword_accuracy(everyday, "xtopic", xtopic.texts, coarse),
        "xtopic_en, its own corpus": keyword_accuracy(own, "xtopic", xtopic.texts, coarse),
    }
    print_columns("Top aspect right, from seven keywords each", columns, digits=2)


def keyword_accuracy(topic_folder, name, texts, truth):
    described = read_aspects(HERE / "labels" / f"keywords_{name}.csv", Settings())
    learned, settings = TopicModel.load(locate(topic_folder)), FitSettings(other="Other" in truth)
    model = fit_model(learned, None, settings, described=described).model
    is_right = np.array(model.aspects)[np.nan_to_num(model.predict_proba(texts)).argmax(1)] == truth
    words = Keywords(word for aspect in described for word in aspect.keywords)
    has_keyword = words.each_in(as_text_array(texts)).any(axis=1)
    return {
        "All posts": is_right[truth != ""].mean(),
        "Posts with no keyword": is_right[(truth != "") & ~has_keyword].mean(),
    }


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
    steps += (spanish, keywords, paper, departures, encoder)
    PARTS = {step.__name__: step for step in steps}
    parts, work_folder = options(__doc__, PARTS)
    for part in parts:
        PARTS[part](work_folder)
