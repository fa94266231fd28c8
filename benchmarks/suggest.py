"""Labels that `suggest` picks against labels drawn at random, by simulation.

    python benchmarks/suggest.py [xtopic_en] [xtopic_ja] [--work DIR]

Two of a label set's ten folds are held out, five times over. The rest stand for unlabelled posts,
and a post's labels are revealed when it is picked. A model learns from 100 random posts, and then
from 100 more that are either suggested or random. The rare aspects are the less common half.
"""

import numpy as np
from common import CORPORA, DATA, ensure, options, print_table
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import f1_score

from hefspark.aspects.fit import fit_model
from hefspark.pipeline.fit import load_labels
from hefspark.pipeline.suggest.picks import likely_examples
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

SETS = {"xtopic_en": "en", "xtopic_ja": "ja"}
SPLITS, ROUND = 5, 100
SETTINGS = Settings()


def shares(topics, labels, trained, scored):
    """A post that cannot be scored gets the mean of the training targets."""
    model = fit_model(topics, labels.subset(trained), SETTINGS.fit).model
    found = np.zeros((len(scored), len(labels.aspects)))
    columns = [labels.aspects.index(aspect) for aspect in model.aspects]
    found[:, columns] = model.predict_proba(labels.subset(scored).texts)
    found[np.isnan(found).any(axis=1)] = labels.targets()[trained].mean(axis=0)
    return found


def simulate(topics, labels):
    """For each way to pick: the rare examples a round, and the JSD and macro F1 of all posts."""
    targets = labels.targets()
    leading = targets.argmax(axis=1)
    rare = np.argsort(np.bincount(leading, minlength=targets.shape[1]))[: targets.shape[1] // 2]
    splits = np.array([int(post.fold) % SPLITS for post in labels.posts])
    predicted, examples = np.zeros((2, *targets.shape)), np.zeros(2)
    for split in range(SPLITS):
        tested = np.flatnonzero(splits == split)
        pool = np.random.default_rng(split).permutation(np.flatnonzero(splits != split))
        first, left = pool[:ROUND], pool[ROUND:]
        suggested = left[likely_examples(shares(topics, labels, first, left), ROUND)]
        for arm, second in enumerate((suggested, left[:ROUND])):
            examples[arm] += np.isin(leading[second], rare).sum() / SPLITS
            predicted[arm, tested] = shares(topics, labels, [*first, *second], tested)
    for name, found, count in zip(("Suggested", "Random"), predicted, examples, strict=True):
        error = (jensenshannon(found, targets, axis=1) ** 2).mean()
        f1 = f1_score(leading, found.argmax(axis=1), average="macro")
        yield name, f"{count:.1f}", f"{error:.3f}", f"{f1:.3f}"


def main():
    names, work = options(__doc__, SETS)
    rows = []
    for name in names:
        folder = work / SETS[name]
        if not (folder / "topics" / "manifest.json").exists():
            corpus = ensure(folder / "corpus", "prepare", CORPORA[SETS[name]])
            ensure(folder / "topics", "topics", corpus)
        labels = load_labels(DATA / "labels" / f"{name}.csv", SETTINGS)
        rows += [
            (name, *row) for row in simulate(TopicModel.load(locate(folder / "topics")), labels)
        ]
    header = ["Set", "Second round", "Posts of rare aspects", "JSD", "Macro F1"]
    print_table("Labels by how they were chosen", header, rows)


if __name__ == "__main__":
    main()
