"""List or export the posts about some aspects."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from hefspark.errors import InputError
from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.pipeline.find.query import Query
    from hefspark.scores.key import ScoreKey
    from hefspark.settings import Settings

_LISTED, _LISTED_CHARACTERS = 20, 500


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("scores", metavar="DIR", help="a folder that `run` or `score` wrote")
    shared.add_aspects(parser, "any of these", required=True)
    add("--all", action="store_true", help="only posts that are about every --aspect")
    reach = parser.add_mutually_exclusive_group().add_argument
    named: dict[str, Any] = {"dest": "reach", "action": "store_const"}
    reach("--strict", const="strict", help="only posts that are mostly about them", **named)
    reach("--broad", const="broad", help="also posts that only touch on them", **named)
    reach("--min-share", dest="reach", type=float, metavar="X", help="your own limit, from 0 to 1")
    add("--from", dest="since", metavar="DATE", help="the first day, or a time")
    add("--to", dest="until", metavar="DATE", help="the last day, or a time")
    add("--keyword", action="append", default=[], metavar="K", help="in the text; any of several")
    add(
        "--limit", type=int, metavar="N", help=f"the best N; default: {_LISTED} listed, all written"
    )
    add("--out", metavar="FILE", help="a .xlsx or .csv file, or a folder for Parquet")
    add("--overwrite", action="store_true", help="replace the file")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.find import StoredScores, export_posts, list_posts
    from hefspark.pipeline.find.query import SHARE
    from hefspark.pipeline.screen import one_line

    scores = StoredScores.open(options.scores, settings)
    query = _query(options, scores.key)
    if options.out:
        count = export_posts(scores, query, options.limit, options.out, overwrite=options.overwrite)
        print(f"Wrote {count:,} posts to {options.out}")
        return
    posts, total = list_posts(scores, query, options.limit or _LISTED)
    for post in posts:
        when = f"{post['created_at']:%Y-%m-%d %H:%M}" if post["created_at"] else "undated"
        facts = (f"{post[SHARE]:.2f}", when, ", ".join(post["aspects"]), f"id {post['id']}")
        print("  ".join(map(one_line, facts)))
        if text := one_line(post.get("text") or ""):
            print(f"      {text[:_LISTED_CHARACTERS]}{'…' * (len(text) > _LISTED_CHARACTERS)}")
    more = " Use --limit or --out for more." if total > len(posts) else ""
    print(f"{len(posts):,} of {total:,} matching posts; times in {scores.key.time_zone}.{more}")


def _query(options: Namespace, key: ScoreKey) -> Query:
    from hefspark.pipeline.find.query import Query, time_limit

    if options.limit is not None and options.limit < 1:
        raise InputError(f"--limit cannot be {options.limit}. Give 1 or more.")
    if isinstance(options.reach, float) and not 0 <= options.reach <= 1:
        raise InputError(f"--min-share cannot be {options.reach}. Give a number from 0 to 1.")
    if not all(word.strip() for word in options.keyword):
        raise InputError("--keyword is empty. Give a word, or leave it out.")
    since = time_limit(options.since, "--from", key.time_zone)
    before = time_limit(options.until, "--to", key.time_zone)
    if since is not None and before is not None and since >= before:
        raise InputError(f"--from {options.since} is after --to {options.until}. Swap them.")
    reach: Any = "usual" if options.reach is None else options.reach
    return Query(key.named(options.aspect), reach, options.all, since, before, options.keyword)
