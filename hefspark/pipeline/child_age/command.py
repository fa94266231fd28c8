"""The arguments of `hefspark child-age`."""

from argparse import ArgumentParser, Namespace

from hefspark.errors import InputError
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.child_age import child_age, posts_for_age
from hefspark.pipeline.child_age.settings import DECLARED
from hefspark.pipeline.screen import one_line
from hefspark.report.page import shortened
from hefspark.settings import Settings

_MOST_LISTED = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    add = parser.add_argument
    add("--age", type=int, choices=range(7), help="Also list the posts for this age.")
    add("--keyword", action="append", default=[], metavar="K", help="List only posts with it.")
    add("--limit", type=int, default=20, metavar="N", help="How many to list. The default is 20.")
    shared.add_declared(parser, DECLARED)


def run(options: Namespace, settings: Settings) -> None:
    if not 1 <= options.limit <= _MOST_LISTED:
        raise InputError(f"--limit cannot be {options.limit}. Give 1 to {_MOST_LISTED:,}.")
    if options.keyword and (options.age is None or not all(map(str.strip, options.keyword))):
        raise InputError("--keyword narrows the list of one age. Give it a word, and add --age.")
    print(child_age(options.inputs, options.out, settings, terms=options.terms))
    if options.age is None:
        return
    posts = posts_for_age(
        options.out, settings, age=options.age, keywords=options.keyword, limit=options.limit
    )
    print(f"\n{len(posts):,} posts for age {options.age}, surest first")
    for post in posts:
        sureness = "" if post["probability"] is None else f" {post['probability']:.2f}"
        print(f"{post['source']}{sureness}  id {one_line(post['id'])}")
        if "text" in post:
            print(f"      {shortened(one_line(post['text']), 500)}")
