"""The reports of `classify train` and `classify apply`, from their tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from hefspark.classify.classifier import probability_columns
from hefspark.classify.examples import listed
from hefspark.pipeline.classify.label_totals import LabelTotal
from hefspark.pipeline.classify.result import LabelsResult, TrainingResult
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, Page, quotes_posts
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.parquet import read_small_table

_MISTAKES, _NUMBERED_LABELS = 10, 12


def write_training_report(
    folder: Location, stored: Mapping[str, pa.Table], result: TrainingResult, settings: Settings
) -> None:
    page = Page("classify/training.html", settings)
    tables, _ = {name: table.to_pandas() for name, table in stored.items()}, page.wording
    metrics = tables["metrics"].sort_values("validation_f1", ascending=False, kind="stable")
    f1 = {_("validation"): metrics["validation_f1"], _("test"): metrics["macro_f1"]}
    words = tables["words"].groupby("label", sort=False)["word"].agg(" ".join).reset_index()
    page.write(
        folder,
        result=result,
        rare_labels=listed(result.rare_labels),
        f1_chart=charts.bars(metrics["method"].tolist(), f1, ".2f"),
        methods=[
            {
                **row,
                "classes": _of(tables["classes"], row["method"]).to_dict("records"),
                "confusion": _confusion_chart(
                    _of(tables["confusion"], row["method"]), result.labels, _
                ),
            }
            for row in metrics.to_dict("records")
        ],
        words=words.to_dict("records"),
        search=tables["search"].to_dict("records"),
        mistakes=quotes_posts(settings)
        and _mistakes(tables["predictions"], list(result.labels), _),
    )


def write_labels_report(
    folder: Location,
    result: LabelsResult,
    totals: list[LabelTotal],
    classifier_folder: Location,
    settings: Settings,
) -> None:
    classes = read_small_table(classifier_folder / "classes").to_pandas()
    tested = _of(classes, result.method).set_index("label")
    rows = [
        {
            **tested.loc[total.label],
            **total._asdict(),
            "share": total.posts / max(result.input.read, 1),
        }
        for total in sorted(totals, key=lambda total: -total.posts)
    ]
    shown = rows[:MAX_ASPECTS]
    chart = charts.bars([r["label"] for r in shown], {"posts": [r["share"] for r in shown]}, ".1%")
    Page("classify/labels.html", settings).write(folder, result=result, labels=rows, shares=chart)


def _of(table: pd.DataFrame, method: str) -> pd.DataFrame:
    return table[table["method"] == method]


def _confusion_chart(cells: pd.DataFrame, labels: dict[str, int], _: Wording) -> charts.Figure:
    charted = set(sorted(labels, key=lambda label: -labels[label])[:MAX_ASPECTS])
    matrix = cells["posts"].to_numpy().reshape(len(labels) + 1, -1)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    is_charted = [label in charted for label in labels]
    rows, across = (np.flatnonzero([*is_charted, side[-1].any()]) for side in (matrix, matrix.T))
    matrix, shares = matrix[np.ix_(rows, across)], shares[np.ix_(rows, across)]
    names = np.array([*labels, _("(none)")], object)
    notes = [[_("{posts:,} posts", posts=posts) for posts in row] for row in matrix]
    colours, key = {**charts.SEQUENTIAL, "zmax": 1}, {"tickformat": ".0%"}
    figure = charts.heatmap([*names[rows]], [*names[across]], shares, notes, colours, key)
    if len(rows) <= _NUMBERED_LABELS:
        trace, counts = figure["data"][0], matrix.astype(str).tolist()
        trace |= {"hovertext": trace["text"], "text": counts, "texttemplate": "%{text}"}
    return figure


def _mistakes(predictions: pd.DataFrame, labels: list[str], _: Wording) -> list[dict[str, str]]:
    """The test posts whose probabilities are furthest from their labels."""
    answered = predictions.dropna(subset="predicted")
    actual, predicted = (
        [[given] if isinstance(given, str) else list(given) for given in answered[side]]
        for side in ("actual", "predicted")
    )
    truth = np.array([[label in own for label in labels] for own in actual]).reshape(
        -1, len(labels)
    )
    distance = np.abs(answered[probability_columns(labels)].to_numpy() - truth).max(axis=1)
    wrong = [at for at in np.argsort(-distance, kind="stable") if actual[at] != predicted[at]]
    return [
        {
            "text": answered["text"].iloc[at],
            "actual": ", ".join(actual[at]) or _("(none)"),
            "predicted": ", ".join(predicted[at]) or _("(none)"),
        }
        for at in wrong[:_MISTAKES]
    ]
