"""The reports of `classify train` and `classify apply`, from their tables."""

from typing import Any

import numpy as np
import pandas as pd

from hefspark.classify.classifier import probability_columns
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, quotes_posts, write_page
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.parquet import read_small_table

_MISTAKES, _NUMBERED_LABELS = 10, 12
_NO_LABEL = "(none)"


def write_training_report(folder: Location, details: dict[str, Any], settings: Settings) -> None:
    quotes = quotes_posts(settings)
    write_page(
        folder, "classify/training.html", quotes=quotes, result=described(folder, details, quotes)
    )


def write_applied_report(
    folder: Location,
    details: dict[str, Any],
    totals: list[dict[str, Any]],
    classifier_folder: Location,
    settings: Settings,
) -> None:
    tested = _of(_read(classifier_folder, "classes"), details["method"]).set_index("label")
    posts = details["input"]["read"]
    rows = [
        {**tested.loc[total["label"]], **total, "share": total["posts"] / max(posts, 1)}
        for total in sorted(totals, key=lambda total: -total["posts"])
    ]
    shown = rows[:MAX_ASPECTS]
    chart = charts.bars([r["label"] for r in shown], {"posts": [r["share"] for r in shown]}, ".1%")
    values = {"details": details, "labels": rows, "shares": chart}
    write_page(folder, "classify/labels.html", quotes=quotes_posts(settings), **values)


def described(folder: Location, details: dict[str, Any], quotes: bool) -> dict[str, Any]:
    """What the macros of classifier.html show of one training."""
    metrics = _read(folder, "metrics").sort_values("validation_f1", ascending=False, kind="stable")
    classes, confusion, words = (_read(folder, name) for name in ("classes", "confusion", "words"))
    telling = words.groupby("label")["word"].agg(" ".join)
    classes["words"] = classes["label"].map(telling).fillna("")
    series = {"validation": metrics["validation_f1"], "test": metrics["macro_f1"]}
    labels = list(details["labels"])
    charted = set(sorted(labels, key=lambda label: -details["labels"][label])[:MAX_ASPECTS])
    return {
        **details,
        "chart": charts.bars(metrics["method"].tolist(), series, ".2f"),
        "methods": [
            {
                **row,
                "classes": _of(classes, row["method"]).to_dict("records"),
                "confusion": _confusion_chart(_of(confusion, row["method"]), labels, charted),
            }
            for row in metrics.to_dict("records")
        ],
        "search": _read(folder, "search").to_dict("records"),
        "mistakes": _mistakes(_read(folder, "predictions"), labels) if quotes else [],
    }


def _read(folder: Location, name: str) -> pd.DataFrame:
    return read_small_table(folder / name).to_pandas()


def _of(table: pd.DataFrame, method: str) -> pd.DataFrame:
    return table[table["method"] == method]


def _confusion_chart(cells: pd.DataFrame, labels: list[str], charted: set[str]) -> charts.Figure:
    matrix = cells["posts"].to_numpy().reshape(len(labels) + 1, -1)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    is_charted = [label in charted for label in labels]
    rows, across = (np.flatnonzero([*is_charted, side[-1].any()]) for side in (matrix, matrix.T))
    matrix, shares = matrix[np.ix_(rows, across)], shares[np.ix_(rows, across)]
    names = np.array([*labels, _NO_LABEL], object)
    notes = [[f"{posts:,} posts" for posts in row] for row in matrix]
    colours, key = {**charts.SEQUENTIAL, "zmax": 1}, {"tickformat": ".0%"}
    figure = charts.heatmap([*names[rows]], [*names[across]], shares, notes, colours, key)
    if len(rows) <= _NUMBERED_LABELS:
        trace, counts = figure["data"][0], matrix.astype(str).tolist()
        trace |= {"hovertext": trace["text"], "text": counts, "texttemplate": "%{text}"}
    return figure


def _mistakes(predictions: pd.DataFrame, labels: list[str]) -> list[dict[str, str]]:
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
            "actual": ", ".join(actual[at]) or _NO_LABEL,
            "predicted": ", ".join(predicted[at]) or _NO_LABEL,
        }
        for at in wrong[:_MISTAKES]
    ]
