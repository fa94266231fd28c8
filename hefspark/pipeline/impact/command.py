"""Score each author's impact, and find what in their activity and words predicts it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.pipeline.summaries import print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    parser.add_argument(
        "--users",
        metavar="TABLE",
        help="account counts by user_id or screen_name, if posts lack them",
    )
    shared.add_model(parser, "to add each author's aspect shares as features")
    shared.add_setting(
        parser, "--min-posts", "impact.min_posts", metavar="N", help="for a prediction; default: 3"
    )


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.impact import impact

    manifest = impact(
        options.inputs, options.out, settings, users=options.users, model=options.model
    )
    print_summary(
        options.out, manifest, found=_found(manifest, ImpactSettings.of(settings).min_posts)
    )


def _found(manifest: dict[str, Any], min_posts: int) -> Iterator[tuple[str, str]]:
    counts = manifest["counts"]
    active = f"{counts['active']:,} have {min_posts} posts or more"
    yield "Authors", f"{counts['users']:,}; {active}, and {counts['scored']:,} of those a score"
    if counts["in_table"]:
        yield "Table", f"{counts['in_table']:,} of the authors are in it"
    if not counts["uses_listed"]:
        yield "Score", "from followers and friends alone, as there are no listed counts"
    if manifest["left_out"]:
        yield "Left out", f"{', '.join(manifest['left_out'])} (not in the input)"
    result = f"r = {manifest['r']:.3f}, RMSE = {manifest['rmse']:.2f}"
    yield "Held out", f"{result} on {counts['validated']:,} authors"
    yield "Relevant", ", ".join(manifest["most_relevant"])
