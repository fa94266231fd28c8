"""Plotly figures as JSON values. Plotly reads tags in its labels, so every name passes `label`."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hefspark.report.page import shortened
from hefspark.report.wording import Wording

if TYPE_CHECKING:
    import pandas as pd

Figure = dict[str, Any]

BLUE, ORANGE, GREY = "#2563a8", "#d9730d", "#9aa5b1"
_PALETTE = (BLUE, ORANGE, "#2e9368", "#c2418f", "#7857c8", "#8a6d1f", "#22a5c4", "#52606d")
_DASHES = ("solid", "dot", "dash", "dashdot")
SEQUENTIAL = {"colorscale": [[0, "#f3f7fb"], [1, BLUE]], "zmin": 0}
_ROW_HEIGHT = 24
_NAME_LENGTH = 22
_CURVE_POINTS = 150
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_MS = 86_400_000
_TIME_MARGIN = {"l": 64, "r": 16, "t": 8, "b": 8}  # the same, so that stacked charts line up


def label(text: object, length: int = 60) -> str:
    return html.escape(shortened(str(text), length), quote=False)


def numbers(values: ArrayLike) -> list[Any]:
    """Five significant digits; NaN, which JSON lacks, becomes a gap."""
    array = np.asarray(values, float)
    if array.ndim > 1:
        return [numbers(row) for row in array]
    return [float(f"{value:.5g}") if np.isfinite(value) else None for value in array]


def bars(
    names: Sequence[str],
    series: Mapping[str, ArrayLike],
    style: str,
    *,
    errors: ArrayLike | None = None,
    muted: Sequence[bool] | None = None,
) -> Figure:
    """Horizontal bars, a group for each name. `style` is a d3 format such as `.1%`.

    `errors` is how far each interval reaches, or two rows of that: below and above.
    """
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(title),
            "y": list(range(len(names))),
            "x": numbers(values),
            "customdata": [label(name) for name in names],
            "hovertemplate": f"%{{customdata}}: %{{x:{style}}}<extra></extra>",
        }
        for title, values in series.items()
    ]
    if errors is not None:
        below, above = numbers(np.broadcast_to(np.asarray(errors, float), (2, len(names))))
        reach = {"symmetric": False, "arrayminus": below, "array": above}
        traces[0]["error_x"] = {**reach, "thickness": 1.2, "color": "#1f2933"}
    if muted is not None:
        traces[0]["marker"] = {"color": [GREY if is_muted else BLUE for is_muted in muted]}
    height = 50 + round(_ROW_HEIGHT * len(names) * len(series) ** 0.5) + 30 * (len(series) > 1)
    axis = {"tickformat": style.replace(".1%", "~%"), "rangemode": "tozero"}
    return _figure(traces, height, xaxis=axis, yaxis=_named_axis(names, autorange="reversed"))


def lines(
    series: Mapping[str, tuple[Iterable[Any], ArrayLike]],
    x_title: str,
    y_title: str,
    style: str = "",
    *,
    visible: int | None = None,
) -> Figure:
    """A line for each (x, y). Those after the first `visible` wait in the legend."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(name, _NAME_LENGTH),
            "x": list(x),
            "y": numbers(y),
            "marker": {"size": 4},
            "line": {"width": 1.6, "dash": _DASHES[number // len(_PALETTE) % len(_DASHES)]},
            "visible": True if visible is None or number < visible else "legendonly",
        }
        for number, (name, (x, y)) in enumerate(series.items())
    ]
    y_axis = {"title": {"text": label(y_title)}, "tickformat": style}
    height = 280 + 10 * min(len(traces), 20)
    return _figure(traces, height, xaxis={"title": {"text": label(x_title)}}, yaxis=y_axis)


class Curve(NamedTuple):
    values: ArrayLike
    colour: str = BLUE
    width: float = 1.6
    dash: str = "solid"


class Mark(NamedTuple):
    """A point to single out. `note` shows under the pointer."""

    x: Any
    y: float
    note: str


