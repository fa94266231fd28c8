"""The arguments of `hefspark find`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from hefspark.pipeline.find import find
from hefspark.pipeline.find.settings import DECLARED
from hefspark.pipeline.score_questions import (
    add_question_arguments,
    add_sheet_or_folder,
    quick_start,
)
from hefspark.scores.filters import filters_from
from hefspark.settings import Settings

_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add("--topic", help="Only posts with one of these main topics, by number or term.", **several)
    add("--all", action="store_true", help="Only posts that are about every --aspect.")
    reach = parser.add_mutually_exclusive_group().add_argument
    named: dict[str, Any] = {"dest": "reach", "action": "store_const"}
    reach("--strict", const="strict", help="Only posts that are mostly about the aspects.", **named)
    reach("--broad", const="broad", help="Also posts that only touch on the aspects.", **named)
    reach("--min-share", dest="reach", type=float, metavar="X", help="An aspect's least share.")
    add(
        "--limit", type=int, metavar="N", help=f"The best N. The screen shows {_LISTED} without it."
    )
    add_sheet_or_folder(parser)
    add_question_arguments(parser, DECLARED, "Only posts about any of these.")


def run(options: Namespace, settings: Settings) -> None:
    with quick_start(options.scores, settings):
        found = find(
            options.scores,
            options.out,
            settings,
            filters=filters_from(options),
            topics=options.topic,
            reach="usual" if options.reach is None else options.reach,
            all_aspects=options.all,
            limit=_LISTED if options.limit is None and not options.out else options.limit,
            join=options.join,
            overwrite=options.overwrite,
        )
        if options.out:
            print(f"Wrote {found.posts:,} posts to {options.out}")
            return
        for line in found.post_lines():
            print(line)
    more = " Use --limit or --out for more." if found.matches > found.posts else ""
    print(f"{found.posts:,} of {found.matches:,} matching posts; times in {found.time_zone}.{more}")
