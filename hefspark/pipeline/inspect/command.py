"""The arguments of `hefspark inspect`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline.inspect import inspect
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="The files, folders or globs to look at."
    )


def run(options: Namespace, settings: Settings) -> None:
    print(inspect(options.inputs, settings))
