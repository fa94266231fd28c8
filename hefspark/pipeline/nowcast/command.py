"""The arguments of `hefspark nowcast`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.nowcast import nowcast
from hefspark.pipeline.nowcast.settings import DECLARED
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_model(parser, "to add aspect shares as features")
    shared.add_declared(parser, DECLARED)
    add_filters(parser)
    meaning = "The columns of the target to estimate."
    parser.add_argument(
        "--column", required=True, action="extend", nargs="+", metavar="C", help=meaning
    )


def run(options: Namespace, settings: Settings) -> None:
    given = (options.inputs, options.target, options.column, options.out, settings)
    print(nowcast(*given, terms=options.terms, model=options.model, filters=filters_from(options)))
