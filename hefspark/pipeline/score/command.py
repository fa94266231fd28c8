"""The arguments of `hefspark score`."""

from argparse import ArgumentParser, Namespace

from hefspark.corpus.days import Days
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_daily_run
from hefspark.pipeline.score import score
from hefspark.pipeline.score.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A folder that `fit` or `promote` wrote.")
    shared.add_inputs(parser)
    shared.add_out(parser)
    add_daily_run(parser)
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    days = Days.parse(options.first_day, options.last_day)
    print(
        score(options.model, options.inputs, options.out, settings, days, replace=options.replace)
    )
