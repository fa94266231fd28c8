"""The arguments of `hefspark suggest`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.suggest import suggest
from hefspark.pipeline.suggest.settings import DECLARED
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="A folder that `fit` wrote.")
    shared.add_inputs(parser)
    add("--out", required=True, metavar="FILE", help="A new .xlsx or .csv file.")
    add("--count", type=int, default=100, metavar="N", help="How many posts. The default is 100.")
    add("--random", action="store_true", help="Draw a random sample, to check the shares with.")
    shared.add_declared(parser, DECLARED)
    add_filters(parser, "Look for examples of these aspects only.")


def run(options: Namespace, settings: Settings) -> None:
    result = suggest(
        options.model,
        options.inputs,
        options.out,
        settings,
        count=options.count,
        random=options.random,
        labels=options.labels,
        filters=filters_from(options),
    )
    print(result)