def timeline(
    times: Sequence[str],
    curves: Mapping[str, Curve],
    y_title: str,
    *,
    joined: ArrayLike,
    marks: Sequence[Mark] = (),
    height: int = 230,
) -> Figure:
    """`joined` says of each time but the last whether the next follows it without a gap."""
    gaps = np.flatnonzero(~np.asarray(joined, bool)) + 1
    x = np.insert(np.array(times, object), gaps, np.array(None)).tolist()
    # A value between two gaps has no line to show it.
    dots = {"mode": "lines+markers", "marker": {"size": 2.5}} if len(gaps) else {"mode": "lines"}
    traces = [
        {
            "type": "scatter",
            "name": label(name, _NAME_LENGTH),
            "x": x,
            "y": numbers(np.insert(np.asarray(curve.values, float), gaps, np.nan)),
            "line": {"color": curve.colour, "width": curve.width, "dash": curve.dash},
            **dots,
        }
        for name, curve in curves.items()
    ]
    if marks:
        traces.append({**_marked(marks, ORANGE, 7), "showlegend": False})
    y_axis = {"title": {"text": label(y_title)}}
    legend = len(curves) > 1
    return _figure(
        traces, height, xaxis=date_axis(times), yaxis=y_axis, showlegend=legend, margin=_TIME_MARGIN
    )


def biplot(
    points: Sequence[Mark],
    named: Sequence[Mark],
    directions: Sequence[Mark],
    x_title: str,
    y_title: str,
) -> Figure:
    """Grey `points`, `named` ones with their notes, and a line along each unit direction."""
    written = {"mode": "markers+text", "textposition": "top center", "cliponaxis": False}
    traces = [_marked(points, GREY, 5), {**_marked(named, BLUE, 8), **written}]
    reach = 0.7 * max(np.hypot(mark.x, mark.y) for mark in (*points, *named))
    for x, y, note in directions:
        spoke = _marked([Mark(0, 0, ""), Mark(reach * x, reach * y, note)], ORANGE, 0)
        style = {"line": {"color": ORANGE, "width": 1}, "textfont": {"color": ORANGE}}
        traces.append({**spoke, **written, "mode": "lines+text", **style})
    x_axis, y_axis = ({"title": {"text": label(title)}} for title in (x_title, y_title))
    margin = {"l": 8, "r": 30, "t": 20, "b": 8}
    return _figure(traces, 360, xaxis=x_axis, yaxis=y_axis, showlegend=False, margin=margin)


def colour(number: int) -> str:
    return _PALETTE[number % len(_PALETTE)]


def _marked(marks: Sequence[Mark], colour: str, size: int) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [mark.x if isinstance(mark.x, str) else numbers([mark.x])[0] for mark in marks],
        "y": numbers([mark.y for mark in marks]),
        "text": [label(mark.note) for mark in marks],
        "hoverinfo": "text",
        "marker": {"color": colour, "size": size},
    }


def columns(x: Iterable[Any], y: ArrayLike, y_title: str) -> Figure:
    """Counts over time, to stand under a `timeline` of the same times."""
    times = list(x)
    trace = {"type": "bar", "x": times, "y": numbers(y), "marker": {"color": GREY}}
    x_axis = date_axis(times) if times and _DATE.match(str(times[0])) else {}
    y_axis = {"title": {"text": label(y_title)}, "hoverformat": ",d"}
    return _figure([trace], 130, xaxis=x_axis, yaxis=y_axis, margin=_TIME_MARGIN)


def heatmap(
    rows: Sequence[str],
    across: Sequence[str],
    values: ArrayLike,
    notes: Iterable[Iterable[str]],
    colours: Mapping[str, Any],
    key: Mapping[str, Any],
    *,
    every: int = 1,
) -> Figure:
    """`notes` show under the pointer. `key` holds the ticks of the colour bar."""
    names, others = ([label(name, _NAME_LENGTH) for name in side] for side in (rows, across))
    trace = {
        "type": "heatmap",
        "z": numbers(values),
        "text": [
            [f"{name}, {other}: {label(note)}" for other, note in zip(others, row, strict=True)]
            for name, row in zip(names, notes, strict=True)
        ],
        "hoverinfo": "text",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
        "colorbar": {"thickness": 8, "outlinewidth": 0, "xpad": 2, **key},
        **colours,
    }
    height = 60 + _ROW_HEIGHT * max(len(rows), 4) + 5 * min(max(map(len, across)), _NAME_LENGTH)
    x_axis, y_axis = _named_axis(across, every), _named_axis(rows, autorange="reversed")
    return _figure([trace], height, xaxis=x_axis, yaxis=y_axis)


