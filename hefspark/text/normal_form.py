"""The one normalisation that training and scoring share."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.mask import as_text_array as as_text_array
from hefspark.text.mask import unescape

LINK = r"(?i:https?://|\bwww\.[a-z0-9]|\bpic\.twitter\.com/|\bt\.co/)[!-~]*"
# With a Mastodon server or a Bluesky domain. An e-mail address has no boundary before its @.
MENTION = r"\B@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*"

_REMOVED = rf"{LINK}|{MENTION}|[\x00-\x09\x0b-\x1f]"


def nfkc(texts: pa.Array) -> pa.Array:
    """Unicode's form NFKC. Arrow's own leaves voicing marks and accents apart before version 26."""
    wide = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    normal = [unicodedata.normalize("NFKC", text) for text in texts.filter(wide).to_pylist()]
    return pc.replace_with_mask(texts, wide, pa.array(normal, texts.type))


def clean(texts: pa.Array) -> pa.Array:
    """NFKC text with no entities, links, mentions or control characters; null becomes empty."""
    normal = nfkc(unescape(texts.cast(pa.string()).fill_null("")))
    return pc.replace_substring_regex(normal, _REMOVED, " ")
