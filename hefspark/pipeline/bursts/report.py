"""The report of `bursts`."""

from typing import Any

import numpy as np
import pandas as pd

from hefspark.corpus.periods import Calendar
from hefspark.pipeline.bursts.detect import Bursts
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.pipeline.mood.report import MAX_POINTS
from hefspark.report import charts
from hefspark.report.charts import Curve, Mark
from hefspark.report.page import MAX_ASPECTS, quotes_posts, write_page
from hefspark.settings import Settings
from hefspark.store.locations import Location

_ALL_POINTS = 4 * MAX_POINTS  # of all topics together
_LISTED = {"focused": 20, "unfocused": 5}


def write_bursts_page(
    folder: Location, bursts: Bursts, details: dict[str, Any], settings: Settings
) -> None:
    calendar = Calendar(BurstSettings.of(settings).period, settings.time_zone)
    topics = sorted(details["topics"], key=lambda topic: -topic["posts"])[:MAX_ASPECTS]
    shown = min(MAX_POINTS, max(_ALL_POINTS // len(topics), 1000))
    flagged = bursts.flagged.assign(
        when=calendar.names(bursts.flagged["period"]),
        listed=bursts.flagged["new_words"].map(" ".join),
    )
    sections = [
        topic
        | _section(
            bursts.series[bursts.series["topic"] == topic["topic"]].tail(shown),
            flagged[flagged["topic"] == topic["topic"]],
            calendar,
        )
        for topic in topics
    ]
    write_page(
        folder,
        "bursts/report.html",
        details=details,
        quotes=quotes_posts(settings),
        calendar=calendar,
        own=BurstSettings.of(settings),
        shown=shown,
        sections=sections,
    )


def _section(rows: pd.DataFrame, flagged: pd.DataFrame, calendar: Calendar) -> dict[str, Any]:
    times, joined = calendar.names(rows["period"]), np.diff(rows["period"]) == 1
    focused = flagged[(flagged["kind"] == "focused") & flagged["period"].isin(rows["period"])]
    marks = [Mark(*row) for row in focused[["when", "index", "listed"]].to_numpy()]
    indices = {
        "unfocused": Curve(rows["unfocused"], charts.GREY, 1),
        "focused": Curve(rows.focused),
    }
    parts = {
        "information": Curve(rows["information"], charts.colour(2), 1),
        "burst": Curve(rows["burst"], charts.colour(4)),
    }
    kinds = {kind: flagged[flagged["kind"] == kind] for kind in _LISTED}
    return {
        "indices": charts.timeline(times, indices, "index", joined=joined, marks=marks),
        "parts": charts.timeline(times, parts, "0 to 1", joined=joined, height=180),
        "volume": charts.columns(times, rows["posts"], "posts"),
        "kinds": [
            (kind, len(own), own.nlargest(_LISTED[kind], "index").sort_index().to_dict("records"))
            for kind, own in kinds.items()
            if len(own)
        ],
    }
