"""What training found, as the tables of `TrainingResult`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.metrics import precision_recall_fscore_support

from hefspark.classify import measures
from hefspark.classify.calibration import decide
from hefspark.classify.classifier import label_names, probability_columns
from hefspark.classify.search import Candidate
from hefspark.classify.splits import TEST
from hefspark.classify.train import Trained
from hefspark.store.parquet import from_pandas
from hefspark.text.handles import could_be_handle
from hefspark.text.mask import MENTION, as_text_array

_TELLING_WORDS, _LEAST_GROUPS_OF_A_WORD = 15, 3
_WORD_SCHEMA = pa.schema({"label": pa.string(), "word": pa.string(), "z": pa.float64()})


def result_tables(
    trained: Trained, screen_names: Collection[str], *, with_text: bool
) -> dict[str, pa.Table]:
    examples = trained.examples
    actual, names = examples.targets[trained.folds == TEST], [*examples.labels, None]
    metrics, classes, confusion = [], [], []
    for tested in trained.methods:
        method, predicted = (
            tested.candidate.method,
            decide(tested.probabilities, examples.multi_label),
        )
        run = {"best": tested is trained.best, "fit_seconds": round(tested.seconds, 2)}
        metrics.append(
            _candidate(tested.candidate) | asdict(measures.overall(actual, predicted)) | run
        )
        precision, recall, f1, _ = precision_recall_fscore_support(
            actual, predicted, zero_division=0
        )
        rates = {"label": examples.labels, "precision": precision, "recall": recall, "f1": f1}
        counted = {"posts": actual, "predicted": predicted, "right": actual & predicted}
        counts = {name: posts.sum(axis=0) for name, posts in counted.items()}
        classes.append(pd.DataFrame({"method": method, **rates, **counts}))
        confusion += [
            {"method": method, "actual": names[row], "predicted": names[column], "posts": posts}
            for (row, column), posts in np.ndenumerate(measures.confusion(actual, predicted))
        ]
    return {
        "metrics": pa.Table.from_pylist(metrics),
        "classes": from_pandas(pd.concat(classes)),
        "confusion": pa.Table.from_pylist(confusion),
        "search": pa.Table.from_pylist([*map(_candidate, trained.candidates)]),
        "words": pa.Table.from_pylist([*_telling_words(trained, screen_names)], _WORD_SCHEMA),
        "predictions": _predictions(trained, with_text),
    }


def _candidate(candidate: Candidate) -> dict[str, str | float]:
    return {
        "method": candidate.method,
        "features": candidate.feature_set or "text",
        "parameters": f"{candidate.parameter}={candidate.value:g}",
        "validation_f1": candidate.f1,
        "validation_sd": pd.Series(candidate.fold_f1).std(),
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


def _telling_words(
    trained: Trained, screen_names: Collection[str]
) -> Iterator[dict[str, str | float]]:
    """Rank terms by a z-test of the label's share among the training posts that have the term."""
    counts, words = trained.counts["terms"]
    is_seen = trained.folds != TEST
    targets, groups = trained.examples.targets[is_seen], trained.examples.groups[is_seen]
    present = counts.sign()
    posts = present.sum(axis=0)
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    # What few authors write may identify them, and an account's name does.
    is_shared = (members @ present).sign().sum(axis=0) >= _LEAST_GROUPS_OF_A_WORD
    mentioned = (name for post in trained.examples.posts for name in re.findall(MENTION, post.text))
    accounts = {name.lstrip("@").lower() for name in (*screen_names, *mentioned)}
    is_shared &= np.array(
        [not (w.lstrip("#") in accounts and could_be_handle(w)) for w in words.to_pylist()], bool
    )
    for label, has_it in zip(trained.examples.labels, targets.T, strict=True):
        share = has_it.mean()
        z = is_shared * (has_it @ present - share * posts) / np.sqrt(posts * share * (1 - share))
        for at in np.argsort(-z, kind="stable")[:_TELLING_WORDS]:
            if z[at] > 2:
                yield {"label": label, "word": words[at].as_py(), "z": float(z[at])}
