"""Values as people and tools write them, as Arrow arrays of the post schema's types."""

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.tables.dates import MISSING
from hefspark.tables.frames import cell_text
from hefspark.tables.json_values import value_text

ODD_VALUE = (pa.ArrowException, UnicodeError, OverflowError, TypeError)

_NO_TEXT = pa.scalar(None, pa.string())
_YES = pa.array(["true", "t", "yes", "y", "1", "1.0"])
_NO = pa.array(["false", "f", "no", "n", "0", "0.0"])
_MARKUP = {
    r"(?i)</(?:p|blockquote|pre|ul|ol|h\d)>": "\n\n",
    r"(?i)<br\s*/?>|</li>": "\n",
    r"</?[A-Za-z][^<>]*>": "",
    r"\n+$": "",
}


def as_array(values: pa.Array | list[Any]) -> pa.Array:
    """Return text, numbers, booleans or times as they are, and any other values as text."""
    if isinstance(values, list):
        for kind in (pa.string(), pa.bool_(), pa.int64()):
            with suppress(*ODD_VALUE):
                # Arrow would take a float, and so a rounded id, for a whole number.
                if kind != pa.int64() or float not in map(type, values):
                    return pa.array(values, kind)
        texts = (cell_text(v) or None if type(v) is float else value_text(v) for v in values)
        return pa.array(texts, pa.string())
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_array(values.dictionary_decode())
    if pa.types.is_integer(kind) or pa.types.is_timestamp(kind) or kind == pa.bool_():
        return values
    if pa.types.is_floating(kind):
        exact = 2**53 if kind == pa.float64() else 2**24
        return as_array([v if v is None or abs(v) < exact else f"{v:E}" for v in values.tolist()])
    with suppress(*ODD_VALUE):
        return values.cast(pa.string())
    return as_array([v.hex() if type(v) is bytes else cell_text(v) for v in values.tolist()])


def as_text(values: pa.Array | list[Any]) -> pa.Array:
    return as_array(values).cast(pa.string())


def mask_of(condition: pa.Array) -> np.ndarray:
    """Return a boolean array as NumPy's, with false for null."""
    return np.array(condition.fill_null(False))


def blanked(texts: pa.Array, where: pa.Array | np.ndarray) -> pa.Array:
    return pc.if_else(where, _NO_TEXT, texts)


def by_value(texts: pa.Array, convert: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """Apply a Python function once to each distinct text."""
    distinct = texts.dictionary_encode()
    return pa.array(map(convert, distinct.dictionary.tolist()), kind).take(distinct.indices)


def words(values: pa.Array) -> pa.Array:
    """Return values in lower case and without padding, to be compared with known words."""
    return pc.utf8_lower(pc.utf8_trim_whitespace(as_text(values)))


def identifiers(values: pa.Array) -> pa.Array:
    """Return ids as text. One that has been through a float is no id."""
    texts = as_text(values)
    if pc.all(pc.ascii_is_decimal(texts), min_count=0).as_py():
        return texts
    texts = pc.utf8_trim_whitespace(texts)
    is_damaged = pc.match_substring_regex(texts, r"^\d([.,]\d+[eE]\+?|[eE]\+)\d+$|^\d{16,}[.,]0+$")
    texts = blanked(texts, pc.or_(is_damaged, pc.is_in(pc.ascii_lower(texts), pa.array(MISSING))))
    # What keeps a spreadsheet off a long number: '123, ="123", rtweet's x12345; and 123.0.
    dressed = r"""^(?:'|="|tweet_id:)(\d+)"?$|^(\d+)[.,]0+$|^x(\d{5,})$"""
    return pc.replace_substring_regex(texts, dressed, r"\1\2\3")


def booleans(values: pa.Array) -> pa.Array:
    if values.type == pa.bool_():
        return values
    texts = words(values)
    return pc.if_else(pc.is_in(texts, _YES), True, pc.if_else(pc.is_in(texts, _NO), False, None))


def counts(values: pa.Array) -> pa.Array:
    """Return whole numbers, so 1,234 and 1.234 both mean a thousand and more."""
    with suppress(*ODD_VALUE):
        return values.cast(pa.int64())
    return by_value(as_text(values), _count, pa.int64())


def _count(text: str) -> int | None:
    with suppress(ValueError, OverflowError):
        number = int(float(re.sub(r"[,，.\s'’](?=\d{3}(\D|$))|[.,]0+$", "", text)))
        return number if abs(number) < 2**63 else None
    return None


def hashtag_cells(values: pa.Array | list[Any]) -> pa.Array:
    """Return lists of tags as words parted by spaces. An empty list is one space."""
    if isinstance(values, pa.Array) and not pa.types.is_nested(values.type):
        return as_text(values)
    lists = values if isinstance(values, list) else values.tolist()
    if list not in map(type, lists):
        return as_text(lists)
    return as_text([(_tag_names(v) or " ") if isinstance(v, list) else v for v in lists])


def _tag_names(tags: list[Any]) -> str:
    names = []
    for tag in tags:
        if isinstance(tag, dict):  # a tag, a mention, or one of Bluesky's facets
            is_tag = tag.get("type") in (None, "Hashtag")
            name = tag.get("text") or tag.get("tag") or tag.get("name") if is_tag else None
            tag = name or _tag_names(tag.get("features") or [])
        names.append(str(tag or ""))
    return " ".join(names)


def hashtag_lists(cells: pa.Array) -> pa.Array:
    return by_value(cells, _tags, pa.list_(pa.string()))


def _tags(cell: str) -> list[str]:
    if "{" in cell:
        return re.findall(r"""(?:text|tag|name)["']: *["']#?([^"']+)""", cell)
    return re.findall(r"""[^\s,;|、#＃\[\]"']+""", cell)


def plain_text(texts: pa.Array, markup: str) -> pa.Array:
    """Remove a layout's markup. Twitter escapes three signs only, so `&copy=1` was typed."""
    if markup == "html":  # servers send sanitised HTML, in which every `<` of the text is escaped
        for pattern, replacement in _MARKUP.items():
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return by_value(texts, html.unescape, pa.string())
    for entity in ("&lt;", "&gt;", "&amp;") if markup else ():
        texts = pc.replace_substring(texts, entity, html.unescape(entity))
    return texts


def without_tags(text: str) -> str:
    return re.sub("</?a[^>]*>", "", text)


def without_twarc_escapes(cell: str) -> str:
    """twarc-csv escapes line breaks; its early versions wrote each text as a JSON string."""
    if cell.startswith('"') and cell.endswith('"') and cell.isascii():
        with suppress(ValueError):
            return value_text(json.loads(cell)) or ""
    return cell.replace("\\n", "\n")
