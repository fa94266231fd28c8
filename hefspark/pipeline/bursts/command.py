"""The arguments of `hefspark bursts`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.bursts import bursts
from hefspark.pipeline.bursts.settings import DECLARED
from hefspark.pipeline.news import add_news
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_model(parser, "to follow its aspects")
    add_news(parser)
    shared.add_declared(parser, DECLARED)
    add_filters(parser, "Follow each of these aspects, or the keywords within them.")


def run(options: Namespace, settings: Settings) -> None:
    given = {"news": options.news, "model": options.model, "filters": filters_from(options)}
    print(bursts(options.inputs, options.out, settings, **given))
