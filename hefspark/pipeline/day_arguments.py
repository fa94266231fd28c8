"""The options of the commands that work day by day."""

from argparse import ArgumentParser


def add_days(parser: ArgumentParser, purpose: str) -> None:
    first = f"{purpose.capitalize()} from this one."
    parser.add_argument("--from", dest="first_day", metavar="DAY", help=first)
    parser.add_argument("--to", dest="last_day", metavar="DAY", help="The last day, included.")


def add_daily_run(parser: ArgumentParser) -> None:
    add_days(parser, "add the posts to a table in day partitions, as the run for the days")
    parser.add_argument(
        "--replace",
        action="store_true",
        help="Also remove the stored posts of those days that the input lacks.",
    )
