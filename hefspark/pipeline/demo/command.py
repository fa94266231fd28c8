"""The arguments of `hefspark demo`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline.demo import demo
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    meaning = "The folder to write. The default is %(default)s."
    parser.add_argument("--out", default="out/demo", metavar="DIR", help=meaning)


def run(options: Namespace, settings: Settings) -> None:
    print(demo(options.out, settings))
