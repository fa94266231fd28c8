"""The arguments of `hefspark run`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.run import run as run_stages
from hefspark.pipeline.run.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    files = {"labels": options.labels, "aspects": options.aspects}
    print(run_stages(options.inputs, options.out, settings, **files))
