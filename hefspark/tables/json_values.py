"""JSON values from lines or from a document of any size, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from hefspark.tables.streams import (
    MAX_RECORD_BYTES,
    SAMPLE_BYTES,
    TOO_BIG,
    UNDECODABLE,
    Broken,
    has_bad_bytes,
)

SCRIPT_PREFIX = re.compile(r"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=")

TOO_DEEP = Broken("the JSON is nested too deeply")
_DOCUMENT_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=\[)\s*\]\s*$)')
_BETWEEN_VALUES = re.compile(r"[\s,;\[\]\ufeff\x1a\x1e]*")
_FIRST_KEY = re.compile(r'\{\s*"[^"]{0,100}"')
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_FAST = msgspec.json.Decoder()


def json_layout(sample: str) -> str | None:
    """`lines` if each line stands alone, `document` for other JSON, else None."""
    if SCRIPT_PREFIX.match(sample):
        return "document"
    lines = [line.rstrip() for line in sample.split("\n", 200)[:200] if line.strip()]
    whole = sum(bool(_FIRST_KEY.match(line.lstrip())) and line.endswith("}") for line in lines)
    is_document = _DOCUMENT_START.match(sample[:1000]) is not None
    is_spread = is_document and (lines[0].lstrip()[0] == "[" or lines[0][-1] in "{[,")
    if whole and 2 * whole >= len(lines) and not is_spread and "}\r{" not in lines[0]:
        return "lines"
    return "document" if is_document else None


def line_values(line: bytes) -> list[Any]:
    """What one UTF-8 line holds: nothing, a value, several run together, or Broken."""
    try:
        return [_FAST.decode(line)]
    except RecursionError:
        return [TOO_DEEP]
    except ValueError:
        text = line.decode(errors="surrogateescape")  # the slower parser forgives more
    if has_bad_bytes(text):
        return [Broken(UNDECODABLE)]
    values: list[Any] = []
    position = 0
    while (position := _next_value(text, position)) < len(text):
        try:
            value, position = _LENIENT.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            return [*(v for v in values if isinstance(v, dict)), _broken(error)]
        values.append(value)
    return values


def document_values(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """The values in and between top-level arrays, each with the line on which it starts."""
    window = _Window(text)
    if prefix := SCRIPT_PREFIX.match(window.text):
        window.advance(prefix.end())
    while window.find_value():
        try:
            value, end = _LENIENT.raw_decode(window.text, window.position)
        except (ValueError, RecursionError) as error:
            is_cut = _may_be_cut(error, len(window.text))
            is_too_big = is_cut and window.left >= MAX_RECORD_BYTES
            if is_cut and not is_too_big and window.extend():
                continue
            yield window.line, Broken(TOO_BIG) if is_too_big else _broken(error)
            window.pass_record()
        else:
            is_garbled = window.has_bad_bytes and has_bad_bytes(window.text[window.position : end])
            yield window.line, Broken(UNDECODABLE) if is_garbled else value
            window.advance(end)


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 3) -> dict[str, Any]:
    """Nested objects as dotted names, such as `user.screen_name`."""
    flat = {}
    for key, value in record.items():
        flat[prefix + key] = value
        if depth and isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{key}.", depth - 1))
    return flat


def value_text(value: Any) -> str | None:
    """A value as a cell's text, with half a surrogate pair replaced."""
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Window:
    """The part of a document that is being read."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._ended: EOFError | None = None
        self.text, self.position, self.line, self.has_bad_bytes = "", 0, 1, False
        self.extend()

    @property
    def left(self) -> int:
        return len(self.text) - self.position

    def advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def extend(self) -> bool:
        """Read on, at least doubling what is left so that retries stay linear."""
        if self._ended:
            raise self._ended
        chunks: list[str] = []
        try:
            while len(chunks) * 4096 < max(SAMPLE_BYTES, self.left):
                chunks.append(self._stream.read(4096))
        except EOFError as error:  # what came before the cut is still good
            self._ended = error
        if not any(chunks) and not self._ended:
            return False
        start = max(self.position - 80, 0)  # keeps the indentation
        self.text, self.position = "".join([self.text[start:], *chunks]), self.position - start
        self.has_bad_bytes = has_bad_bytes(self.text)
        return True

    def find_value(self) -> bool:
        while True:
            self.advance(_next_value(self.text, self.position))
            if self.left or not self.extend():
                return bool(self.left)

    def pass_record(self) -> None:
        """Go on to the next object that begins as this one does."""
        _, newline, indent = self.text[max(self.position - 80, 0) : self.position].rpartition("\n")
        key = _FIRST_KEY.match(self.text, self.position)
        if (newline or not indent) and not indent.strip():
            start = re.compile(rf"\n{indent}(?=\{{)")
        else:
            opening = re.escape(key[0]) if key else r"\{"
            start = re.compile(rf"[,}}\n]\s{{0,80}}(?={opening})")
        while not (found := start.search(self.text, self.position)):
            self.advance(max(self.position, len(self.text) - 300))
            if not self.extend():
                self.advance(len(self.text))
                return
        self.advance(found.end())


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _may_be_cut(error: Exception, length: int) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos > length - 16
    )


def _broken(error: Exception) -> Broken:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    detail = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return Broken(f"not valid JSON: {re.sub('( starting)? at$', '', detail)}")
