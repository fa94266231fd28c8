"""`bursts`: posts and news to the periods in which a topic bursts with new information."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from hefspark.corpus.periods import Calendar
from hefspark.corpus.source import PostInput
from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.bursts.detect import find_bursts
from hefspark.pipeline.bursts.report import write_bursts_page
from hefspark.pipeline.bursts.result import BurstCounts, BurstsResult, TopicFlags
from hefspark.pipeline.bursts.settings import DECLARED, BurstSettings
from hefspark.pipeline.bursts.topics import Topics
from hefspark.pipeline.news import read_news, with_news
from hefspark.pipeline.period_tables import write_frame, write_with_examples
from hefspark.scores.filters import Filters, several
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Place

_MAX_KEYWORDS = 200


def bursts(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    keywords: Sequence[str] = (),
    news: PostInput | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
    filters: Filters | None = None,
) -> BurstsResult:
    """Find the periods in which a topic draws attention and has something new to say.

    Keywords and hashtags are followed within the aspects. Without them, each aspect is a topic.
    """
    settings = settings or Settings()
    own, given = BurstSettings.of(settings), Analysis.of(inputs, settings, model, aspects, filters)
    words = [word.strip() for word in (*several(keywords), *given.filters.keywords)]
    if "" in words or len(words) > _MAX_KEYWORDS:
        raise InputError(f"Give up to {_MAX_KEYWORDS} keywords, and no empty one.")
    has_keywords = words or own.hashtags
    every_aspect = given.model.aspects if given.model and not has_keywords else []
    topics = Topics(list(dict.fromkeys(words)), given.aspects or every_aspect)
    # Posts off the topics are read too, since a day that has only those is a zero and not a gap.
    wider = replace(given, filters=replace(given.filters, keywords=(), aspects=()))
    analysis, press = with_news(wider, news)
    calendar = Calendar(own.period, settings.time_zone)

    def write(analysed: AnalysedPosts) -> BurstsResult:
        posts, space = analysed.posts, analysed.workspace
        articles, news_account = read_news(press, space) if press else (None, None)
        with spark_step(analysed.spark, "Finding bursts"):
            chosen = topics.with_hashtags(posts, own.hashtags) if own.hashtags else topics
            found = find_bursts(posts, articles, chosen, settings)
        write_frame(calendar.dated(found.series), space.staging / "series")
        flagged = calendar.dated(found.flagged)
        write_with_examples(flagged, ["period", "topic"], space.staging, "flagged", settings)
        periods = found.series["period"].unique()
        result = BurstsResult(
            period=calendar.unit,
            time_zone=calendar.time_zone,
            span=calendar.span(periods),
            counts=BurstCounts(posts=found.posts, undated=found.undated, periods=len(periods)),
            news=news_account,
            topics=[
                _flags(rows, calendar) for _, rows in found.series.groupby("topic", sort=False)
            ],
            within=given.aspects,
        )
        write_bursts_page(space.staging, found, result, settings)
        return result

    cache_key = (topics.keywords, topics.aspects, given.aspects, press and press.source.cache_key)
    return analysis.run(DECLARED, BurstsResult, "bursts", out, write, cache_key=cache_key)


def _flags(series: pd.DataFrame, calendar: Calendar) -> TopicFlags:
    flagged = series[series["flagged"]]
    return TopicFlags(
        topic=series["topic"].iloc[0],
        posts=series["posts"].sum(),
        flagged=len(flagged),
        highest=max(calendar.names(flagged.nlargest(1, "focused")["period"]), default=None),
    )
