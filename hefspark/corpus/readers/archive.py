"""A Twitter/X account archive: which files are its posts, and what the others add to them."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from datetime import UTC
from typing import Any

from hefspark.corpus.readers.sources import ArchiveContext
from hefspark.corpus.readers.twitter import note_key
from hefspark.tables.dates import parse_date
from hefspark.tables.json_values import document_values
from hefspark.tables.streams import as_text

_POSTS_FILE = re.compile(r"(?P<root>(?:.*?/)??)(?:data/)?tweets?(?:-part\d+)?\.js")


def posts_files(paths: Collection[str]) -> dict[str, str]:
    """Each posts file among the paths, with the folder that is its archive."""
    return {path: found["root"] for path in paths if (found := _POSTS_FILE.fullmatch(path))}


def archive_context(
    posts_file: str, paths: Collection[str], read: Callable[[str], bytes]
) -> ArchiveContext:
    """The author, and the whole texts of long posts, from the files beside `posts_file`."""

    def entries(name: str, key: str) -> Iterator[dict[str, Any]]:
        path = re.sub(r"[^/]*$", name, posts_file, count=1)
        content = read(path) if path in paths else b""
        for _, value in document_values(as_text(io.BytesIO(content), "utf_8")):
            if isinstance(value, dict) and isinstance(value.get(key), dict):
                yield value[key]

    account = next(entries("account.js", "account"), {})
    profile = next(entries("profile.js", "profile"), {})
    author = {
        "user_id": account.get("accountId"),
        "screen_name": account.get("username"),
        "user_created_at": account.get("createdAt"),
        "profile": (profile.get("description") or {}).get("bio"),
    }
    long_texts = {}
    for note in entries("note-tweet.js", "noteTweet"):
        try:
            text, moment = note["core"]["text"], parse_date(note["createdAt"], UTC)
            long_texts[f"{moment:%a %b %d %H:%M:%S +0000 %Y}|{note_key(text)}"] = text
        except (KeyError, TypeError, ValueError):
            continue  # the post keeps the text that it has
    return ArchiveContext({name: value for name, value in author.items() if value}, long_texts)
