"""`bursts`: posts and news to the periods in which a topic bursts with new information."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.periods import Calendar
from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.bursts.detect import find_bursts
from hefspark.pipeline.bursts.report import write_bursts_page
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.pipeline.bursts.subjects import ALL_POSTS, has_keyword, top_hashtags
from hefspark.pipeline.period_tables import write_frame, write_with_examples
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Place
from hefspark.store.manifest import Manifest

_MAX_KEYWORDS = 200


def bursts(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    *,
    keywords: Sequence[str] = (),
    news: Sequence[str] = (),
    model: Place | None = None,
    aspects: Sequence[str] = (),
) -> Manifest:
    """Write `series`, `flagged`, `examples` and the report.

    Keywords and hashtags are followed within the aspects. Without them, each aspect is a topic.
    """
    keywords = list(dict.fromkeys(keyword.strip() for keyword in keywords))
    if "" in keywords or len(keywords) > _MAX_KEYWORDS:
        raise InputError(f"Give up to {_MAX_KEYWORDS} keywords, and no empty one.")
    limited = Analysis.of(inputs, settings, model, aspects)
    # Every post is read, since a day with posts but none of an aspect is a zero and not a gap.
    analysis = replace(limited, aspects=[])
    press = replace(analysis, source=Analysis.of(news, settings).source) if news else None
    calendar = Calendar(BurstSettings.of(settings).period, settings.time_zone)

    def write(analysed: AnalysedPosts) -> dict[str, Any]:
        space, articles = analysed.workspace, None
        details: dict[str, Any] = {"limited_to": limited.aspects}
        if press:
            apart = replace(space, staging=space.staging / "news", scratch=space.scratch / "news")
            read, details["news"] = press.read(apart)
            articles = read.posts
        with spark_step(analysed.spark, "Finding bursts"):
            topics = _topics(analysed.posts, keywords, limited, BurstSettings.of(settings).hashtags)
            found = find_bursts(analysed.posts, articles, topics, settings)
        write_frame(calendar.dated(found.series), space.staging / "series")
        flagged = calendar.dated(found.flagged)
        write_with_examples(flagged, ["period", "topic"], space.staging, "flagged", settings)
        details |= {
            "counts": {**found.counts, "periods": found.series["period"].nunique()},
            "span": calendar.span(found.series["period"]),
            "topics": [
                {
                    "topic": topic,
                    "posts": int(rows["posts"].sum()),
                    "flagged": int(rows["flagged"].sum()),
                    "highest": max(
                        calendar.names(rows[rows["flagged"]].nlargest(1, "focused")["period"]),
                        default=None,
                    ),
                }
                for topic, rows in found.series.groupby("topic", sort=False)
            ],
        }
        write_bursts_page(space.staging, found, details, settings)
        return details

    cache_key = (
        keywords,
        limited.aspects,
        press and press.source.cache_key,
        BurstSettings.of(settings).model_dump(),
    )
    return analysis.produce("bursts", out, write, cache_key, press.source.named if press else [])


def _topics(
    posts: DataFrame, keywords: list[str], analysis: Analysis, hashtags: int
) -> dict[str, Column]:
    within = F.lit(True)
    if analysis.aspects:
        within = F.arrays_overlap("aspects", F.array(*map(F.lit, analysis.aspects)))
    if hashtags:
        keywords = [*keywords, *top_hashtags(posts.where(within), hashtags)]
        if not keywords:
            raise InputError("The posts have no hashtag. Leave out --hashtags, or give --keyword.")
    if keywords:
        return {keyword: within & has_keyword(keyword, analysis.tokenizer) for keyword in keywords}
    if analysis.model:
        aspects = analysis.aspects or analysis.model.aspects
        return {aspect: F.array_contains("aspects", aspect) for aspect in aspects}
    return {ALL_POSTS: within}
