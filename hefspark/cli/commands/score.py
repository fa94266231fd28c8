"""Write each post's distribution over the aspects."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli import options as shared
from hefspark.cli.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `fit` wrote")
    shared.add_inputs(parser)
    shared.add_out(parser)


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.score import score

    print_summary(options.out, score(options.model, options.inputs, options.out, settings))
