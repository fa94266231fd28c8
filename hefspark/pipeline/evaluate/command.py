"""Measure accuracy on your labels: cross-validate on topics, or test a model or its scores."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.evaluation.results import Evaluation
    from hefspark.settings import Settings

_ERRORS = {"jsd": "JSD", "jsd_sd": "SD", "distance": "Distance", "distance_sd": "SD"}
_KEY = {"method": "Method", "training_set": "Trained on"}
_METRICS = {**_ERRORS, "accuracy": "Accuracy", "macro_f1": "F1", "unscored": "Unscored"}
_ASPECTS = {
    "aspect": "Aspect",
    "posts": "Posts",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "share": "Share",
    "predicted_share": "Predicted",
}
_COMPARISONS = {**_KEY, "topics": "Topics", "selection": "Selection", **_ERRORS}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="FOLDER", help="a folder that `topics`, `fit` or `score` wrote"
    )
    parser.add_argument("--labels", required=True, metavar="FILE", help="labelled posts")
    parser.add_argument("--out", metavar="DIR", help="the folder to write; default: only print")
    shared.add_setting(
        parser,
        "--compare",
        "evaluate.compare",
        action="store_const",
        const=True,
        help="also compare training sets, topic selections and topic counts; slow",
    )
    shared.add_setting(
        parser, "--encoder", "fit.encoder", metavar="NAME", help="a sentence encoder to try"
    )


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.evaluate import evaluate

    evaluation = evaluate(options.source, options.labels, options.out, settings)
    print("\n".join(_lines(evaluation)))
    if options.out:
        print(f"\nWrote {options.out}: {', '.join(evaluation.details['contents'])}")


def _lines(evaluation: Evaluation) -> Iterator[str]:
    details, tables = evaluation
    yield from _heading(details)
    metrics = tables["metrics"].to_pylist()
    first = metrics[0]

    def of_first(name: str) -> list[dict[str, Any]]:
        rows = tables[name].to_pylist() if name in tables else []
        return [row for row in rows if all(row[column] == first[column] for column in _KEY)]

    p_values = {
        (row["rival"], row["rival_training_set"]): row["p_value"]
        for row in of_first("significance")
        if row["measure"] == "jsd"
    }
    for row in metrics:
        p_value = p_values.get((row["method"], row["training_set"]))
        row["p"] = "<0.001" if p_value is not None and p_value < 0.001 else p_value
    yield from _table(metrics, {**_KEY, **_METRICS, "p": "p"})
    yield "Lower JSD and distance are better."
    if p_values:
        yield "p: a one-sided paired t-test that the first row has the lower JSD."
    yield from _table(of_first("aspects"), {**_ASPECTS, "aspect": f"Aspect ({first['method']})"})
    if "comparisons" in tables:
        rows = tables["comparisons"].to_pylist()
        for name in dict.fromkeys(row["comparison"] for row in rows):
            yield from _table([row for row in rows if row["comparison"] == name], _COMPARISONS)


def _heading(details: dict[str, Any]) -> Iterator[str]:
    labels, encoder = details["labels"], details["encoder"]
    folds = f", in {details['folds']} folds" if details["folds"] else ""
    yield f"{labels['posts']:,} labelled posts and {len(details['aspects'])} aspects{folds}"
    if labels["missing"]:
        yield f"{labels['missing']:,} more are not in the scored table, and are left out"
    if labels["kappa"] is not None:
        yield f"{labels['annotators']} annotators, with a mean kappa of {labels['kappa']:.3f}"
    if encoder:
        yield f"{encoder['name']} encoded {encoder['posts_a_second']:,.0f} posts a second a task"


def _table(rows: Sequence[dict[str, Any]], titles: dict[str, str]) -> Iterator[str]:
    """Names to the left and numbers to the right, less any column with nothing in it."""
    from hefspark.pipeline.screen import padded

    columns = []
    for name, title in titles.items():
        values = [row[name] for row in rows]
        if any(value is not None for value in values):
            cells = [title, *map(_cell, values)]
            is_name, width = all(isinstance(value, str) for value in values), max(map(len, cells))
            columns.append(padded(cells) if is_name else [cell.rjust(width) for cell in cells])
    yield ""
    yield from ("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
