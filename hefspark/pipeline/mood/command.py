"""The arguments of `hefspark mood`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.mood import mood
from hefspark.pipeline.mood.settings import DECLARED
from hefspark.pipeline.trend_arguments import add_trend_options
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_trend_options(parser, "for --aspect")
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    limits = {"model": options.model, "aspects": options.aspect}
    print(mood(options.inputs, options.out, settings, lexicon=options.lexicon, **limits))
