"""Read and tokenize posts into a corpus."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli import options as shared
from hefspark.cli.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser, "CORPUS")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.prepare import prepare

    print_summary(options.out, prepare(options.inputs, options.out, settings))
