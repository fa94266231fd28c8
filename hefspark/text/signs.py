"""What a post shows besides words, as features for a model: its emoji and the sites it links to."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.pieces import each, expand
from hefspark.text.word_lists import respellings

_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"  # without the skin tones
_SIGN = re.compile(rf"([{_EMOJI}])|://([a-z0-9.-]+)")


def signs(texts: pa.Array) -> pa.ListArray:
    """Each raw text's emoji, and a name such as "//youtube" for each link to a well-known site.

    Other sites are left out, because a personal one names its owner.
    """
    sites = "|".join(map(re.escape, respellings("sites")))
    has_sign = pc.match_substring_regex(texts, f"[{_EMOJI}]|[/.](?:{sites})/").fill_null(False)
    chunks = pc.ascii_split_whitespace(pc.if_else(has_sign, texts.cast(pa.string()), ""))
    return expand(chunks, each(_chunk_signs))


def _chunk_signs(chunk: str) -> list[str]:
    found = (emoji or _site(host) for emoji, host in _SIGN.findall(chunk))
    return list(dict.fromkeys(filter(None, found)))


def _site(host: str) -> str | None:
    labels, sites = host.split("."), respellings("sites")
    name = sites.get(".".join(labels[-2:])) or sites.get(".".join(labels[-3:]))
    return name and f"//{name}"
