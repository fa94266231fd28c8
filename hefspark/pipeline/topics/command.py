"""Learn topics from a corpus, without labels."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_days
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="a folder that `prepare` wrote")
    shared.add_out(parser, "TOPICS")
    shared.add_setting_flags(parser, ["topics"])
    add_days(parser, "train on the days")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.corpus.days import Days
    from hefspark.pipeline.topics import topics

    days = Days.parse(options.first_day, options.last_day)
    print_summary(options.out, topics(options.corpus, options.out, settings, days))
