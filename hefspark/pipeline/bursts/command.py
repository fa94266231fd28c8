"""Find the periods in which a keyword, hashtag or aspect bursts with new information."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from hefspark.pipeline.arguments import add_setting
from hefspark.pipeline.bursts.settings import BurstSettings
from hefspark.pipeline.summaries import print_summary
from hefspark.pipeline.trend_arguments import add_period, add_trend_options, periods_line

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_trend_options(parser, "to follow its aspects")
    add_period(parser, "bursts")
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("--keyword", metavar="K", help="or '#hashtag'; repeatable", **repeatable)
    add_setting(parser, "--hashtags", "bursts.hashtags", metavar="N", help="follow the commonest")
    parser.add_argument("--news", metavar="INPUT", help="news articles; repeatable", **repeatable)
    add_setting(parser, "--alpha", "bursts.alpha", metavar="X", help="0 to 1; higher flags fewer")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.bursts import bursts
    from hefspark.pipeline.screen import one_line

    manifest = bursts(
        options.inputs,
        options.out,
        settings,
        keywords=options.keyword,
        news=options.news,
        model=options.model,
        aspects=options.aspect,
    )
    found = [periods_line(manifest, BurstSettings.of(settings).period)]
    if news := manifest.get("news"):
        found.append(("News", f"{news['read']:,} read, {news['rejected']:,} rejected"))
    for topic in manifest["topics"]:
        highest = f", highest on {topic['highest']}" if topic["flagged"] else ""
        counts = f"{topic['posts']:,} posts, {topic['flagged']:,} flagged{highest}"
        found.append(("Topic", f"{one_line(topic['topic'])}: {counts}"))
    print_summary(options.out, manifest, found=found)
