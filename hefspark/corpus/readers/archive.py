"""Exports of several files: which hold the posts, and what the others add to them."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import UTC
from typing import Any

from hefspark.corpus.readers.payloads import Json, with_includes
from hefspark.tables.dates import parse_date

_ARCHIVE_POSTS = re.compile(r"(?P<root>(?:.*?/)??)(?:data/)?tweets?(?:-part\d+)?\.js")
_MONTHLY_POSTS = re.compile(r"(?P<root>(?:.*?/)??)(?:data/js/tweets/)?\d{4}_\d\d\.js")  # to 2018
_ARCHIVE_PARTS = re.compile(r"(data|assets|css|img|js|lib)/.*|.*\.(js|html)")
_ACADEMIC = re.compile(r"(?<![^/])(data|users)(_\d+\.json)$")  # academictwitteR's pairs
_NOTE_KEY_LENGTH = 40


def other_parts(paths: Collection[str]) -> set[str]:
    """Return the files of an export that are not its posts, or that hold them a second time."""
    posts = {
        p: m["root"]
        for p in paths
        if (m := _ARCHIVE_POSTS.fullmatch(p) or _MONTHLY_POSTS.fullmatch(p))
    }
    roots = set(posts.values())
    others = {f"{root}tweets.csv" for path, root in posts.items() if "data/js/tweets/" in path}
    for path in paths:
        within = (path.removeprefix(root) for root in roots if path.startswith(root))
        if path not in posts and any(map(_ARCHIVE_PARTS.fullmatch, within)):
            others.add(path)
        elif (pair := _ACADEMIC.search(path)) and pair[1] == "data":
            others.add(_ACADEMIC.sub(r"users\2", path))
    return others


def files_beside(path: str) -> tuple[str, ...]:
    """Return the names of the files that may add to the posts of this one."""
    if (pair := _ACADEMIC.search(path)) and pair[1] == "data":
        return (f"users{pair[2]}",)
    return ("account.js", "profile.js", "note-tweet.js") if _ARCHIVE_POSTS.fullmatch(path) else ()


def completion(
    path: str, beside: tuple[str, ...], values_in: Callable[[str], Iterator[Any]]
) -> Callable[[Any], Any]:
    """Return the function that adds to a value of a posts file what the files beside it hold."""

    def entries(name: str, key: str) -> Iterator[Json]:
        values = values_in(name) if name in beside else ()
        found = (value.get(key, value) for value in values if isinstance(value, dict))
        return (entry for entry in found if isinstance(entry, dict))

    if beside and _ACADEMIC.search(path):
        return with_includes(next(entries(beside[0], ""), {}))
    if not (_ARCHIVE_POSTS.fullmatch(path) or _MONTHLY_POSTS.fullmatch(path)):
        return lambda value: value
    account = next(entries("account.js", "account"), {})
    description = next(entries("profile.js", "profile"), {}).get("description")
    author = {
        "id_str": account.get("accountId"),
        "screen_name": account.get("username"),
        "created_at": account.get("createdAt"),
        "description": description.get("bio") if isinstance(description, dict) else None,
    }
    long_texts = {}
    for note in entries("note-tweet.js", "noteTweet"):
        try:
            text, moment = note["core"]["text"], parse_date(note["createdAt"], UTC)
            long_texts[f"{moment:%a %b %d %H:%M:%S +0000 %Y}", _note_key(text)] = text
        except (KeyError, TypeError, ValueError):
            continue  # the post keeps the text that it has

    def completed(value: Json) -> Json:
        post = value.get("tweet", value)
        # Only its owner can export an archive, so a protected account's own posts are read.
        post["user"] = {**author, **(post.get("user") or {}), "protected": None}
        if "…" in (text := post.get("full_text") or "")[-80:]:
            post["full_text"] = long_texts.get((post.get("created_at"), _note_key(text)), text)
        return post

    return completed


def _note_key(text: str) -> str:
    """An archive links a long text to its cut-off post by nothing but how both begin."""
    return re.sub(r"^(@\w+ )+|https?://\S+|&(amp|lt|gt);|[&<>]", "", text)[:_NOTE_KEY_LENGTH]
