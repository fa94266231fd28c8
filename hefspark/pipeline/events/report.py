"""The report of `events`: a timeline of event cards."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Any

from hefspark.pipeline.events.settings import EventSettings
from hefspark.report import charts
from hefspark.report.page import quotes_posts, write_page
from hefspark.settings import Settings
from hefspark.store.locations import Location

_CARDS = 60
_ROWS = 2000


def write_events_report(
    folder: Location,
    events: list[dict[str, Any]],
    posts_a_day: Mapping[date, int],
    details: Mapping[str, Any],
    settings: Settings,
) -> None:
    """`events` are rows of the table, strongest first."""
    rows = [
        {**event, "day": str(event["period"]), "who": ", ".join(event["main_entities"])}
        | {"words": ", ".join(event["terms"][:6])}
        for event in events[:_ROWS]
    ]
    strength: Counter[date] = Counter()
    for event in events:
        strength[event["period"]] += event["strength"]
    days = sorted(posts_a_day)
    write_page(
        folder,
        "events/report.html",
        quotes=quotes_posts(settings),
        cards=sorted(rows[:_CARDS], key=lambda row: (row["day"], row["event"])),
        rows=rows,
        strength=charts.columns(map(str, days), [strength[day] for day in days], "strength"),
        volume=charts.columns(map(str, days), [posts_a_day[day] for day in days], "posts"),
        time_zone=settings.time_zone,
        min_posts=EventSettings.of(settings).min_posts,
        **details,
    )
