"""Read and tokenize posts into a corpus."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_days, print_days
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser, "CORPUS")
    add_days(parser, "write day partitions, replacing the days")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.corpus.days import Days
    from hefspark.pipeline.prepare import prepare

    days = Days.parse(options.first_day, options.last_day)
    manifest = prepare(options.inputs, options.out, settings, days)
    print_summary(options.out, manifest)
    print_days(manifest)
