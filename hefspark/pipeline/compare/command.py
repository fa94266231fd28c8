"""The arguments of `hefspark compare`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.compare import compare
from hefspark.pipeline.compare.settings import DECLARED
from hefspark.pipeline.score_questions import add_question_arguments, quick_start
from hefspark.scores.filters import filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    sides = parser.add_mutually_exclusive_group(required=True).add_argument
    sides(
        "--split", metavar="DATE", help="Compare the posts before this day or time with the rest."
    )
    sides("--by", metavar="COLUMN", help="Compare two values of this column or period.")
    parser.add_argument(
        "--groups",
        nargs=2,
        default=(),
        metavar=("A", "B"),
        help="The two values of --by. Each may list several with commas.",
    )
    shared.add_out(parser, "OUT")
    add_question_arguments(parser, DECLARED, "Test only these, and take terms from their posts.")


def run(options: Namespace, settings: Settings) -> None:
    sides = {"split": options.split, "by": options.by, "groups": options.groups}
    more = {"filters": filters_from(options), "join": options.join, "check": options.check}
    with quick_start(options.scores, settings):
        print(compare(options.scores, options.out, settings, **sides, **more))
