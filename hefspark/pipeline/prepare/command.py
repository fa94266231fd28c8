"""The arguments of `hefspark prepare`."""

from argparse import ArgumentParser, Namespace

from hefspark.corpus.days import Days
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_daily_run
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.prepare.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser, "CORPUS")
    add_daily_run(parser)
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    days = Days.parse(options.first_day, options.last_day)
    print(prepare(options.inputs, options.out, settings, days, replace=options.replace))
