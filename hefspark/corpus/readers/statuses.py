"""Lines of API v1.1, the bulk format, read without a dict for each post.

The chunks give the same posts as those of `PayloadReader`, at a fraction of the cost.
"""

import sys
from collections import defaultdict
from functools import cache
from itertools import repeat
from typing import Any

import msgspec
import pyarrow as pa

from hefspark.corpus.readers.chunks import Chunk
from hefspark.corpus.readers.columns import spelled_out
from hefspark.corpus.readers.layouts import TWITTER_V1

# The layout's own names, and those among the usual ones that a status may have.
_NAMES = tuple(
    spelled_out(
        " ".join(TWITTER_V1.fields.values()) + " created_at source conversation_id_str visibility "
        "recipient_id{,_str} retweeted_status.{id_str,user.protected} "
        "user.{screen_name,description,created_at,verified,protected} "
        "user.{followers,friends,listed,statuses,favourites}_count"
    )
)


class _Hashtag(msgspec.Struct, gc=False):
    text: str = ""


def _struct(names: list[str]) -> type:
    inner = defaultdict[str, list[str]](list)
    for name in names:
        first, _, rest = name.partition(".")
        inner[first] += [rest] if rest else []
    kinds: dict[str, Any] = {"hashtags": tuple[_Hashtag, ...] | None}
    kinds |= {name: _struct(rest) | None for name, rest in inner.items() if rest}
    fields = [(name, kinds.get(name, Any), None) for name in inner]
    return msgspec.defstruct("Status", fields, gc=False)


_decode: Any = msgspec.json.Decoder(_struct(list(_NAMES))).decode


def usual_status(line: bytes) -> Any | None:
    """Return the line as a status, if it is one with nothing unusual about it."""
    try:
        status = _decode(line) if b'"id_str"' in line else None
    except (ValueError, RecursionError):
        return None
    is_usual = status and status.id_str and status.user and (status.text or status.full_text)
    return status if is_usual else None


def status_chunk(statuses: dict[int, Any]) -> Chunk:
    """Return the statuses, which are keyed by their lines, by column."""

    @cache
    def column(name: str) -> Any:
        outer, _, own = name.rpartition(".")
        owners = column(outer) if outer else statuses.values()
        if isinstance(owners, pa.Array) or not any(owners):
            return pa.nulls(len(statuses), pa.string())
        values = list(map(getattr, owners, repeat(sys.intern(own)), repeat(None)))
        if own != "hashtags":
            return values
        return [" ".join([t.text for t in v]) if v else None if v is None else " " for v in values]

    return Chunk(list(statuses), _NAMES, column)
