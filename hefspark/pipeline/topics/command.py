"""The arguments of `hefspark topics`."""

from argparse import ArgumentParser, Namespace

from hefspark.corpus.days import Days
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.day_arguments import add_days
from hefspark.pipeline.topics import DECLARED, topics
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", help="A folder that `prepare` wrote.")
    shared.add_out(parser, "TOPICS")
    shared.add_declared(parser, DECLARED)
    add_days(parser, "train on the days")


def run(options: Namespace, settings: Settings) -> None:
    days = Days.parse(options.first_day, options.last_day)
    print(topics(options.corpus, options.out, settings, days))
