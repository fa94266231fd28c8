"""Labels that `suggest` picks against labels drawn at random, by simulation.

    python benchmarks/suggest.py [life_ja] [xtopic_en] [--work DIR]

Two of a label set's ten folds are held out, five times over. The rest stand for unlabelled posts,
and a post's labels are revealed when it is picked, in rounds of 100. With the life aspects, the
starter model picks the first round; with a user's own aspects there is no model yet, so the first
round is random. A figure is the mean JSD of all posts, each held out once.
"""

import numpy as np
from common import CORPORA, DATA, ensure, options, print_table
from scipy import stats
from scipy.spatial.distance import jensenshannon

from hefspark.aspects.fit import fit_model
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.model.explain import main_topics, topic_shares
from hefspark.pipeline.fit import load_labels
from hefspark.pipeline.suggest.picks import choose_posts
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

SETS = {"life_ja": "ja", "xtopic_en": "en"}
SPLITS, ROUND, BUDGET, RIVAL_BUDGET = 5, 100, 400, 600
SETTINGS = Settings()


def fitted(topics, labels, rows):
    return fit_model(topics, labels.subset(rows) if len(rows) else None, SETTINGS.fit).model


def errors(topics, labels, rows, tested):
    """Each tested post's JSD. One that cannot be scored gets the mean of the training targets."""
    predicted = fitted(topics, labels, rows).predict_proba(labels.subset(tested).texts)
    targets = labels.targets()
    predicted[np.isnan(predicted[:, 0])] = targets[rows].mean(axis=0)
    return jensenshannon(predicted, targets[tested], axis=1) ** 2


def suggested(topics, labels, pool):
    """`pool` is in random order."""
    term_topics, texts = main_topics(topics.terms, topics.runs[0].counts), labels.texts
    chosen = [] if set(labels.aspects) <= set(LIFE_ASPECTS) else pool[:ROUND]
    while len(chosen) < BUDGET:
        model, left = fitted(topics, labels, chosen), [row for row in pool if row not in chosen]
        picks = choose_posts(
            model,
            topic_shares(term_topics, model.terms),
            [texts[row] for row in left],
            [texts[row] for row in chosen],
            ROUND,
        )
        chosen += [left[pick] for pick in picks]
    return chosen


def simulate(topics, labels):
    """The errors of all posts with suggested labels, as many random ones, and more random ones."""
    splits = np.array([int(post.fold) % SPLITS for post in labels.posts])
    results = np.zeros((3, len(labels)))
    for split in range(SPLITS):
        tested = np.flatnonzero(splits == split)
        pool = np.random.default_rng(split).permutation(np.flatnonzero(splits != split)).tolist()
        arms = (suggested(topics, labels, pool), pool[:BUDGET], pool[:RIVAL_BUDGET])
        results[:, tested] = [errors(topics, labels, rows, tested) for rows in arms]
    return results


def main():
    names, work = options(__doc__, SETS)
    rows = []
    for name in names:
        folder = work / SETS[name]
        if not (folder / "topics" / "manifest.json").exists():
            ensure(
                folder / "topics",
                "topics",
                ensure(folder / "corpus", "prepare", CORPORA[SETS[name]]),
            )
        labels = load_labels(DATA / "labels" / f"{name}.csv", SETTINGS)
        ours, same, more = simulate(TopicModel.load(locate(folder / "topics")), labels)
        tests = (f"{stats.ttest_rel(ours, rival).pvalue:.2g}" for rival in (same, more))
        rows.append([name, *(f"{arm.mean():.4f}" for arm in (ours, same, more)), *tests])
    arms = [f"{BUDGET} suggested", f"{BUDGET} random", f"{RIVAL_BUDGET} random"]
    print_table(
        "JSD by how labels were chosen", ["Set", *arms, *(f"p against {a}" for a in arms[1:])], rows
    )


if __name__ == "__main__":
    main()
