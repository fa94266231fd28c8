"""Estimate a real-world series from posts, and test the estimates forward in time."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline.arguments import add_setting
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.pipeline.summaries import print_summary
from hefspark.pipeline.trend_arguments import add_trend_options, periods_line

if TYPE_CHECKING:
    from hefspark.settings import Settings

_METHODS = ["keyphrase", "ridge", "lasso", "elastic-net", "bolasso", "ben", "bgl"]


def add_arguments(parser: ArgumentParser) -> None:
    add_trend_options(parser, "to add aspect shares as features")
    add = parser.add_argument
    add("--target", required=True, metavar="FILE", help="a table of dates and values")
    add("--column", required=True, action="extend", nargs="+", metavar="C", help="of the target")
    add_setting(parser, "--method", "nowcast.method", choices=_METHODS, help="default: elastic-net")
    add_setting(parser, "--ngrams", "nowcast.ngrams", choices=["1", "2", "hybrid"])
    add("--terms", metavar="FILE", help="the only words and phrases to use, one a line")
    text_only = {"action": "store_const", "const": False, "help": "without the last known value"}
    add_setting(parser, "--text-only", "nowcast.last_value", **text_only)


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.nowcast import nowcast
    from hefspark.pipeline.screen import one_line

    manifest = nowcast(
        options.inputs,
        options.target,
        options.column,
        options.out,
        settings,
        terms=options.terms,
        model=options.model,
        aspects=options.aspect,
    )
    counts = manifest["counts"]
    found = [periods_line(manifest, "period")]
    if counts["thin_periods"]:
        thin = f"periods with under {manifest['min_posts']:,} posts: {counts['thin_periods']:,}"
        found.append(("Left out", thin))
    found.append(
        ("Tested", f"the last {counts['tested']:,}, {NowcastSettings.of(settings).step} at a time")
    )
    for result in manifest["results"]:
        errors = ", ".join(f"{name} {error:#.3g}" for name, error in result["rmse"].items())
        found += [("RMSE", f"{one_line(result['target'])}: {errors}"), ("", result["verdict"])]
    if counts["estimated"]:
        found.append(("Estimated", f"{counts['estimated']:,} periods after the target ends"))
    print_summary(options.out, manifest, found=found)
