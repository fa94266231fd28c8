"""The report of `impact`, from its tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hefspark.pipeline.impact.groups import relevant
from hefspark.pipeline.impact.result import ImpactResult
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.report import charts
from hefspark.report.page import Page
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location

_FEATURES, _TERMS, _SLICES = 15, 12, 10
_METHODS = {"ridge": "Ridge", "gp": "GP", "trees": "Trees", "gp+trees": "GP + trees"}


def write_impact_report(
    folder: Location,
    tables: Mapping[str, pd.DataFrame],
    result: ImpactResult,
    impact: np.ndarray,
    predicted: np.ndarray,
    filters: str,
    settings: Settings,
) -> None:
    page = Page("impact/report.html", settings)
    _, top = page.wording, relevant(tables["features"]).head(_FEATURES)
    top = top.assign(title=top["title"].map(_.name), kind=top["kind"].map(_.name))
    groups, mean = tables["groups"], result.mean_impact
    counts, edges = np.histogram(impact, "rice")
    authors = _("authors")
    spread = charts.lines({authors: (_centres(edges), counts)}, _("impact"), authors)
    page.write(
        folder,
        quotes=False,
        result=result,
        filters=filters,
        folds=ImpactSettings.of(settings).folds,
        methods=_METHODS,
        metrics=_metric_rows(tables["metrics"], _),
        scores=_marked(spread, [(mean, "solid", charts.GREY)]),
        agreement=_agreement(impact, predicted, _),
        features=top.to_dict("records"),
        relevance=charts.bars(
            top["title"].tolist(),
            {"relevance": top["relevance"]},
            ".2~f",
            muted=(top["correlation"] < 0).tolist(),
        ),
        comparisons=[
            _comparison(pair, mean, _)
            for _key, pair in groups.groupby(["kind", "comparison"], sort=False)
        ],
        clusters=_cluster_rows(tables["clusters"], tables["features"], _),
    )


def _centres(edges: np.ndarray) -> list[float]:
    return charts.numbers((edges[:-1] + edges[1:]) / 2)


def _marked(figure: charts.Figure, marks: list[tuple[float, str, str]]) -> charts.Figure:
    """With a vertical line for each place, dash and colour."""
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    figure["layout"]["xaxis"]["zeroline"] = False
    figure["layout"]["shapes"] = [
        {**line, "x0": at, "x1": at, "line": {"dash": dash, "color": colour, "width": 1.5}}
        for at, dash, colour in marks
    ]
    return figure


def _metric_rows(metrics: pd.DataFrame, _: Wording) -> list[dict[str, Any]]:
    return [
        {"features": " + ".join(map(_.name, name.split("+")))}
        | {"count": rows["feature_count"].iloc[0]}
        | {f"{row.method} {m}": getattr(row, m) for row in rows.itertuples() for m in ("r", "rmse")}
        for name, rows in metrics.groupby("features", sort=False)
    ]


def _agreement(impact: np.ndarray, predicted: np.ndarray, _: Wording) -> charts.Figure:
    slices = np.array_split(np.argsort(predicted, kind="stable"), _SLICES)
    x = charts.numbers([predicted[part].mean() for part in slices])
    quantiles = {_("median"): 0.5, _("90th percentile"): 0.9, _("10th percentile"): 0.1}
    series = {
        name: (x, [np.quantile(impact[part], q) for part in slices])
        for name, q in quantiles.items()
    }
    return charts.lines(series, _("predicted impact"), _("impact"))


def _comparison(pair: pd.DataFrame, mean: float, _: Wording) -> dict[str, Any]:
    groups = pair.assign(group=pair["group"].map(_.name)).to_dict("records")
    series = {g["group"]: (_centres(g["edges"]), g["counts"] / g["users"]) for g in groups}
    colours = zip(groups, (charts.BLUE, charts.ORANGE), strict=True)
    marks = [(mean, "solid", charts.GREY), *((g["mean_impact"], "dash", c) for g, c in colours)]
    means = (_("{group} {mean_impact:.1f} ({users:,} authors)", **g) for g in groups)
    return {
        "kind": groups[0]["kind"],
        "title": groups[0]["comparison"],
        "chart": _marked(charts.lines(series, _("impact"), _("share of the group"), ".0%"), marks),
        "caption": _("Mean impact: {means}.", means=", ".join(means)),
    }


def _cluster_rows(
    clusters: pd.DataFrame, features: pd.DataFrame, _: Wording
) -> list[dict[str, Any]]:
    named = clusters.assign(feature=[f"cluster_{number}" for number in clusters["cluster"]])
    named = named.assign(tone=named["tone"].fillna("").map(_.name))
    rows = features.merge(named.astype({"feature": object}), on="feature").to_dict("records")
    return [{**row, "terms": " ".join(row["terms"][:_TERMS])} for row in rows]
