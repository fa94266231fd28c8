"""The report of `events`: an index to search, and a card for each event in it."""

from collections import Counter

from hefspark.pipeline.events.event import Event
from hefspark.pipeline.events.history import Days
from hefspark.pipeline.events.result import EventsResult
from hefspark.pipeline.events.settings import EventSettings
from hefspark.report import charts
from hefspark.report.page import Page
from hefspark.settings import Settings
from hefspark.store.locations import Location

_OPEN_CARDS = 60
_CARDS = 1000


def write_events_page(
    folder: Location, events: list[Event], days: Days, result: EventsResult, settings: Settings
) -> None:
    """Write the page of `events`, which come strongest first."""
    page = Page("events/report.html", settings)
    _ = page.wording
    strength: Counter[str] = Counter()
    for event in events:
        strength[str(event.period)] += round(event.strength)
    page.write(
        folder,
        result=result,
        own=EventSettings.of(settings),
        time_zone=settings.time_zone,
        events=events[:_CARDS],
        open_cards=_OPEN_CARDS,
        strength=charts.columns(days.names, [strength[day] for day in days.names], _("strength")),
        volume=charts.columns(days.names, days.posts.tolist(), _("posts")),
    )
