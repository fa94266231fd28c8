"""Run the main job on a bundled, model-written sample."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline.demo import demo
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", default="out/demo", metavar="DIR", help="default: %(default)s")


def run(options: Namespace, settings: Settings) -> None:
    print_summary(options.out, *demo(options.out, settings))
