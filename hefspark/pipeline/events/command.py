"""The arguments of `hefspark events`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.events import events
from hefspark.pipeline.events.settings import DECLARED
from hefspark.pipeline.news import add_news
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_declared(parser, DECLARED)
    add_news(parser)
    parser.add_argument("--detector", metavar="DIR", help="The folder of a run with --labels.")
    shared.add_model(parser, "to give each event its aspect distribution")
    add_filters(parser)


def run(options: Namespace, settings: Settings) -> None:
    names = ("entities", "news", "labels", "detector", "lexicon", "model")
    given = {name: getattr(options, name) for name in names}
    print(events(options.inputs, options.out, settings, filters=filters_from(options), **given))
