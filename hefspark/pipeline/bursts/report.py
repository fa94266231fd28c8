"""The report of `bursts`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hefspark.corpus.periods import Calendar
from hefspark.pipeline.bursts.detect import Bursts
from hefspark.pipeline.bursts.result import BurstsResult, TopicFlags
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.report import charts
from hefspark.report.charts import Curve, Figure, Mark
from hefspark.report.page import MAX_ASPECTS, Page
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location

_POINTS_A_TOPIC, _ALL_POINTS, _LEAST_POINTS = 5000, 60_000, 1000
_LISTED = {"focused": 20, "unfocused": 5}


class _Section(NamedTuple):
    topic: TopicFlags
    indices: Figure
    parts: Figure
    volume: Figure
    kinds: list[tuple[str, int, pd.DataFrame]]  # each with its number of flags, and the highest


def write_bursts_page(
    folder: Location, bursts: Bursts, result: BurstsResult, settings: Settings
) -> None:
    """Write the page, with a section for each of the largest topics that has any post."""
    page, calendar = Page("bursts/report.html", settings), Calendar(result.period, result.time_zone)
    topics = sorted(result.topics, key=lambda topic: -topic.posts)[:MAX_ASPECTS]
    shown = min(_POINTS_A_TOPIC, max(_ALL_POINTS // len(topics), _LEAST_POINTS))
    flagged = bursts.flagged.assign(
        when=calendar.names(bursts.flagged["period"]),
        listed=bursts.flagged["new_words"].map(" ".join),
    )
    sections = [
        _section(
            topic,
            bursts.series[bursts.series["topic"] == topic.topic].tail(shown),
            flagged[flagged["topic"] == topic.topic],
            calendar,
            page.wording,
        )
        for topic in topics
        if topic.posts
    ]
    page.write(
        folder, result=result, own=BurstSettings.of(settings), shown=shown, sections=sections
    )


def _section(
    topic: TopicFlags, rows: pd.DataFrame, flagged: pd.DataFrame, calendar: Calendar, _: Wording
) -> _Section:
    times, joined = calendar.names(rows["period"]), np.diff(rows["period"]) == 1
    focused = flagged[(flagged["kind"] == "focused") & flagged["period"].isin(rows["period"])]
    marks = [Mark(*row) for row in focused[["when", "index", "listed"]].to_numpy()]
    indices = {
        _("New, with little attention"): Curve(rows["unfocused"], charts.GREY, 1),
        _("New, with attention"): Curve(rows["focused"]),
    }
    parts = {
        _("new words"): Curve(rows["information"], charts.colour(2), 1),
        _("attention"): Curve(rows["burst"], charts.colour(4)),
    }
    kinds = {kind: flagged[flagged["kind"] == kind] for kind in _LISTED}
    return _Section(
        topic,
        charts.timeline(times, indices, _("0 to 1"), joined=joined, marks=marks),
        charts.timeline(times, parts, _("0 to 1"), joined=joined, height=180),
        charts.columns(times, rows["posts"], _("posts")),
        [
            (kind, len(own), own.nlargest(_LISTED[kind], "index").sort_index())
            for kind, own in kinds.items()
            if len(own)
        ],
    )
