"""The arguments of `hefspark mood`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.mood import mood
from hefspark.pipeline.mood.settings import DECLARED
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_model(parser, "for --aspect; with --labels, its topics help to learn")
    shared.add_declared(parser, DECLARED)
    add_filters(parser)


def run(options: Namespace, settings: Settings) -> None:
    files = {"lexicon": options.lexicon, "labels": options.labels, "model": options.model}
    print(mood(options.inputs, options.out, settings, **files, filters=filters_from(options)))
