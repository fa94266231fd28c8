"""Measure joy, sadness, anger and fear over time, and name their peaks."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.cli.summaries import print_summary
from hefspark.cli.trends import add_period, add_trend_options, periods_line

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_trend_options(parser, "for --aspect")
    add_period(parser, "mood")
    parser.add_argument(
        "--lexicon", metavar="FILE", help="a table of term and mood; default: the shipped one"
    )


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.cli.screen import one_line
    from hefspark.pipeline.mood import mood

    limits = {"model": options.model, "aspects": options.aspect}
    manifest = mood(options.inputs, options.out, settings, lexicon=options.lexicon, **limits)
    shares = ", ".join(f"{name} {share:.1%}" for name, share in manifest["shares"].items())
    found = [periods_line(manifest, settings.mood.period), ("Moods", f"{shares} of posts")]
    if left_out := manifest["lexicon"]["moods_left_out"]:
        found.append(("Left out", f"{len(left_out)} moods of the lexicon; see mood.moods"))
    for peak in manifest["highest"]:
        found.append(("Peak", one_line("{mood} {score:+.1f} on {period}: {name}".format(**peak))))
    print_summary(options.out, manifest, found=found)
