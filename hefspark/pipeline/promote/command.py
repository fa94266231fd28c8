"""The arguments of `hefspark promote`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.promote import promote, undo
from hefspark.pipeline.promote.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group(required=True)
    change.add_argument("model", nargs="?", metavar="MODEL", help="A folder that `fit` wrote.")
    change.add_argument("--undo", action="store_true", help="Go back to the model before.")
    shared.add_out(parser, "MODELS")
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    if options.undo:
        print(f"{'In use':<10}{undo(options.out)}, as before")
    else:
        print(promote(options.model, options.labels, options.out, settings, options.trained_on))
