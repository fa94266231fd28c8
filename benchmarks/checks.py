"""How often the intervals of `--check` hold the true share, and how wide they are, by simulation.

    python benchmarks/checks.py [xtopic_ja] [xtopic_en] [--work DIR]

A model is fitted on each half of a human-labelled set and scores the other half. A corpus is 10,000
draws from those posts, of which 200 are checked. The truth is the labels' share in the whole set.
"""

import numpy as np
from common import CORPORA, DATA, ensure, options, print_table
from scipy import stats

from hefspark.aspects.fit import fit_model
from hefspark.aspects.label_file import read_labels
from hefspark.scores.checks import corrected_interval, prediction_powered
from hefspark.scores.intervals import share_interval
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

SETS = {"xtopic_ja": "ja", "xtopic_en": "en"}
POSTS, CHECKS, TRIALS = 10_000, 200, 1000
NORMAL_LIMIT = stats.norm.isf(0.025)


def labels_and_predictions(name, work):
    """Two (aspects, posts) arrays, of the posts that can be scored."""
    cached = work / f"{name}-halves.npy"
    if not cached.exists():
        language, settings = SETS[name], Settings()
        topics = work / language / "topics"
        if not topics.exists():
            corpus = ensure(work / language / "corpus", "prepare", CORPORA[language])
            ensure(topics, "topics", corpus)
        labels = read_labels(DATA / "labels" / f"{name}.csv", settings)
        votes, half = labels.votes(), np.array([int(post.fold) % 2 for post in labels.posts])
        predicted = np.zeros_like(votes)
        for held_out in (0, 1):
            learned, tested = np.flatnonzero(half != held_out), np.flatnonzero(half == held_out)
            fitted = fit_model(
                TopicModel.load(locate(topics)), labels.subset(learned), settings.fit
            )
            order = [fitted.model.aspects.index(aspect) for aspect in labels.aspects]
            predicted[tested] = fitted.model.predict_proba(labels.subset(tested).texts)[:, order]
        both = np.array([votes / votes.sum(axis=1, keepdims=True), predicted])
        np.save(cached, both[:, ~np.isnan(predicted[:, 0])].transpose(0, 2, 1))
    return np.load(cached)


def intervals(labels, predictions, random):
    """Each method's (2, aspects) interval for one corpus."""
    uses = random.multinomial(POSTS - CHECKS, np.full(labels.shape[1], 1 / labels.shape[1]))
    checked = random.integers(0, labels.shape[1], CHECKS)
    uses += np.bincount(checked, minlength=len(uses))
    share = predictions @ uses / POSTS
    spread = predictions**2 @ uses / POSTS - share**2
    own = labels[:, checked]
    corrected = prediction_powered(own, predictions[:, checked], share, spread, POSTS)
    alone = prediction_powered(own, 0 * own, 0 * share, spread, POSTS)
    reach = NORMAL_LIMIT * own.std(axis=1) / np.sqrt(CHECKS)
    return {
        "The model alone": share_interval(share, spread * POSTS, *np.full((2, 1), POSTS)),
        "The checks alone, normal interval": (own.mean(axis=1) - reach, own.mean(axis=1) + reach),
        "The checks alone, Wilson's interval": corrected_interval(alone, CHECKS),
        "`--check`": corrected_interval(corrected, CHECKS),
    }


def simulate(name, labels, predictions):
    random, truth = np.random.default_rng(0), labels.mean(axis=1)
    trials = [intervals(labels, predictions, random) for _ in range(TRIALS)]
    for method in trials[0]:
        low, high = np.array([trial[method] for trial in trials]).transpose(1, 0, 2)
        held = ((low <= truth) & (truth <= high)).mean(axis=0)
        width = 100 * (high - low).mean()
        yield [name, method, f"{held.mean():.1%}", f"{held.min():.1%}", f"{width:.2f}"]


def one_label_each(labels):
    """What one annotator who picks a single aspect might write: a draw from each post's labels."""
    random = np.random.default_rng(0)
    return np.array([random.multinomial(1, own / own.sum()) for own in labels.T], float).T


if __name__ == "__main__":
    parts, work = options(__doc__, SETS)
    rows = []
    for name in parts:
        labels, predictions = labels_and_predictions(name, work)
        rows += simulate(f"`{name}`", labels, predictions)
        rows += simulate(f"`{name}`, one label a post", one_label_each(labels), predictions)
    header = ["Labels", "Method", "Holds the truth", "For the worst aspect", "Width in points"]
    print_table(f"95% intervals with {CHECKS} checks", header, rows)
