"""Write each post's distribution over the aspects."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_days, print_days
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `fit` or `promote` wrote")
    shared.add_inputs(parser)
    shared.add_out(parser)
    add_days(parser, "write day partitions, replacing the days")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.corpus.days import Days
    from hefspark.pipeline.score import score

    days = Days.parse(options.first_day, options.last_day)
    manifest = score(options.model, options.inputs, options.out, settings, days)
    print_summary(options.out, manifest)
    print_days(manifest)
