"""The report of `child-age`. It quotes no profile."""

from pyspark.sql import DataFrame

from hefspark.pipeline.child_age.age_posts import surest
from hefspark.pipeline.child_age.estimates import SOURCES
from hefspark.pipeline.child_age.result import LEAST_EXAMPLES, ChildAgeResult
from hefspark.pipeline.child_age.settings import ChildAgeSettings
from hefspark.report import charts
from hefspark.report.page import Page, quotes_posts
from hefspark.settings import Settings
from hefspark.store.locations import Location

_QUOTED_POSTS = 4  # for each age and source


def write_child_age_report(
    folder: Location, result: ChildAgeResult, posts: DataFrame, settings: Settings
) -> None:
    page = Page("child_age/report.html", settings)
    _, ages = page.wording, [{"age": age, **counts} for age, counts in result.ages.items()]
    series = {
        _.name(source): [counts[source] for counts in result.ages.values()]
        for source in SOURCES[:3]
        if result.sources[source]
    }
    names = [_("Age {age}", age=age) for age in result.ages]
    page.write(
        folder,
        result=result,
        ages=ages,
        by_age=charts.bars(names, series, ",~r") if series else None,
        examples=surest(posts, _QUOTED_POSTS, by_source=True) if quotes_posts(settings) else [],
        min_probability=ChildAgeSettings.of(settings).min_probability,
        least_authors=2 * settings.classify.folds,
        least_examples=LEAST_EXAMPLES,
    )
