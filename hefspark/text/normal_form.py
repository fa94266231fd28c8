"""The one normalisation that training and scoring share."""

import html
import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

LINK = r"(?i:https?://|\bwww\.[a-z0-9]|\bpic\.twitter\.com/|\bt\.co/)[!-~]*"
# With a Mastodon server or a Bluesky domain. An e-mail address has no boundary before its @.
MENTION = r"\B@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*"

_REMOVED = rf"{LINK}|{MENTION}|[\x00-\x09\x0b-\x1f]"
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text_array(texts: Iterable[str | None]) -> pa.Array:
    """Python strings as Arrow's, which cannot hold half a surrogate pair."""
    return pa.array([text and _SURROGATE.sub("\ufffd", text) for text in texts], pa.string())


def clean(texts: pa.Array) -> pa.Array:
    """NFKC text with no entities, links, mentions or control characters; null becomes empty."""
    texts = texts.cast(pa.string()).fill_null("")
    # Tables made from API output often keep its entities, and "amp" must not become a term.
    escaped = pc.match_substring_regex(texts, r"&#?\w+;")
    unescaped = as_text_array(map(html.unescape, texts.filter(escaped).to_pylist()))
    texts = pc.replace_with_mask(texts, escaped, unescaped)
    wide = pc.invert(pc.string_is_ascii(texts))
    texts = pc.replace_with_mask(texts, wide, pc.utf8_normalize(texts.filter(wide), "NFKC"))
    return pc.replace_substring_regex(texts, _REMOVED, " ")
