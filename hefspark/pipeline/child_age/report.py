"""The report of `child-age`. It quotes no profile."""

from typing import Any

from hefspark.pipeline.child_age.settings import ChildAgeSettings
from hefspark.pipeline.classify.report import described
from hefspark.report import charts
from hefspark.report.page import quotes_posts, write_page
from hefspark.settings import Settings
from hefspark.store.locations import Location

QUOTED_POSTS = 4
"""For each age and source."""


def write_child_age_report(
    folder: Location, details: dict[str, Any], examples: list[dict[str, Any]], settings: Settings
) -> None:
    ages = [
        {"age": age, **counts, "examples": [post for post in examples if str(post["age"]) == age]}
        for age, counts in details["ages"].items()
    ]
    series = {source: [row[source] for row in ages] for source in details["ages"]["0"]}
    classifiers = {
        side: described(folder / f"{side}_classifier", own, quotes=False) if "best" in own else own
        for side, own in details["classifiers"].items()
    }
    write_page(
        folder,
        "child_age/report.html",
        quotes=quotes_posts(settings),
        details=details,
        ages=ages,
        by_age=charts.bars([f"age {row['age']}" for row in ages], series, ",~r"),
        classifiers=classifiers,
        options=ChildAgeSettings.of(settings),
        least=2 * settings.classify.folds,
    )
