"""Tie topics to aspects, with your labels or the starter set."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topics", metavar="TOPICS", help="a folder that `topics` wrote")
    shared.add_out(parser, "MODEL")
    parser.add_argument("--labels", metavar="FILE", help="labelled posts; default: the starter set")
    shared.add_setting_flags(parser, ["fit"])


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.fit import fit, load_labels

    labels = load_labels(options.labels, settings)
    print_summary(options.out, fit(options.topics, labels, options.out, settings))
