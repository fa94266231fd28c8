"""The report of `nowcast`."""

from typing import Any

import numpy as np
import pandas as pd

from hefspark.corpus.periods import time_format
from hefspark.pipeline.nowcast.estimate import Nowcast
from hefspark.pipeline.nowcast.result import NowcastResult
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.pipeline.nowcast.usable_periods import Periods
from hefspark.pipeline.nowcast.verdicts import TargetResult, verdict
from hefspark.report import charts
from hefspark.report.charts import Curve
from hefspark.report.page import Page, quotes_posts
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location

_BARS, _LISTED_ESTIMATES, _MAX_POINTS = 20, 100, 2000
_LONGEST_STEP = 1.5  # in usual periods; a line breaks at a longer one


def write_nowcast_page(
    folder: Location,
    found: Nowcast,
    metrics: pd.DataFrame,
    periods: Periods,
    result: NowcastResult,
    settings: Settings,
) -> None:
    style, quotes = time_format(periods.is_hourly), quotes_posts(settings)
    page, own = Page("nowcast/report.html", settings), NowcastSettings.of(settings)
    _ = page.wording

    def section(judged: TargetResult) -> dict[str, Any]:
        name = judged.target
        tested, later, words, users, posts, errors = (
            table[table["target"] == name]
            for table in (
                *(found.predictions, found.estimates, found.words),
                *(found.users, found.posts, metrics),
            )
        )
        if not quotes:
            users = users.assign(
                user_id=[_("user {number}", number=n + 1) for n in range(len(users))]
            )
        later, posts = (t.assign(when=t["period"].dt.strftime(style)) for t in (later, posts))
        return {
            "name": name,
            "verdict": verdict(judged.best_baseline, judged.gain, judged.chance, _),
            "chart": _chart(periods, name, tested, later, own.last_value, _),
            "errors": errors.assign(method=errors["method"].map(_.name)).to_dict("records"),
            "later": later.head(_LISTED_ESTIMATES).to_dict("records"),
            "word_count": len(words),
            "user_count": len(users),
            "words": _bars(words, "term"),
            "users": _bars(users, "user_id"),
            "raising": posts[posts["weight"] > 0].to_dict("records"),
            "lowering": posts[posts["weight"] < 0][::-1].to_dict("records"),
        }

    page.write(
        folder,
        **dict(result),
        names_authors=quotes and len(found.users) > 0,
        own=own,
        targets=list(map(section, result.results)),
    )


def _chart(
    periods: Periods,
    name: str,
    tested: pd.DataFrame,
    later: pd.DataFrame,
    with_last_value: bool,
    _: Wording,
) -> charts.Figure:
    """The tested periods, as many before them, and those after the target ends."""
    known = len(periods.values)
    shown = slice(max(0, known - min(2 * len(tested), _MAX_POINTS)), known + _MAX_POINTS)
    dates = periods.dates[shown]
    actual = pd.Series(periods.values[name].to_numpy(), periods.dates[:known]).reindex(dates)
    tested, later = (table.set_index("period").reindex(dates) for table in (tested, later))
    curves = {
        _("Actual"): Curve(actual, "#1f2933", 2),
        _("Without text"): Curve(tested["without_text"], charts.GREY, 1),
        _("Estimate"): Curve(tested["predicted"], width=2),
    }
    if with_last_value:
        curves[_("Text alone")] = Curve(tested["text_only"], charts.colour(2), 1.2, "dot")
    if later["predicted"].notna().any():
        curves[_("After the target")] = Curve(later["predicted"], charts.ORANGE, 2)
    times = list(dates.strftime(time_format(periods.is_hourly)))
    joined = np.diff(periods.times[shown]) <= _LONGEST_STEP
    return charts.timeline(times, curves, name, joined=joined, height=320)


def _bars(weights: pd.DataFrame, key: str) -> charts.Figure | None:
    top = weights.head(_BARS).sort_values("weight", ascending=False)
    muted = list(top["weight"] < 0)
    return charts.bars(list(top[key]), {"": top["weight"]}, ".2~g", muted=muted) if muted else None
