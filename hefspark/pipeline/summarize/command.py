"""The arguments of `hefspark summarize`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from hefspark.pipeline.score_questions import (
    add_question_arguments,
    add_sheet_or_folder,
    print_lines,
    quick_start,
)
from hefspark.pipeline.summarize import summarize
from hefspark.pipeline.summarize.settings import DECLARED
from hefspark.scores.filters import filters_from
from hefspark.settings import Settings

_LARGEST_TOPICS = 20


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    periods = "day, week, month, year, hour or weekday"
    add("--by", metavar="COLUMN", help=f"Group by columns, or by {periods}.", **several)
    topics = parser.add_mutually_exclusive_group().add_argument
    topics(
        "--topics",
        nargs="?",
        type=int,
        const=_LARGEST_TOPICS,
        metavar="N",
        help=f"Give the shares of the N largest topics. N is {_LARGEST_TOPICS} if left out.",
    )
    topics("--topic", help="Give the shares of these topics, by number or by a term.", **several)
    add_sheet_or_folder(parser)
    add_question_arguments(parser, DECLARED, "The aspects to give. With topics: only their posts.")


def run(options: Namespace, settings: Settings) -> None:
    with quick_start(options.scores, settings):
        result = summarize(
            options.scores,
            options.out,
            settings,
            by=options.by,
            filters=filters_from(options),
            topics=options.topics or options.topic,
            join=options.join,
            check=options.check,
            overwrite=options.overwrite,
        )
        if options.out:
            print(f"Wrote {len(result.read()):,} rows to {options.out}")
        else:
            print("\n".join(line.rstrip() for line in result.table_lines()))
        print_lines(result.findings())
