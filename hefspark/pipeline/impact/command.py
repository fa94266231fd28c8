"""The arguments of `hefspark impact`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.impact import impact
from hefspark.pipeline.impact.settings import DECLARED
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_model(parser, "to add each author's aspect shares as features")
    add_filters(parser)
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    given = {"users": options.users, "model": options.model, "filters": filters_from(options)}
    print(impact(options.inputs, options.out, settings, **given))
