"""Put a model in use if it is no worse than the current one, or undo that."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group(required=True)
    change.add_argument("model", nargs="?", metavar="MODEL", help="a folder that `fit` wrote")
    change.add_argument("--undo", action="store_true", help="go back to the model before")
    shared.add_out(parser, "MODELS")
    parser.add_argument("--labels", metavar="FILE", help="held-out labels to compare the models on")
    parser.add_argument("--trained-on", metavar="FILE", help="MODEL's labels, if they have moved")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.promote import promote, undo

    if options.undo:
        print(f"{'In use':<10}{undo(options.out)}, as before")
        return
    in_use, candidate, found = promote(
        options.model, options.labels, options.out, settings, options.trained_on
    )
    if found:
        print(
            f"{'Compared':<10}Brier score {found['candidate_error']:.4f} for the new model and "
            f"{found['current_error']:.4f} for the current, on {found['posts']:,} held-out posts"
        )
    outcome = "the new model" if in_use == candidate else f"as before: {candidate} is worse"
    print(f"{'In use':<10}{in_use}, {outcome}")
