"""The arguments of `hefspark fit`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.fit import fit
from hefspark.pipeline.fit.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topics", metavar="TOPICS", help="A folder that `topics` wrote.")
    shared.add_out(parser, "MODEL")
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    print(fit(options.topics, options.labels, options.out, settings, aspects=options.aspects))
