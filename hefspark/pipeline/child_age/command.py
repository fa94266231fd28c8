"""Find parenting posts, and the age of the child that each is about."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from hefspark.errors import InputError
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.classify.command import add_method_options, training_lines

if TYPE_CHECKING:
    from hefspark.settings import Settings

_MOST_LISTED = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    add = parser.add_argument
    add("--age", type=int, choices=range(7), help="also list the posts for this age")
    add("--keyword", action="append", default=[], metavar="K", help="list only posts with it")
    add("--limit", type=int, default=20, metavar="N", help="posts to list; default: %(default)s")
    shared.add_setting(parser, "--terms", "child_age.terms", metavar="FILE", help="parenting terms")
    keep = {"action": "store_const", "const": True, "help": "keep author ids and handles"}
    shared.add_setting(parser, "--authors", "child_age.authors", **keep)
    add_method_options(parser)


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.classify.examples import listed
    from hefspark.pipeline.child_age import child_age, posts_for_age
    from hefspark.pipeline.summaries import print_summary

    if not 1 <= options.limit <= _MOST_LISTED:
        raise InputError(f"--limit cannot be {options.limit}. Give 1 to {_MOST_LISTED:,}.")
    if options.keyword and (options.age is None or not all(map(str.strip, options.keyword))):
        raise InputError("--keyword narrows the list of one age. Give it a word, and add --age.")
    manifest = child_age(options.inputs, options.out, settings)
    sources = ", ".join(f"{n:,} {source}" for source, n in manifest["sources"].items())
    found = [("Parenting", f"{manifest['parenting_posts']:,} posts; ages: {sources}")]
    for name, details in manifest["classifiers"].items():
        title = f"{name.title()}s"
        if "best" in details:
            found += training_lines(details, title)
            found += [("Unused", details["unused"])] if details["unused"] else []
        else:
            counts = details["counts"]
            stated = f"too few examples ({listed(counts)})" if any(counts.values()) else ""
            found += [(title, f"no classifier: {stated or 'none states an age'}")]
    print_summary(options.out, manifest, found=found)
    if options.age is not None:
        query = (options.age, options.keyword, options.limit)
        _print_posts(posts_for_age(options.out, settings, *query), options.age)


def _print_posts(posts: list[dict[str, Any]], age: int) -> None:
    from hefspark.pipeline.screen import one_line
    from hefspark.report.page import shortened

    print(f"\n{len(posts):,} posts for age {age}, surest first")
    for post in posts:
        sureness = "" if post["probability"] is None else f" {post['probability']:.2f}"
        print(f"{post['source']}{sureness}  id {one_line(post['id'])}")
        if post.get("text"):
            print(f"      {shortened(one_line(post['text']), 500)}")
