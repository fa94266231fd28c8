"""Show a text's distribution, with the terms and topics behind it."""

from __future__ import annotations

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hefspark.settings import Settings

_LEAST_BARS, _TOPIC_TERMS, _BATCH = 5, 6, 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `fit` wrote")
    parser.add_argument(
        "texts", nargs="*", metavar="TEXT", help="default: each line of standard input"
    )
    parser.add_argument("--json", action="store_true", help="one JSON object a line")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.model.explain import Explainer
    from hefspark.model.in_use import model_folder_of

    explainer = Explainer.load(model_folder_of(options.model))
    for texts in _typed_lines(settings) if options.texts in ([], ["-"]) else [options.texts]:
        for result in explainer.explain(texts):
            lines = [json.dumps(result, ensure_ascii=False)] if options.json else _lines(result)
            print(*lines, sep="\n")
        sys.stdout.flush()


def _typed_lines(settings: Settings) -> Iterator[list[str]]:
    """Batches of lines. Blank ones stay, so that the nth answer is that of the nth line."""
    from hefspark.tables.streams import as_text, encoding_of

    if sys.stdin.isatty():
        print("Type a post on each line, and Ctrl-D to end.", file=sys.stderr)
        lines, size = sys.stdin, 1
    else:
        content = sys.stdin.buffer.read()
        encoding = encoding_of(content, settings.input.encoding)
        lines, size = as_text(io.BytesIO(content), encoding), _BATCH
    while batch := [line.rstrip("\r\n") for line in islice(lines, size)]:
        yield batch


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from hefspark.pipeline.screen import bar, one_line, padded

    yield one_line(result["text"])
    if result["unscored"]:
        yield f"  Not scored: {result['unscored']}\n"
        return
    ranked = sorted(result["probabilities"].items(), key=lambda pair: -pair[1])
    shown = max(_LEAST_BARS, len(result["aspects"]))
    shown += len(ranked) == shown + 1  # one aspect needs no summing up
    rest = [probability for _, probability in ranked[shown:]]
    names = padded([*(name for name, _ in ranked[:shown]), f"{len(rest)} others" if rest else ""])
    for name, (aspect, probability) in zip(names, ranked[:shown], strict=False):
        yield f"  {name}  {probability:.2f} {bar(probability)}"
        reason = result["reasons"].get(aspect, {"terms": [], "topics": []})
        if terms := [f"{term['term']} +{term['effect']:.1f}" for term in reason["terms"]]:
            yield f"      terms: {one_line(', '.join(terms))}"
        for topic in reason["topics"]:
            words = " ".join(topic["terms"][:_TOPIC_TERMS])
            yield f"      topic {topic['topic']}: {one_line(words)}"
    if rest:
        yield f"  {names[-1]}  {sum(rest):.2f}"
    yield ""
