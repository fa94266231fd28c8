"""The report of `mood`."""

from typing import Any

import numpy as np
import pandas as pd

from hefspark.corpus.periods import WEEKDAYS, Calendar
from hefspark.pipeline.mood.measure import Moods
from hefspark.pipeline.mood.result import MoodResult
from hefspark.pipeline.mood.settings import MoodSettings
from hefspark.report import charts
from hefspark.report.charts import Curve, Mark
from hefspark.report.page import Page
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location

_MAX_POINTS = 5000  # the latest periods that charts show, so that a page stays small
_LISTED_WORDS = 25


def write_mood_page(folder: Location, moods: Moods, result: MoodResult, settings: Settings) -> None:
    page, calendar = Page("mood/report.html", settings), Calendar(result.period, result.time_zone)
    _ = page.wording
    by_mood = {
        name: rows.tail(_MAX_POINTS) for name, rows in moods.series.groupby("mood", sort=False)
    }
    periods, posts = by_mood[result.moods[0]][["period", "posts"]].to_numpy().T
    times, joined = calendar.names(periods), np.diff(periods) == 1
    peaks = moods.peaks.assign(
        when=calendar.names(moods.peaks["period"]), behind=moods.peaks["words"].map(", ".join)
    )
    sources = {
        "author": _("one author"),
        "word": _("one word"),
        "hashtag": _("one hashtag"),
        "template": _("one wording"),
        "automatic": _("automatic posts"),
    }
    aside = moods.set_aside.assign(
        when=calendar.names(moods.set_aside["period"]),
        mood=moods.set_aside["mood"].map(_.name),
        source=moods.set_aside["source"].map(sources),
    )

    def of_all(column: str) -> charts.Figure:
        curves = {
            _.name(name): Curve(rows[column], charts.colour(number))
            for number, (name, rows) in enumerate(by_mood.items())
        }
        return charts.timeline(times, curves, _("Score"), joined=joined, height=280)

    def section(name: str) -> dict[str, Any]:
        rows, own = by_mood[name], peaks[peaks["mood"] == name]
        curves = {
            _("Score"): Curve(rows["score"], charts.GREY, 1),
            _("Smoothed"): Curve(rows["smoothed"], width=2),
        }
        marks = [Mark(p.when, p.score, f"{p.when}: {p.name}") for p in own.itertuples()]
        chart = charts.timeline(times, curves, _("Score"), joined=joined, marks=marks)
        return {
            "name": name,
            "chart": chart if result.shares[name] else None,
            "peaks": own.to_dict("records"),
            "words": moods.words.loc[moods.words["mood"] == name, "word"].tolist()[:_LISTED_WORDS],
        }

    page.write(
        folder,
        **dict(result),
        headline=[
            (f"{share:.1%}", _("show {mood}", mood=_.name(name)[:60]))
            for name, share in result.shares.items()
        ],
        window=MoodSettings.of(settings).smoothing,
        shown=len(periods),
        smoothed=of_all("smoothed"),
        volume=charts.columns(times, posts, _("posts")),
        sections=list(map(section, by_mood)),
        aside=aside.to_dict("records"),
        varies=moods.series["shift"].fillna(0).any(),
        shift=of_all("shift"),
        shifts=[_largest_shifts(_.name(name), rows, times) for name, rows in by_mood.items()],
        **_projections(moods, list(map(_.name, by_mood)), periods, peaks, calendar, _),
    )


def _largest_shifts(name: str, rows: pd.DataFrame, times: list[str]) -> dict[str, Any]:
    shifts = rows["shift"].fillna(0).to_numpy()
    rise, fall = shifts.argmax(), shifts.argmin()
    dated = {"rise_at": times[rise], "fall_at": times[fall]}
    return {"mood": name, "rise": shifts[rise], "fall": shifts[fall], **dated}


def _projections(
    moods: Moods,
    names: list[str],
    periods: np.ndarray,
    peaks: pd.DataFrame,
    calendar: Calendar,
    _: Wording,
) -> dict[str, Any]:
    all_points, loadings, explained = moods.projection
    points, times = all_points[-len(periods) :], calendar.names(periods)
    marks = [Mark(x, y, time) for (x, y), time in zip(points, times, strict=True)]
    highest = set(peaks.groupby("mood").head(1)["when"])
    titles = [
        _("axis {number} ({share:.0%} of the variation)", number=n, share=share)
        for n, share in enumerate(explained, 1)
    ]
    means = pd.DataFrame(points).groupby(calendar.starts(periods).weekday).mean()
    weekdays = [Mark(x, y, _.name(WEEKDAYS[day])) for day, x, y in means.itertuples()]
    named = [mark for mark in marks if mark.note in highest]
    axes = [Mark(x, y, name) for name, (x, y) in zip(names, loadings, strict=True)]
    return {
        "projection": charts.biplot(marks, named, axes, *titles),
        "weekdays": None if calendar.unit == "week" else charts.biplot([], weekdays, axes, *titles),
        "loadings": [
            {"mood": name, "first": first, "second": second}
            for name, (first, second) in zip(names, loadings, strict=True)
        ],
    }
