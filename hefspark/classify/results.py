"""What training found, as the tables that docs/classify.md describes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from hefspark.classify import measures
from hefspark.classify.calibration import decide
from hefspark.classify.classifier import label_names, probability_columns
from hefspark.classify.search import Candidate
from hefspark.classify.splits import TEST
from hefspark.classify.train import Trained
from hefspark.text.normal_form import as_text_array

Row = dict[str, Any]

_TELLING_WORDS, _LEAST_GROUPS_OF_A_WORD = 15, 3
_WORD_SCHEMA = pa.schema({"label": pa.string(), "word": pa.string(), "z": pa.float64()})


def result_tables(trained: Trained, *, with_text: bool) -> dict[str, pa.Table]:
    examples = trained.examples
    actual, labels = examples.targets[trained.folds == TEST], examples.labels
    metrics, classes, confusion = [], [], []
    names = [*labels, None]
    for tested in trained.methods:
        predicted = decide(tested.probabilities, examples.multi_label)
        method = {"method": tested.candidate.method}
        run = {"best": tested is trained.best, "fit_seconds": round(tested.seconds, 2)}
        metrics.append(_candidate(tested.candidate) | measures.overall(actual, predicted) | run)
        each = measures.by_label(actual, predicted)
        classes += [
            {**method, "label": label, **{name: values[at].item() for name, values in each.items()}}
            for at, label in enumerate(labels)
        ]
        confusion += [
            {**method, "actual": names[row], "predicted": names[column], "posts": int(posts)}
            for (row, column), posts in np.ndenumerate(measures.confusion(actual, predicted))
        ]
    search = [*map(_candidate, trained.candidates)]
    rows = {"metrics": metrics, "classes": classes, "confusion": confusion, "search": search}
    return {
        **{name: pa.Table.from_pylist(table) for name, table in rows.items()},
        "words": pa.Table.from_pylist([*_telling_words(trained)], _WORD_SCHEMA),
        "predictions": _predictions(trained, with_text),
    }


def summary(trained: Trained) -> dict[str, Any]:
    """For the manifest."""
    examples, best, is_test = trained.examples, trained.best, trained.folds == TEST
    seen, actual = examples.targets[~is_test], examples.targets[is_test]
    answers, uses = np.unique(seen, axis=0, return_counts=True)
    commonest = np.broadcast_to(answers[uses.argmax()], actual.shape)
    # The macro F1 of guessing each label at its own rate, and two standard errors for luck.
    chance = seen.mean() + 2 * np.sqrt(seen.mean() * (1 - seen.mean()) / trained.searched_posts)
    return {
        "labels": dict(zip(examples.labels, examples.targets.sum(axis=0).tolist(), strict=True)),
        "multi_label": examples.multi_label,
        "rare_labels": examples.rare_labels,
        "dropped": examples.dropped,
        "posts": {"training": len(seen), "searched": trained.searched_posts, "test": len(actual)},
        "folds": int(trained.folds.max()) + 1,
        "methods": [tested.candidate.method for tested in trained.methods],
        "best": best.candidate.method,
        "validation_f1": best.candidate.f1,
        "beats_chance": bool(best.candidate.f1 > chance),
        "test": measures.overall(actual, decide(best.probabilities, examples.multi_label)),
        "commonest_answer": measures.overall(actual, commonest),
    }


def _candidate(candidate: Candidate) -> Row:
    scores = candidate.fold_f1
    return {
        "method": candidate.method,
        "features": candidate.feature_set or "text",
        "parameters": f"{candidate.parameter}={candidate.value:g}",
        "validation_f1": candidate.f1,
        "validation_sd": float(np.std(scores, ddof=1)) if len(scores) > 1 else np.nan,
    }


def _predictions(trained: Trained, with_text: bool) -> pa.Table:
    examples, best, rows = trained.examples, trained.best, np.flatnonzero(trained.folds == TEST)
    posts, labels = [examples.posts[row] for row in rows], examples.labels
    no_nulls = np.zeros(len(rows), bool)
    return pa.table(
        {
            "id": pa.array([post.id for post in posts], pa.string()),
            **({"text": as_text_array(post.text for post in posts)} if with_text else {}),
            "actual": label_names(examples.targets[rows], labels, examples.multi_label, no_nulls),
            "predicted": best.classifier.named(best.probabilities),
            **dict(zip(probability_columns(labels), best.probabilities.T.copy(), strict=True)),
        }
    )


def _telling_words(trained: Trained) -> Iterator[Row]:
    """By a z-test of the label's share among the training posts that have the term."""
    counts, words = trained.counts["terms"]
    is_seen = trained.folds != TEST
    targets, groups = trained.examples.targets[is_seen], trained.examples.groups[is_seen]
    present = counts.sign()
    posts = present.sum(axis=0)
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    # What few authors write may identify them.
    is_shared = (members @ present).sign().sum(axis=0) >= _LEAST_GROUPS_OF_A_WORD
    for label, has_it in zip(trained.examples.labels, targets.T, strict=True):
        share = has_it.mean()
        z = is_shared * (has_it @ present - share * posts) / np.sqrt(posts * share * (1 - share))
        for at in np.argsort(-z, kind="stable")[:_TELLING_WORDS]:
            if z[at] > 2:
                yield {"label": label, "word": words[at].as_py(), "z": float(z[at])}
