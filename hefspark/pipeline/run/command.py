"""The main job: prepare, topics, fit and score."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    parser.add_argument("--labels", metavar="FILE", help="labelled posts; default: the starter set")
    shared.add_setting_flags(parser, ["fit"])
    shared.add_setting_flags(parser, ["topics"])


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.run import run as run_stages

    print_summary(options.out, *run_stages(options.inputs, options.labels, options.out, settings))
