"""What the topics benchmark runs in separate processes, and its measures of quality."""

import sys
import time
from pathlib import Path

import numpy as np


def export(corpus_folder, target):
    """Write the very documents that `topics` samples with the paper's settings, as term numbers."""
    from hefspark.corpus.stored import Corpus
    from hefspark.settings.model import TopicSettings
    from hefspark.spark.session import get_spark
    from hefspark.store.locations import locate
    from hefspark.topics.plan import make_plan
    from hefspark.topics.selection import choose_vocabulary, count_terms, training_blocks

    corpus, settings = Corpus.open(locate(corpus_folder)), TopicSettings(pooling=False)
    counts = corpus.manifest["counts"]
    plan = make_plan(settings, counts["trainable_posts"], counts["trainable_tokens"], 1)
    blocks = training_blocks(corpus.posts(get_spark()), plan, 0, on_driver=True)
    terms = choose_vocabulary(count_terms(blocks)[1], plan.min_posts, settings.max_terms)["term"]
    with open(target, "w") as file:
        for _, block in blocks.values:
            words, starts = block.documents(terms.chunk(0), 1)
            for document in np.split(words, starts[1:-1]):
                print(*document.tolist(), file=file)


def tomotopy(documents, topics, sweeps, alpha, beta, cores, limit):
    """Prints sweeps, seconds and log-likelihood. It stops once its pace cannot make `limit`."""
    import tomotopy

    started, sweeps = time.perf_counter(), int(sweeps)
    model = tomotopy.LDAModel(k=int(topics), alpha=float(alpha), eta=float(beta), seed=1)
    model.optim_interval = 0
    for line in Path(documents).read_text().splitlines():
        model.add_doc(line.split())
    model.train(0, workers=int(cores))
    for done in range(10, sweeps + 1, 10):
        before = time.perf_counter()
        model.train(10, workers=int(cores))
        now = time.perf_counter()
        projected = now - started + (now - before) * (sweeps - done) / 10
        if projected > float(limit) and done >= 20:
            break
    print(done, projected, model.ll_per_word)


def coherence(topics_folder, corpus_folder):
    """Mean NPMI of each topic's ten top terms over single posts, weighted by the topic's tokens."""
    import pyarrow.parquet as pq

    from hefspark.model.term_tables import count_terms
    from hefspark.store.locations import locate
    from hefspark.topics.model import TopicModel

    topics = TopicModel.load(locate(topics_folder))
    posts = pq.read_table(corpus_folder / "posts", columns=["terms"])["terms"].combine_chunks()
    present, run, values = count_terms(posts, topics.terms).sign().tocsc(), topics.runs[0], []
    for top in run.top_terms(10):
        together = (present[:, top].T @ present[:, top]).toarray() / len(posts) + 1e-9
        alone, pairs = together.diagonal(), np.triu_indices(len(top), 1)
        npmi = np.log(together / np.outer(alone, alone)) / -np.log(together)
        values.append(npmi[pairs].mean() if len(top) > 1 else 0)
    return np.average(values, weights=run.counts.sum(axis=0))


def topics_only_divergence(topics_folder, label_file):
    """Ten-fold JSD of ridge regression on nothing but each post's sum of √p(t | w)."""
    from scipy.spatial.distance import jensenshannon
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.preprocessing import normalize

    from hefspark.aspects.label_file import read_labels
    from hefspark.model.term_tables import count_terms
    from hefspark.settings import Settings
    from hefspark.store.locations import locate
    from hefspark.text.tokenizer import open_tokenizer
    from hefspark.topics.model import TopicModel

    topics, labels = TopicModel.load(locate(topics_folder)), read_labels(label_file, Settings())
    present = count_terms(open_tokenizer(topics.tokenizer)(labels.texts).terms, topics.terms).sign()
    features = normalize(present * topics.idf @ normalize(topics.runs[0].counts, "l1").sqrt())
    folds, targets = PredefinedSplit([int(post.fold) for post in labels.posts]), labels.targets()
    predicted = cross_val_predict(RidgeCV(), features.toarray(), targets, cv=folds)
    return np.mean(jensenshannon(predicted.clip(targets.min()), targets, axis=1) ** 2)


if __name__ == "__main__":
    {"export": export, "tomotopy": tomotopy}[sys.argv[1]](*sys.argv[2:])
