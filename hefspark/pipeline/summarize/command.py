"""Give aspect shares by period or column, with confidence intervals."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add("scores", metavar="DIR", help="a folder that `run` or `score` wrote")
    add("--by", metavar="COLUMN", help="or day, week, month, year, hour, weekday", **several)
    shared.add_aspects(parser, "default: all")
    add("--out", metavar="FILE", help="a .csv or .xlsx file; default: the screen")
    add("--overwrite", action="store_true", help="replace the file")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.find import StoredScores, summarize
    from hefspark.store.locations import locate
    from hefspark.tables.sheets import check_sheet, write_sheet

    scores = StoredScores.open(options.scores, settings)
    if options.out:
        check_sheet(locate(options.out), overwrite=options.overwrite)
    table = summarize(scores, options.by, options.aspect)
    rows = list(zip(*(values.to_pylist() for values in table.columns), strict=True))
    if options.out:
        write_sheet(locate(options.out), table.column_names, rows)
        print(f"Wrote {len(rows):,} rows to {options.out}")
    else:
        _print_groups(rows)
        print(f"Shares of scored posts, with 95% intervals; times in {scores.key.time_zone}.")


def _print_groups(rows: list[tuple[Any, ...]]) -> None:
    """A row is its group's keys, then aspect, posts, share, low and high."""
    from hefspark.pipeline.screen import bar, one_line, padded

    for keys, group in groupby(rows, lambda row: row[:-5]):
        members = sorted((row[-5:] for row in group), key=lambda row: -row[2])
        title = ", ".join("(none)" if key is None else one_line(key) for key in keys)
        print(f"{title or 'All'}: {members[0][1]:,} posts")
        names = padded([row[0] for row in members])
        for name, (_, _, share, low, high) in zip(names, members, strict=True):
            print(f"  {name}  {share:6.1%}  {low:6.1%} to {high:6.1%}  {bar(share)}".rstrip())
