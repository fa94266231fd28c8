"""The options and the summary line of the commands that work day by day."""

from argparse import ArgumentParser
from typing import Any


def add_days(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--from", dest="first_day", metavar="DAY", help=f"{purpose} from this one")
    parser.add_argument("--to", dest="last_day", metavar="DAY", help="to this one, included")


def print_days(manifest: dict[str, Any]) -> None:
    from hefspark.corpus.days import Part
    from hefspark.store.output import DAY_PARTS

    if parts := manifest.get(DAY_PARTS):
        days = sorted({Part.parse(name).day for name in parts})
        print(
            f"{'Days':<10}{len(days):,} stored in {manifest['time_zone']}, {days[0]} to "
            f"{days[-1]}, with {manifest['counts']['posts']:,} posts in all"
        )
