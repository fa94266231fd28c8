"""The main job: prepare, topics, fit and score."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli import options as shared
from hefspark.cli.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_fit_options(parser)
    shared.add_topic_options(parser)


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.run import run as run_stages

    print_summary(options.out, *run_stages(options.inputs, options.labels, options.out, settings))
