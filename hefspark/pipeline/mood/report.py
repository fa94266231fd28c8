"""The report of `mood`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hefspark.corpus.local_time import WEEKDAYS
from hefspark.corpus.periods import Calendar
from hefspark.pipeline.mood.measure import Moods
from hefspark.pipeline.mood.result import MoodResult
from hefspark.pipeline.mood.settings import MoodSettings
from hefspark.report import charts
from hefspark.report.charts import Curve, Mark
from hefspark.report.page import quotes_posts, write_page
from hefspark.settings import Settings
from hefspark.store.locations import Location

MAX_POINTS = 5000
"""The latest periods that charts show, so that a page stays small."""

_LISTED_WORDS = 25


def write_mood_page(
    folder: Location,
    moods: Moods,
    result: MoodResult,
    aspects: Sequence[str],
    settings: Settings,
) -> None:
    calendar = Calendar(MoodSettings.of(settings).period, settings.time_zone)
    by_mood = {name: rows.tail(MAX_POINTS) for name, rows in moods.series.groupby("mood")}
    names = list(result.shares)
    periods, posts = by_mood[names[0]][["period", "posts"]].to_numpy().T
    times, joined = calendar.names(periods), np.diff(periods) == 1
    peaks = moods.peaks.assign(
        when=calendar.names(moods.peaks["period"]), behind=moods.peaks["words"].map(", ".join)
    )

    def of_all(column: str) -> charts.Figure:
        curves = {m: Curve(by_mood[m][column], charts.colour(n)) for n, m in enumerate(names)}
        return charts.timeline(times, curves, "score", joined=joined, height=280)

    def section(name: str) -> dict[str, Any]:
        rows, own = by_mood[name], peaks[peaks["mood"] == name]
        curves = {
            "score": Curve(rows["score"], charts.GREY, 1),
            "smoothed": Curve(rows["smoothed"], width=2),
        }
        marks = [Mark(p.when, p.score, f"{p.when}: {p.name}") for p in own.itertuples()]
        return {
            "name": name,
            "chart": charts.timeline(times, curves, "score", joined=joined, marks=marks),
            "peaks": own.to_dict("records"),
            "words": moods.words.loc[moods.words["mood"] == name, "word"].tolist()[:_LISTED_WORDS],
        }

    write_page(
        folder,
        "mood/report.html",
        **dict(result),
        quotes=quotes_posts(settings),
        calendar=calendar,
        window=MoodSettings.of(settings).smoothing,
        aspects=aspects,
        shown=len(periods),
        smoothed=of_all("smoothed"),
        volume=charts.columns(times, posts, "posts"),
        shift=of_all("shift"),
        shifts=[_largest_shifts(name, by_mood[name], times) for name in names],
        moods=[section(name) for name in names],
        **_projections(moods, names, periods, peaks, calendar),
    )


def _largest_shifts(name: str, rows: pd.DataFrame, times: list[str]) -> dict[str, Any]:
    shifts = rows["shift"].fillna(0).to_numpy()
    rise, fall = shifts.argmax(), shifts.argmin()
    dated = {"rise_at": times[rise], "fall_at": times[fall]}
    return {"mood": name, "rise": shifts[rise], "fall": shifts[fall], **dated}


def _projections(
    moods: Moods, names: list[str], periods: np.ndarray, peaks: pd.DataFrame, calendar: Calendar
) -> dict[str, Any]:
    all_points, loadings, explained = moods.projection
    points, times = all_points[-len(periods) :], calendar.names(periods)
    marks = [Mark(x, y, time) for (x, y), time in zip(points, times, strict=True)]
    highest = set(peaks.groupby("mood").head(2)["when"])
    titles = [f"component {n} ({share:.0%})" for n, share in enumerate(explained, 1)]
    means = pd.DataFrame(points).groupby(calendar.starts(periods).weekday).mean()
    weekdays = [Mark(x, y, WEEKDAYS[day]) for day, x, y in means.itertuples()]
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
