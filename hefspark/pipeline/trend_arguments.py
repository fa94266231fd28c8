"""What the commands `mood`, `bursts` and `nowcast` share."""

from argparse import ArgumentParser
from typing import Any

from hefspark.pipeline import arguments as shared


def add_trend_options(parser: ArgumentParser, model_purpose: str) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    shared.add_model(parser, model_purpose)
    shared.add_aspects(parser, "only posts about any of these")


def add_period(parser: ArgumentParser, section: str) -> None:
    choices = ["hour", "day", "week"]
    shared.add_setting(
        parser, "--period", f"{section}.period", choices=choices, help="default: day"
    )


def periods_line(manifest: dict[str, Any], unit: str) -> tuple[str, str]:
    counts, zone = manifest["counts"], manifest["settings"]["time_zone"]
    undated = f"; {counts['undated']:,} posts have no time" if counts["undated"] else ""
    return "Periods", f"{counts['periods']:,} {unit}s, {manifest['span']} ({zone}){undated}"
