from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest

from hefspark.pipeline.events.event import Totals, describe_event
from hefspark.pipeline.events.history import Days
from hefspark.pipeline.events.merge import Snapshot
from hefspark.pipeline.events.report import write_events_page
from hefspark.pipeline.events.result import EventsResult
from hefspark.settings import build_settings
from hefspark.store.locations import locate

MARKUP = "<b>x</b><img src=y onerror=z()>"


@pytest.mark.parametrize(("language", "fear"), [("en", "fear 40%"), ("ja", "恐れ・不安 40%")])
def test_a_search_on_the_first_screen_leads_to_the_card_of_a_weak_event(
    visit, tmp_path, language, fear
):
    usual, own = Totals(1000, moods=Counter(fear=20)), Totals(50, moods=Counter(fear=20))
    events = []
    for rank in range(1, 81):
        name, day = f"Name{rank} {MARKUP}", date(1970, 1, 1) + timedelta(rank)
        said = {"opinions": [("1", name, MARKUP, -1, "is")], "examples": [("1", MARKUP)]}
        snapshot = Snapshot(name, day, 1, [MARKUP], [1], [], [name], **said)
        later = [snapshot._replace(period=day + timedelta(30), strength=0.1)] * (rank == 80)
        events.append(describe_event(rank, 100 - rank, [snapshot, *later], own, usual))
    counts = {"posts": 1000, "no_time": 0, "other_language": 0, "left_out": 0}
    result = EventsResult(
        counts={**counts, **dict.fromkeys(("snapshots", "events", "event_snapshots"), 80)},
        days=("1970-01-01", "1970-04-10"),
        detector={"kind": "shipped", "snapshots": 1},
        usual_moods=usual.mood_shares,
    )
    settings = build_settings("", [f"report.language={language}"])
    days = Days(np.arange(100), np.full(100, 10), np.full(100, 10))
    write_events_page(locate(tmp_path), events, days, result, settings)

    page = visit(tmp_path)
    assert page.locator("input").bounding_box()["y"] < 740
    assert page.locator(".card:visible").count() == 60
    for wanted, rank in (("1970-03-12", 70), ("name75", 75), ("1970-04-02", 80)):
        page.fill("input", wanted)
        page.click("tbody tr:visible a")
        card = page.inner_text(".card:target")
        assert f"Name{rank} {MARKUP}" in card and fear in card
    assert page.locator("main img").count() == 0