def described_cut(ties: pd.DataFrame, _: Wording) -> dict[str, Any]:
    """For one aspect's `relevance`, `t_value` and `kept`, in order of rank."""
    kept = int(ties["kept"].sum())
    curve = _cut_curve(ties["relevance"].to_numpy(), ties["t_value"].to_numpy(), kept, _)
    return {"kept": kept, "of": len(ties), "curve": curve}


def _cut_curve(relevance: np.ndarray, t_values: np.ndarray, kept: int, _: Wording) -> Figure:
    spaced = np.linspace(1, len(relevance), _CURVE_POINTS).round().astype(int)
    ranks = np.union1d(spaced, [*range(1, min(10, len(relevance))), kept])
    line = {"type": "scatter", "mode": "lines", "x": ranks.tolist()}
    traces = [
        {**line, "name": _("relevance"), "y": numbers(relevance[ranks - 1])},
        {**line, "name": _("t-value"), "y": numbers(t_values[ranks - 1]), "yaxis": "y2"},
    ]
    cut = {"type": "line", "x0": kept, "x1": kept, "yref": "paper", "y0": 0, "y1": 1}
    note = {"x": kept, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    left = {"type": "log", "dtick": "D2", "tickformat": ".1~g"}
    right = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    return _figure(
        traces,
        250,
        xaxis={"title": {"text": _("topics by relevance")}},
        yaxis={**left, "title": {"text": _("relevance")}, "color": BLUE},
        yaxis2={**right, "title": {"text": _("t-value")}, "color": ORANGE},
        shapes=[{**cut, "line": {"dash": "dash", "width": 1}}],
        annotations=[{**note, "text": _("cut at {kept}", kept=kept)}],
        showlegend=False,
        margin={"l": 8, "r": 8, "t": 24, "b": 8},
    )


def _named_axis(names: Sequence[str], every: int = 1, **more: Any) -> dict[str, Any]:
    """Positions with names, since Plotly would read "2024" as a number and merge equal names."""
    places = list(range(0, len(names), every))
    texts = [f"{label(names[place], _NAME_LENGTH)} " for place in places]
    return {"tickvals": places, "ticktext": texts, "showgrid": False, "zeroline": False, **more}


def date_axis(times: Sequence[str]) -> dict[str, Any]:
    """An axis for these times, with the hour in its labels only if they have one."""
    stops = [
        {"dtickrange": [None, _DAY_MS - 1], "value": "%m-%d %H:%M"},
        {"dtickrange": [_DAY_MS, 27 * _DAY_MS], "value": "%Y-%m-%d"},
        {"dtickrange": [27 * _DAY_MS, "M11"], "value": "%Y-%m"},
        {"dtickrange": ["M12", None], "value": "%Y"},
    ]
    pointed = "%Y-%m-%d %H:%M" if any(":" in time for time in times[:1]) else "%Y-%m-%d"
    axis = {"type": "date", "tickformatstops": stops, "hoverformat": pointed}
    if len(times) < 2:
        return axis
    # Plotly pads bars and lines differently, so the range is given.
    first, last = np.datetime64(times[0], "s"), np.datetime64(times[-1], "s")
    padding = (last - first) // min(2 * len(times) - 2, 100)
    return {**axis, "range": [str(first - padding), str(last + padding)]}


def _rounded(axis: Mapping[str, Any]) -> str:
    return ".1%" if "%" in axis.get("tickformat", "") else ",.3~r"


def _figure(traces: Sequence[Mapping[str, Any]], height: int, **layout: Any) -> Figure:
    # A fixed range leaves a finger's drag to scroll the page.
    axis = {"automargin": True, "fixedrange": True, "gridcolor": "#e9edf2", "zerolinecolor": GREY}
    axes = {
        name: {**axis, "hoverformat": _rounded(value), **value}
        for name, value in layout.items()
        if "axis" in name
    }
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "colorway": _PALETTE,
        "dragmode": False,
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": {**defaults, **layout, **axes}}
