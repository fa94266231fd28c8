"""The report of `evaluate`, from its tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hefspark.pipeline.evaluate.result import EvaluationResult
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, Page
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location

_WORST_POSTS, _ASPECTS_A_POST = 10, 5
_MAX_ROWS = 200  # a crowd has thousands of annotators


def write_evaluation_report(
    folder: Location, stored: Mapping[str, pa.Table], result: EvaluationResult, settings: Settings
) -> None:
    page = Page("evaluate/report.html", settings)
    tables, _ = {name: table.to_pandas() for name, table in stored.items()}, page.wording
    metrics = tables["metrics"]
    # The training set is part of a method's name only where it tells two rows apart.
    is_mixed = metrics["method"].duplicated().any()
    for table in tables.values():
        if "aspect" in table:
            table["aspect"] = table["aspect"].map(_.name)
        if "method" in table:
            table["name"] = _names(table["method"], table["training_set"], is_mixed)
    tested = metrics["name"].iloc[0]
    own = {
        name: table[table["name"] == tested] for name, table in tables.items() if "name" in table
    }
    by_aspect = own["aspects"].sort_values("share", ascending=False, kind="stable")
    shown = by_aspect["aspect"].head(MAX_ASPECTS).tolist()
    page.write(
        folder,
        result=result,
        tested=metrics.iloc[0].to_dict(),
        methods=_methods(metrics, own.get("significance"), is_mixed),
        measures={measure: _error_chart(metrics, measure) for measure in ("jsd", "distance")},
        aspects=by_aspect.to_dict("records"),
        f1_chart=_f1_chart(tables["aspects"], metrics["name"].tolist(), shown),
        by_label_count=_rows(own.get("by_label_count")),
        **{name: _rows(tables.get(name)) for name in ("annotators", "agreement", "comparisons")},
        max_rows=_MAX_ROWS,
        worst=_worst_posts(own["predictions"], [*map(_.name, result.aspects)], _),
        cuts=_cuts(own.get("t_curve"), shown, _),
    )


def _names(methods: pd.Series, training_sets: pd.Series, is_mixed: bool) -> pd.Series:
    return methods + " (" + training_sets.fillna("-") + ")" if is_mixed else methods


def _rows(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    return [] if table is None else table.head(_MAX_ROWS).to_dict("records")


def _methods(
    metrics: pd.DataFrame, tests: pd.DataFrame | None, is_mixed: bool
) -> list[dict[str, Any]]:
    """Best first, each with the p-values of the first row's being better."""
    p_values = {}
    if tests is not None and len(tests):
        rivals = _names(tests["rival"], tests["rival_training_set"], is_mixed)
        p_values = dict(
            zip(zip(rivals, tests["measure"], strict=True), tests["p_value"], strict=True)
        )
    return [
        {**row, **{f"{m}_p": p_values.get((row["name"], m)) for m in ("jsd", "distance")}}
        for row in metrics.sort_values("jsd", kind="stable").to_dict("records")
    ]


def _error_chart(metrics: pd.DataFrame, measure: str) -> charts.Figure:
    ranked = metrics.sort_values("jsd", kind="stable")
    return charts.bars(
        ranked["name"].tolist(),
        {measure: ranked[measure]},
        ".3~f",
        errors=1.96 * ranked[f"{measure}_sd"].astype(float) / np.sqrt(ranked["posts"]),
        muted=ranked["baseline"].tolist(),
    )


def _f1_chart(aspects: pd.DataFrame, methods: list[str], shown: list[str]) -> charts.Figure:
    f1 = aspects.pivot(index="aspect", columns="name", values="f1").astype(float)
    f1 = f1.reindex(index=shown, columns=methods)
    notes = [[f"F1 {value:.2f}" for value in row] for row in f1.fillna(0).to_numpy()]
    return charts.heatmap(shown, methods, f1, notes, {**charts.SEQUENTIAL, "zmax": 1}, {})


def _worst_posts(
    predictions: pd.DataFrame, aspects: Sequence[str], _: Wording
) -> list[dict[str, Any]]:
    posts = predictions.nlargest(_WORST_POSTS, "jsd").to_dict("records")
    for post in posts:
        target, predicted = np.asarray(post["target"]), np.asarray(post["predicted"])
        largest = np.argsort(-np.maximum(target, predicted), kind="stable")[:_ASPECTS_A_POST]
        series = {_("labels"): target[largest], _("predicted"): predicted[largest]}
        post["chart"] = charts.bars([aspects[at] for at in largest], series, ".2~f")
    return posts


def _cuts(curves: pd.DataFrame | None, shown: Sequence[str], _: Wording) -> list[dict[str, Any]]:
    groups = {} if curves is None else dict(list(curves.sort_values("rank").groupby("aspect")))
    return [
        {"name": name, **charts.described_cut(groups[name], _)} for name in shown if name in groups
    ]
