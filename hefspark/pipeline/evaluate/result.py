"""What `evaluate` found, and its summary."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.evaluation.embeddings import EncoderSpeed
from hefspark.evaluation.results import Evaluation, has_one_aspect_each
from hefspark.pipeline.result import Lines, Record, Result, TableDoc
from hefspark.pipeline.screen import one_line, padded
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest
from hefspark.store.parquet import read_small_table

_KEY = {"method": "The method.", "training_set": "What it trained on: ranked, multi or single."}
_MEANS = {
    "jsd": "The mean Jensen-Shannon divergence from the labels, from 0 to 0.693.",
    "distance": "The mean Euclidean distance from the labels.",
}
_ERRORS = _MEANS | {
    f"{name}_sd": f"The standard deviation of `{name}` over posts." for name in _MEANS
}
_TABLES = {
    "metrics": TableDoc(
        meaning="Each method's errors. The first row is the method under test.",
        columns={
            **_KEY,
            "baseline": "Whether it is a baseline.",
            "posts": "The number of posts evaluated.",
            "unscored": "How many of them it could not score.",
            **_ERRORS,
            "jsd_fold_sd": "The standard deviation of the folds' mean `jsd`.",
            "accuracy": "The share of posts whose top predicted aspect has the most votes.",
            "macro_f1": "The mean `f1` of the aspects that were labelled or predicted.",
        },
    ),
    "predictions": TableDoc(
        meaning="Each method's prediction for each post.",
        columns={
            "id": "The post's id in the labels.",
            "text": "Its text. It is null with `scores.text_and_author=false`.",
            "fold": "The fold in which it was held out.",
            **_KEY,
            "scored": "Whether the method could score it.",
            "jsd": "The Jensen-Shannon divergence of `predicted` from `target`.",
            "distance": "Their Euclidean distance.",
            "predicted": "Shares in the order of the manifest's `aspects`, with its `smoothing`.",
            "target": "The labels' distribution by equations 9 and 10.",
        },
    ),
    "significance": TableDoc(
        meaning="A one-sided paired t-test of each method, but the baselines, against each other.",
        columns={
            **_KEY,
            "rival": "The other method.",
            "rival_training_set": "What the rival trained on.",
            "measure": "Either jsd or distance.",
            "difference": "The method's mean error less the rival's.",
            "t_value": "The t statistic.",
            "p_value": "It is small where the method's error is surely the lower one.",
        },
    ),
    "aspects": TableDoc(
        meaning="How well each method finds each aspect.",
        columns={
            **_KEY,
            "aspect": "The aspect.",
            "posts": "The number of posts that the labels put under it.",
            "predicted_posts": "The number that the method puts under it.",
            "precision": "The share of the predicted posts that are right.",
            "recall": "The share of the labelled posts that are found.",
            "f1": "The harmonic mean of precision and recall.",
            "share": "Its mean share by the labels.",
            "predicted_share": "Its mean share by the method.",
        },
    ),
    "by_label_count": TableDoc(
        meaning="Each method's errors by the number of aspects that a post was given.",
        columns={**_KEY, "labels": "That number.", "posts": "The posts that have it.", **_MEANS},
    ),
    "training_sets": TableDoc(
        meaning="What each training set holds of each aspect, as in the paper's Table 2.",
        columns={
            "training_set": "One of ranked, multi and single.",
            "aspect": "The aspect.",
            "posts": "The number of posts with it.",
            "share": "Its share of the set.",
        },
    ),
    "annotators": TableDoc(
        meaning="How many aspects each annotator gives a post, as in the paper's Table 7.",
        columns={
            "annotator": "The annotator.",
            "posts": "The number of posts that they labelled.",
            "mean_labels": "The mean number of aspects for a post.",
            "sd_labels": "Its standard deviation.",
            "one_label": "The number of posts with one aspect.",
            "two_labels": "The number with two.",
            "three_or_more": "The number with more.",
        },
    ),
    "agreement": TableDoc(
        meaning="Each pair of annotators who labelled the same posts.",
        columns={
            "first": "One annotator.",
            "second": "The other.",
            "posts": "The number of posts that both labelled.",
            "kappa": "Cohen's κ of their first choices.",
        },
    ),
    "topics_kept": TableDoc(
        meaning="How many topics of the first LDA run each aspect keeps, given all the labels.",
        columns={
            **_KEY,
            "aspect": "The aspect.",
            "topics": "The number of topics.",
            "kept": "The number that it keeps.",
        },
    ),
    "t_curve": TableDoc(
        meaning="Each aspect's topics in order of relevance, as in the paper's Figures 3 and 4.",
        columns={
            **_KEY,
            "aspect": "The aspect.",
            "rank": "The topic's place, from 1.",
            "relevance": "Its relevance to the aspect.",
            "t_value": "The t statistic of a cut at this place.",
            "kept": "Whether the aspect keeps it.",
        },
    ),
    "comparisons": TableDoc(
        meaning="Each variant of `--compare`, as in the paper's Tables 3 and 4.",
        columns={
            "comparison": "Either topic_counts or selections.",
            **_KEY,
            "topics": "The number of topics.",
            "selection": "Which topics an aspect keeps: top, top ten, all or t-test.",
            **_ERRORS,
        },
    ),
}
_TITLES = {"training_set": "Trained on", "jsd": "JSD", "jsd_sd": "SD", "distance_sd": "SD"}
_TITLES |= {"macro_f1": "F1", "predicted_share": "Predicted", "p": "p"}
_SHOWN_ERRORS = ["jsd", "jsd_sd", "distance", "distance_sd"]


class LabelCounts(Record):
    """`missing` are not in the scored table, and the model learned from those `trained_on`."""

    file: str
    posts: int
    missing: int
    trained_on: int
    annotators: int
    kappa: float | None


class EvaluationResult(Result):
    """`smoothing` is the share of equation 9's constant in every method's predictions.

    `is_held_out` is false where a stored model had learned from every labelled post.
    """

    tables_written = _TABLES

    mode: Literal["cross-validation", "model", "scores"]
    source: str
    source_id: str
    labels: LabelCounts
    aspects: tuple[str, ...]
    folds: int | None
    smoothing: float
    has_one_aspect_each: bool
    is_held_out: bool
    encoder: EncoderSpeed | None

    @classmethod
    def of(cls, found: Evaluation, source: Location, manifest: Manifest) -> EvaluationResult:
        labels, agreement = found.labels, found.tables.get("agreement")
        return cls(
            mode="cross-validation" if found.folds else manifest["kind"],
            source=str(source),
            source_id=manifest["id"],
            labels=LabelCounts(
                file=labels.source,
                posts=len(labels),
                missing=found.missing,
                trained_on=found.trained_on,
                annotators=len(found.tables["annotators"]),
                kappa=pc.mean(agreement["kappa"]).as_py() if agreement else None,
            ),
            aspects=labels.aspects,
            folds=found.folds,
            smoothing=labels.smoothing(),
            has_one_aspect_each=has_one_aspect_each(labels.votes()),
            is_held_out=found.is_held_out,
            encoder=found.encoder,
        )

    @property
    def tables(self) -> dict[str, pa.Table]:
        """Every table, by name."""
        return {name: read_small_table(self.folder / name) for name in self.table_names}

    @property
    def details(self) -> Manifest:
        """The entries of manifest.json."""
        return self._manifest

    def findings(self) -> Lines:
        labels, folds = self.labels, f", in {self.folds} folds" if self.folds else ""
        yield "Labels", f"{labels.posts:,} posts and {len(self.aspects)} aspects{folds}"
        if labels.missing:
            yield "Left out", f"{labels.missing:,} more that are not in the scored table"
        if not self.is_held_out:
            yield "Not fair", "the model learned from all of them; evaluate its topics instead"
        elif labels.trained_on:
            yield "Left out", f"{labels.trained_on:,} more that the model learned from"
        if labels.kappa is not None:
            yield "Kappa", f"{labels.kappa:.3f}, the mean over {labels.annotators} annotators"
        if encoder := self.encoder:
            yield "Encoder", f"{encoder.name}, {encoder.posts_a_second:,.0f} posts a second a task"

    def as_text(self) -> str:
        """The findings and the main tables, as the command prints them."""
        heading = [f"{title:<9} {one_line(text)}" for title, text in self.findings()]
        return "\n".join([*heading, *self._table_lines()])

    def __str__(self) -> str:
        return "{}\n\n{:<9} {}".format(self.as_text(), *self.summary()[-1])

    def _table_lines(self) -> Iterator[str]:
        metrics, key = self.to_pandas("metrics"), list(_KEY)
        first = metrics[key].head(1)
        if "significance" in self.table_names:
            tests = self.to_pandas("significance").merge(first).query("measure == 'jsd'")
            shown = tests["p_value"].map(lambda p: "<0.001" if p < 0.001 else p)
            rivals = tests[["rival", "rival_training_set"]].set_axis(key, axis=1)
            metrics = metrics.merge(rivals.assign(p=shown), "left")
        yield from _aligned(
            metrics.filter([*key, *_SHOWN_ERRORS, "accuracy", "macro_f1", "unscored", "p"])
        )
        yield "Lower JSD and distance are better."
        if "p" in metrics:
            yield "p: a one-sided paired t-test that the first row has the lower JSD."
        yield from _aligned(
            self.to_pandas("aspects").merge(first).drop(columns=[*key, "predicted_posts"])
        )
        if "comparisons" in self.table_names:
            for _, rows in self.to_pandas("comparisons").groupby("comparison", sort=False):
                yield from _aligned(rows[[*key, "topics", "selection", *_SHOWN_ERRORS]])


def _aligned(table: pd.DataFrame) -> Iterator[str]:
    """Names to the left and numbers to the right, less any column with nothing in it."""
    columns = []
    for name, values in table.dropna(axis=1, how="all").items():
        texts = (
            "" if pd.isna(v) else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values
        )
        cells = [_TITLES.get(name, name.title()), *texts]
        width = max(map(len, cells))
        columns.append(padded(cells) if values.dtype == object else [c.rjust(width) for c in cells])
    yield ""
    yield from ("  ".join(line).rstrip() for line in zip(*columns, strict=True))
