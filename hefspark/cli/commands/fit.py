"""Tie topics to aspects, with your labels or the starter set."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli import options as shared
from hefspark.cli.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topics", metavar="TOPICS", help="a folder that `topics` wrote")
    shared.add_out(parser, "MODEL")
    shared.add_fit_options(parser)


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.fit import fit, load_labels

    labels = load_labels(options.labels, settings)
    print_summary(options.out, fit(options.topics, labels, options.out, settings))
