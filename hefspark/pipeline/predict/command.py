"""The arguments of `hefspark predict`."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

from hefspark.model.in_use import load_model
from hefspark.pipeline.predict import predict
from hefspark.settings import Settings
from hefspark.tables.streams import as_text, encoding_of

_LINES_A_BATCH = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A folder that `fit` wrote.")
    parser.add_argument(
        "texts", nargs="*", metavar="TEXT", help="The default is each line of standard input."
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")


def run(options: Namespace, settings: Settings) -> None:
    model = load_model(options.model)
    for texts in _typed_lines(settings) if options.texts in ([], ["-"]) else [options.texts]:
        found = predict(model, texts)
        objects = (json.dumps(asdict(each), ensure_ascii=False) for each in found)
        print("\n".join(objects) if options.json else found, flush=True)


def _typed_lines(settings: Settings) -> Iterator[list[str]]:
    """Batches of lines. Blank ones stay, so that the nth answer is that of the nth line."""
    if sys.stdin.isatty():
        print("Type a post on each line, and Ctrl-D to end.", file=sys.stderr)
        lines, size = sys.stdin, 1
    else:
        content = sys.stdin.buffer.read()
        encoding = encoding_of(content, settings.input.encoding)
        lines, size = as_text(io.BytesIO(content), encoding), _LINES_A_BATCH
    while batch := [line.rstrip("\r\n") for line in islice(lines, size)]:
        yield batch
