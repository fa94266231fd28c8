"""The charts of aspect shares, from the totals of the scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hefspark.corpus.local_time import WEEKDAYS
from hefspark.pipeline.run.totals import Totals
from hefspark.report import charts

_PERIODS = {"day": ("D", 120), "week": ("W", 1100), "month": ("M", 11_000), "year": ("Y", np.inf)}
"""Each period's pandas name, and the longest span in days that it is used for."""

_VISIBLE_LINES = 5
_PRIOR_POSTS = 4  # pales the cells where an aspect has few posts
_RATIO_COLOURS = {
    "colorscale": [[0, charts.BLUE], [0.5, "#f7f7f5"], [1, charts.ORANGE]],
    "zmin": -1,
    "zmax": 1,
}
_RATIO_KEY = {"tickvals": [-1, 0, 1], "ticktext": ["½×", "usual", "2×"]}
_LISTED_PAIRS = 8


def over_time(totals: Totals, names: Sequence[str], shown: Sequence[int]) -> dict[str, Any]:
    """`shown` holds the numbers of the aspects to draw, in order."""
    days = totals.by_day.index.to_numpy(np.int64).astype("datetime64[D]")
    span = int((days.max() - days.min()).astype(int))
    period, code = next((name, code) for name, (code, most) in _PERIODS.items() if span <= most)
    sums = totals.by_day.groupby(pd.DatetimeIndex(days).to_period(code)).sum()
    sums = sums.reindex(pd.period_range(sums.index.min(), sums.index.max()))  # gaps stay gaps
    starts, posts = sums.index.start_time.strftime("%Y-%m-%d").tolist(), sums.iloc[:, -1]
    series = {names[aspect]: (starts, sums[aspect] / posts) for aspect in shown}
    return {
        "period": period,
        "first": str(days.min()),
        "last": str(days.max()),
        "shares": charts.lines(series, "", "share", "~%", visible=_VISIBLE_LINES),
        "posts": charts.columns(starts, posts, "posts"),
        "hours": _rhythm(totals, names, shown, [f"{hour}:00" for hour in range(24)], axis=0),
        "weekdays": _rhythm(totals, names, shown, WEEKDAYS, axis=1),
    }


def _rhythm(
    totals: Totals, names: Sequence[str], shown: Sequence[int], slots: Sequence[str], axis: int
) -> charts.Figure:
    week = totals.by_week_hour.reindex(range(7 * 24), fill_value=0).to_numpy().reshape(7, 24, -1)
    sums = week.sum(axis=axis).T
    posts = np.where(sums[-1] > 0, sums[-1], np.nan)
    expected = posts * sums[shown].sum(axis=1, keepdims=True) / sums[-1].sum()
    ratios = (sums[shown] + _PRIOR_POSTS) / (expected + _PRIOR_POSTS)
    notes = [
        [f"{share:.1%} of {count:,.0f} posts" for share, count in zip(row, sums[-1], strict=True)]
        for row in np.nan_to_num(sums[shown] / posts)
    ]
    rows, every = [names[aspect] for aspect in shown], 1 + 5 * (len(slots) > 7)
    return charts.heatmap(
        rows, slots, np.log2(ratios), notes, _RATIO_COLOURS, _RATIO_KEY, every=every
    )


def co_occurrence(totals: Totals, names: Sequence[str], shown: Sequence[int]) -> dict[str, Any]:
    """The share of each aspect's posts that have another, and the pairs most above chance."""
    both, names = totals.together[np.ix_(shown, shown)], [names[aspect] for aspect in shown]
    posts = np.maximum(both.diagonal(), 1)
    given = np.where(np.eye(len(shown)), np.nan, both / posts[:, None])
    notes = [[f"{share:.1%}" for share in row] for row in np.nan_to_num(given)]
    by_chance = np.outer(posts, posts) / max(totals.overall[-1], 1)
    met = zip(*np.nonzero(np.triu(both, 1)), strict=True)
    pairs = sorted(met, key=lambda pair: by_chance[pair] - both[pair])
    return {
        "chart": charts.heatmap(
            names, names, given, notes, charts.SEQUENTIAL, {"tickformat": "~%"}
        ),
        "pairs": [
            {
                "pair": f"{names[first]} + {names[second]}",
                "posts": both[first, second],
                "lift": both[first, second] / by_chance[first, second],
            }
            for first, second in pairs[:_LISTED_PAIRS]
        ],
    }
