"""What `classify train` and `classify apply` found, and their summaries."""

from __future__ import annotations

import numpy as np

from hefspark.classify.calibration import decide
from hefspark.classify.examples import listed
from hefspark.classify.measures import Measures, overall
from hefspark.classify.splits import TEST
from hefspark.classify.train import Trained
from hefspark.corpus.readers import ReadAccount
from hefspark.pipeline.classify.labelled_posts import LabelledPosts
from hefspark.pipeline.result import Lines, Record, Result, TableDoc

_METHOD = {"method": "The method."}
_CANDIDATE = {
    **_METHOD,
    "features": "Its features: terms, words or ngrams, or text for BERT.",
    "parameters": "The value of its one tuned parameter.",
    "validation_f1": "The mean macro F1 of the validation folds.",
    "validation_sd": "Its standard deviation over the folds.",
}
_PREDICTED = {
    "predicted": "The label, or a list of them. It is null for a post with no known word.",
    "p_<label>": "The probability of each label.",
}


class PostCounts(Record):
    """`shared` counts the test posts whose author or group is in training too."""

    training: int
    searched: int
    test: int
    shared: int


class TrainingResult(Result):
    """`test` measures the `best` method, and `commonest_answer` a guess that ignores the text."""

    tables_written = {
        "metrics": TableDoc(
            meaning="Each method at its best in validation, and how it did in the test.",
            columns={
                **_CANDIDATE,
                "accuracy": "The share of test posts with all their labels right.",
                "macro_precision": "The mean precision of the labels.",
                "macro_recall": "The mean recall of the labels.",
                "macro_f1": "The mean F1 of the labels.",
                "micro_f1": "The F1 of all labels counted together.",
                "best": "Whether it was the best in validation.",
                "fit_seconds": "The time that its last fit took.",
            },
        ),
        "classes": TableDoc(
            meaning="How well each method finds each label in the test.",
            columns={
                **_METHOD,
                "label": "The label.",
                "precision": "The share of the predicted posts that are right.",
                "recall": "The share of the labelled posts that are found.",
                "f1": "The harmonic mean of precision and recall.",
                "posts": "The number of test posts with the label.",
                "predicted": "The number that were given it.",
                "right": "The number that were given it rightly.",
            },
        ),
        "confusion": TableDoc(
            meaning="What each method takes each label for.",
            columns={
                **_METHOD,
                "actual": "The true label. Null stands for none.",
                "predicted": "The predicted label. Null stands for none.",
                "posts": "The number of test posts.",
            },
        ),
        "search": TableDoc(meaning="Every point of the methods' grids.", columns=_CANDIDATE),
        "words": TableDoc(
            meaning="The words most typical of each label in training.",
            columns={"label": "The label.", "word": "The word.", "z": "Its z statistic."},
        ),
        "predictions": TableDoc(
            meaning="The test posts, as the best method labels them.",
            columns={
                "id": "The post's id.",
                "text": "Its text.",
                "actual": "Its label, or a list of them.",
                **_PREDICTED,
            },
        ),
    }

    rows: int
    unlabelled: int
    grouped_by: str | None
    labels: dict[str, int]
    multi_label: bool
    rare_labels: dict[str, int]
    dropped: dict[str, int]
    posts: PostCounts
    folds: int
    methods: tuple[str, ...]
    best: str
    validation_f1: float
    beats_chance: bool
    test: Measures
    commonest_answer: Measures

    @classmethod
    def of(cls, read: LabelledPosts, trained: Trained) -> TrainingResult:
        examples, best, is_test = trained.examples, trained.best, trained.folds == TEST
        seen, actual = examples.targets[~is_test], examples.targets[is_test]
        answers, uses = np.unique(seen, axis=0, return_counts=True)
        shared = np.isin(examples.groups[is_test], examples.groups[~is_test]).sum()
        # The macro F1 of guessing each label at its own rate, and two standard errors for luck.
        chance = seen.mean() + 2 * np.sqrt(seen.mean() * (1 - seen.mean()) / trained.searched_posts)
        return cls(
            rows=read.rows,
            unlabelled=read.unlabelled,
            grouped_by=None if shared else read.grouped_by,
            labels=dict(zip(examples.labels, examples.targets.sum(axis=0), strict=True)),
            multi_label=examples.multi_label,
            rare_labels=examples.rare_labels,
            dropped=examples.dropped,
            posts=PostCounts(
                training=len(seen), searched=trained.searched_posts, test=len(actual), shared=shared
            ),
            folds=trained.folds.max() + 1,
            methods=tuple(tested.candidate.method for tested in trained.methods),
            best=best.candidate.method,
            validation_f1=best.candidate.f1,
            beats_chance=bool(best.candidate.f1 > chance),
            test=overall(actual, decide(best.probabilities, examples.multi_label)),
            commonest_answer=overall(actual, np.broadcast_to(answers[uses.argmax()], actual.shape)),
        )

    def findings(self) -> Lines:
        several = f"; several a post, and {self.unlabelled:,} posts have none" * self.multi_label
        dropped = {"unlabelled": 0 if several else self.unlabelled, **self.dropped}
        reasons = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in dropped.items() if n)
        yield "Read", f"{self.rows:,} rows" + (f", less {reasons}" if reasons else "")
        yield "Labels", listed(self.labels) + several
        how = f", by {self.grouped_by}" if self.grouped_by else ""
        if self.posts.shared:
            how = f"; your split gives {self.posts.shared:,} of those an author or group in both"
        yield (
            "Split",
            f"{self.posts.training:,} posts to train and {self.posts.test:,} to test{how}",
        )
        yield from self.test_lines("Best")

    def test_lines(self, title: str) -> Lines:
        """The lines on how the best method did, and on the labels that it could not learn."""
        tested = f"{self.test.macro_f1:.3f} in the test (accuracy {self.test.accuracy:.1%})"
        yield title, f"{self.best}: macro F1 {self.validation_f1:.3f} in validation, {tested}"
        if self.rare_labels:
            needed = f"left out, as each needs {2 * self.folds} that share no author or text"
            yield "Too few", f"{listed(self.rare_labels)}; {needed}"


class LabelsResult(Result):
    """`labels` is the number of posts that were given each label."""

    tables_written = {
        "predictions": TableDoc(
            meaning="Each post with its predicted labels, and any columns of `input.keep`.",
            columns={
                "id": "The post's id.",
                "text": "Its text.",
                "created_at": "When it was posted.",
                "user_id": "Its author.",
                **_PREDICTED,
            },
        )
    }

    input: ReadAccount
    classifier_id: str
    method: str
    labels: dict[str, int]
    unlabelled: int

    def findings(self) -> Lines:
        yield from self.input.lines()
        yield "Labels", f"by {self.method}: {listed(self.labels)}"
        if self.unlabelled:
            yield "Left", f"{self.unlabelled:,} posts with no known word or language"
