"""What a user would put together: fugashi, tomotopy, and scikit-learn on the topic shares.

    python assembled_peer.py POSTS LABELS OUT

It uses hefspark's dictionary and stop words, and every core. The shares of the labelled posts go
to OUT too, so that its error can be measured outside the timed run.
"""

import os
import sys
from multiprocessing import Pool
from pathlib import Path

import fugashi
import ipadic
import numpy as np
import pandas as pd
import tomotopy
from sklearn.linear_model import LogisticRegression

TOPICS, SWEEPS = 1000, 100
STOP_WORDS = Path(__file__).parents[1] / "hefspark" / "text" / "stop_words" / "ja.txt"
STOPPED, TAGGER = set(STOP_WORDS.read_text().split()), fugashi.GenericTagger(ipadic.MECAB_ARGS)


def terms_of(text):
    content = (word for word in TAGGER(text) if word.feature[0] in ("名詞", "動詞", "形容詞"))
    terms = (word.surface if word.feature[6] == "*" else word.feature[6] for word in content)
    return [term for term in terms if term not in STOPPED]


def features(documents):
    """Roots of the shares, which suit a linear model better than the shares do."""
    return np.sqrt([document.get_topic_dist() for document in documents])


def main(posts_file, labels_file, out):
    posts, labels = pd.read_parquet(posts_file), pd.read_csv(labels_file).query("rank == 1")
    labels = labels.drop_duplicates(["text", "aspect"])
    with Pool() as pool:
        tokenized = pool.map(terms_of, posts.text, 5000)
    lda = tomotopy.LDAModel(k=TOPICS, alpha=5 / TOPICS, eta=0.1, min_df=3, seed=1)
    lda.optim_interval = 0
    posts["document"] = [lda.add_doc(terms) if terms else None for terms in tokenized]
    lda.train(SWEEPS, workers=os.cpu_count())

    labelled = [lda.make_doc(terms_of(text) or ["*"]) for text in labels.text]
    lda.infer(labelled)
    classifier = LogisticRegression(C=10, max_iter=300).fit(features(labelled), labels.aspect)
    documents, parts = list(lda.docs), []
    for start in range(0, len(documents), 20_000):
        parts.append(classifier.predict_proba(features(documents[start : start + 20_000])))
    scores = pd.DataFrame(np.vstack(parts), columns=classifier.classes_, dtype=np.float32)
    Path(out).mkdir()
    posts.join(scores, on="document").to_parquet(Path(out, "scores.parquet"))
    labels.assign(features=list(features(labelled))).to_parquet(Path(out, "labelled.parquet"))


if __name__ == "__main__":
    main(*sys.argv[1:])
