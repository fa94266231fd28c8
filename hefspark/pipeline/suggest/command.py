"""Write a sheet of the posts most worth labelling next."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `fit` wrote")
    shared.add_inputs(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="a new .xlsx or .csv file")
    parser.add_argument("--count", type=int, default=100, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--labels", metavar="FILE", help="earlier labels, for the sheet to carry on"
    )


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.suggest import suggest

    out = options.out
    done = suggest(options.model, options.inputs, options.labels, out, options.count, settings)
    earlier = f", above the {done.earlier_rows:,} rows of {options.labels}" * bool(options.labels)
    print(f"Wrote {done.posts:,} posts to label to {out}{earlier}.")
    print(f"Fill in their aspects, best first, then give `run` or `fit` --labels {out}")
    if done.labels_left_out:
        print(
            f"It lacks the model's labels. For one sheet with all of them, run this with --labels "
            f"{done.labels_left_out}"
        )
