"""Rebuild hefspark/aspects/data/starter.parquet, after term_vectors.py has chosen the terms.

With `--parts learn validation` it also measures the result on the test authors.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from real_tweets import SHIPPED, as_labels, errors, labelled, seed_words, topics_of
from scipy import sparse

from hefspark.aspects.calibration import Examples, TermFeatures, calibrate
from hefspark.aspects.features import (
    CUE_EVIDENCE,
    CUE_IDF,
    Vocabulary,
    corpus_features,
    term_features,
)
from hefspark.aspects.fit import fit_model
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.aspects.starter_model import WEIGHT_STEP, ByLanguage
from hefspark.aspects.term_vectors import shipped_table, usual_spellings
from hefspark.model.cues import TermFinder, cues
from hefspark.model.term_tables import TermTables, count_terms
from hefspark.settings.model import FitSettings
from hefspark.text.language import SUPPORTED
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

TOKENIZER = open_tokenizer(TokenizerSpec.create())
TOPIC_PARTS, TOPIC_POSTS = ["learn", "validation"], {"ja": 650_000, "en": 450_000}
PENALTY, STEPS, WRITTEN_WEIGHT, WORD_EVIDENCE = 0.3, 120, 0.7, 0.2
SEVERAL_AUTHORS = 3
# What a row rests on, in posts of the corpus.
POSTS_FOR_A_VECTOR, POSTS_FOR_A_LABEL, POSTS_FOR_A_SEED = 10, 20, 50


def training_posts(folder, parts):
    """The posts, with `language`, `weight` and the `user` of real ones, and their shares."""
    frames, shares = [], []
    for language in SUPPORTED:
        real, written = labelled(folder, language, parts), starter_labels((language,))
        frames.append(real[["text", "user"]].assign(language=language, weight=1.0))
        frames.append(
            pd.DataFrame({"text": written.texts, "language": language, "weight": WRITTEN_WEIGHT})
        )
        shares += [labels.training_weights("ranked") for labels in (as_labels(real), written)]
    return pd.concat(frames, ignore_index=True), np.vstack(shares)


def shared_cues(posts, found, words):
    """The cues that several authors use, and that are made of shipped words."""
    used = posts.assign(cue=found.to_pylist()).explode("cue").groupby("cue")["user"].nunique()
    known = set(words.to_pylist())
    shared = used.index[used >= SEVERAL_AUTHORS]
    return pa.array([cue for cue in shared if " " not in cue or known.issuperset(cue.split())])


def of_vocabulary(terms, topics):
    """A (terms, the topics' terms) matrix that picks the rows of the former."""
    return count_terms(pa.ListArray.from_arrays(np.arange(len(terms) + 1), terms), topics.terms)


def seed_features(terms):
    seeds = pd.concat(map(seed_words, SUPPORTED))
    found = TOKENIZER(seeds["word"]).terms.to_pylist()
    # The parts of a compound may not suggest what the whole does.
    whole = [
        [word] if word in parts else parts[:1] * (len(parts) == 1)
        for word, parts in zip(seeds["word"], found, strict=True)
    ]
    listed = np.sign(
        count_terms(pa.array(whole), terms).T @ (seeds[["aspect"]].to_numpy(str) == LIFE_ASPECTS)
    )
    return listed / np.sqrt(np.maximum(listed.sum(axis=1, keepdims=True), 1))


def build(folder, work, parts):
    posts, shares = training_posts(folder, parts)
    texts = pa.array(posts["text"].tolist())
    _, language, words = TOKENIZER(texts)
    shipped = pa.concat_arrays(
        [shipped_table(f"vectors_{name}")["term"].chunk(0) for name in SUPPORTED]
    ).unique()
    kept_cues = shared_cues(posts, cues(texts, language, words), shipped)
    # The other words of the labelled posts take their part of the blame, and are not shipped.
    terms = pa.concat_arrays([shipped, kept_cues, words.flatten()]).unique()
    is_cue = pc.is_in(terms, kept_cues).to_numpy(zero_copy_only=False)
    topics = [topics_of(folder, name, TOPIC_PARTS, work, TOPIC_POSTS[name]) for name in SUPPORTED]
    picks = [of_vocabulary(terms, each) for each in topics]
    in_posts = np.array([pick @ each.term_posts for pick, each in zip(picks, topics, strict=True)])
    rates = (1 + in_posts) / [[1 + each.posts] for each in topics]
    idf = np.where(is_cue, CUE_IDF, np.round(1 - np.log(rates.max(axis=0)), 1)).astype(np.float32)
    vocabulary = Vocabulary(terms, usual_spellings(terms, TOKENIZER), is_cue, idf)
    corpora = [corpus_features(each, len(each.terms)) for each in topics]
    corpus = TermFeatures(
        np.hstack([pick @ each.dense for pick, each in zip(picks, corpora, strict=True)]),
        sparse.hstack([pick @ each.sparse for pick, each in zip(picks, corpora, strict=True)]),
    )
    seeds = seed_features(terms)
    present, _ = TermFinder.of(terms).find(texts, language, words)
    is_in = posts[["language"]].to_numpy(str) == SUPPORTED
    weights = posts["weight"].to_numpy() * (np.diff(present.indptr) > 0)
    examples = Examples(
        present, is_in.astype(np.float32), np.zeros((len(posts), 0), np.float32), shares, weights
    )
    evidence = np.where(is_cue, CUE_EVIDENCE, WORD_EVIDENCE)[:, None].repeat(len(LIFE_ASPECTS), 1)
    start = TermTables.of_evidence(evidence, idf, len(SUPPORTED))
    features = term_features(corpus, vocabulary, SUPPORTED, [seeds])
    tables = calibrate(examples, features, start, PENALTY, steps=STEPS).tables

    # The sample of a corpus, which is compared with this mix, has no cues.
    of_words = count_terms(words, terms).sign()
    predicted = tables.shares(of_words, is_in.argmax(axis=1))
    counted = (weights * (np.diff(of_words.indptr) > 0))[:, None] * is_in
    mixes = counted.T @ predicted / counted.sum(axis=0)[:, None]
    by_language = zip(tables.bias.tolist(), tables.background.tolist(), mixes.tolist(), strict=True)
    languages = {
        name: ByLanguage(*values)._asdict()
        for name, values in zip(SUPPORTED, by_language, strict=True)
    }
    rests_on = POSTS_FOR_A_VECTOR + in_posts.sum(axis=0) + POSTS_FOR_A_SEED * seeds.any(axis=1)
    rests_on += POSTS_FOR_A_LABEL * present.sum(axis=0)
    rows = np.round(np.hstack([tables.context, np.log(tables.evidence)]) / WEIGHT_STEP)
    table = pa.table(
        {
            "term": terms,
            "is_cue": is_cue,
            "idf": idf,
            "posts": np.minimum(rests_on, 1000).astype(np.int16),
            "row": [row.tobytes() for row in rows.clip(-127, 127).astype(np.int8)],
        },
        metadata={"languages": json.dumps(languages)},
    )
    table = table.slice(0, len(shipped) + len(kept_cues))
    pq.write_table(table, SHIPPED / "starter.parquet", compression="zstd")
    print(f"starter.parquet: {len(shipped):,} words and {len(kept_cues):,} cues")


def measure(folder, work):
    for language in SUPPORTED:
        topics = topics_of(folder, language, ["test"], work, 150_000)
        labels = as_labels(labelled(folder, language, ["test"]), annotators=2)
        shares = fit_model(topics, None, FitSettings()).model.predict_proba(labels.texts)
        print(language, {name: round(float(x), 3) for name, x in errors(shares, labels).items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="real tweets, as real_tweets.py describes them")
    parser.add_argument("work", type=Path, help="a folder for corpora and topics")
    parser.add_argument(
        "--parts", nargs="+", default=[*TOPIC_PARTS, "test"], help="whose labels to learn from"
    )
    options = parser.parse_args()
    build(options.folder, options.work, options.parts)
    if options.parts == TOPIC_PARTS:
        measure(options.folder, options.work)
