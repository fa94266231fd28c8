"""Run the main job on a bundled, model-written sample."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", default="out/demo", metavar="DIR", help="default: %(default)s")


def run(options: Namespace, settings: Settings) -> None:
    from importlib import resources

    from hefspark.pipeline.run import run as run_stages

    with resources.as_file(resources.files("hefspark") / "data" / "sample_posts.csv") as sample:
        print_summary(options.out, *run_stages([str(sample)], None, options.out, settings))
