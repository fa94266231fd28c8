"""The arguments of `hefspark evaluate`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.evaluate import evaluate
from hefspark.pipeline.evaluate.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    source = "A folder that `topics`, `fit` or `score` wrote."
    parser.add_argument("source", metavar="FOLDER", help=source)
    parser.add_argument("--out", metavar="DIR", help="The folder to write. Without it, only print.")
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    result = evaluate(options.source, options.labels, options.out, settings)
    print(result if options.out else result.as_text())
