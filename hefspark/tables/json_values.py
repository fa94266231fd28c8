"""JSON values from lines or from a document of any size, one at a time."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import IO, Any

import msgspec

from hefspark.tables.streams import (
    CUT_OFF,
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
_LIST_OF_OBJECTS = re.compile(r'"([^"]{1,40})"\s*:\s*\[\s*(?=\{)')
_NEXT_OBJECT = re.compile(r'[,}\n][ \t]{0,80}(?=\{\s{0,80}")')
_COMMA = re.compile(r"\s*,\s*(?=\{)")
_INNER_LIST_END = re.compile(r'\s*\]\s*(?:,\s*"|\})')
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_FAST = msgspec.json.Decoder()


def json_layout(sample: str) -> str | None:
    """Return `lines` if each line stands alone, `document` for other JSON, else None."""
    if SCRIPT_PREFIX.match(sample):
        return "document"
    lines = [line.rstrip() for line in sample.split("\n", 200)[:200] if line.strip()]
    whole = sum(bool(_FIRST_KEY.match(line.lstrip())) and line.endswith("}") for line in lines)
    is_document = _DOCUMENT_START.match(sample[:1000]) is not None
    is_spread = is_document and (
        len(lines) == 1 or lines[0].lstrip()[0] == "[" or lines[0][-1] in "{[,"
    )
    if whole and 2 * whole >= len(lines) and not is_spread and "}\r{" not in lines[0]:
        return "lines"
    return "document" if is_document else None


def line_values(line: bytes) -> list[Any]:
    """Return what one UTF-8 line holds: nothing, a value, several run together, or Broken."""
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


def document_values(text: IO[str], lists: Collection[str] = ()) -> Iterator[tuple[int, Any]]:
    """Yield the values in and between top-level arrays, each with the line on which it starts.

    An object that is broken or too large gives the elements of its list, if `lists` names it.
    """
    window, is_inside = _Window(text), False
    keys: Collection[str] = ()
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
            fault = getattr(error, "pos", window.position)
            inner = _LIST_OF_OBJECTS.finditer(window.text, window.position, fault + 1)
            start = next((found.end() for found in inner if found[1] in lists), None)
            if start and not is_inside:
                window.advance(start)
                is_inside = True
                continue
            yield window.line, Broken(TOO_BIG) if is_too_big else _broken(error)
            window.pass_record(fault, keys, is_inside)
        else:
            is_garbled = window.has_bad_bytes and has_bad_bytes(window.text[window.position : end])
            yield window.line, Broken(UNDECODABLE) if is_garbled else value
            window.advance(end)
            keys = value.keys() if isinstance(value, dict) else ()
            if is_inside and _INNER_LIST_END.match(window.text, end):
                window.pass_to(re.compile(r"\n(?=\{)"))  # what follows the list is no record
                is_inside = False


def value_text(value: Any) -> str | None:
    """Return a value as a cell's text, with half a surrogate pair replaced."""
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Window:
    """The part of a document that is being read."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._ended: Exception | None = None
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
        except CUT_OFF as error:  # what came before the cut is still good
            self._ended = error
        if not any(chunks) and not self._ended:
            return False
        self.text, self.position = "".join([self.text[self.position :], *chunks]), 0
        self.has_bad_bytes = has_bad_bytes(self.text)
        return True

    def find_value(self) -> bool:
        while True:
            self.advance(_next_value(self.text, self.position))
            if self.left or not self.extend():
                return bool(self.left)

    def pass_to(self, pattern: re.Pattern[str]) -> bool:
        """Go to the end of the next match, or of the document if there is none."""
        while not (found := pattern.search(self.text, self.position)):
            self.advance(max(self.position, len(self.text) - 300))
            if not self.extend():
                self.advance(len(self.text))
                return False
        self.advance(found.end())
        return True

    def pass_record(self, fault: int, keys: Collection[str], is_inside: bool) -> None:
        """Go on to the object after a broken one. `keys` are those of the last sound one."""
        first_key = _FIRST_KEY.match(self.text, self.position)
        left_at_fault, text = len(self.text) - fault, self.text
        self.advance(self.position + 1)
        while self.pass_to(_NEXT_OBJECT):
            run, end = self._objects_ahead()
            if any(_are_alike(found.keys(), keys) for found in run):
                return
            # A missing quote is noticed only inside the next object's first key.
            is_past_fault = self.text is not text or self.left <= left_at_fault + 100
            begins_alike = bool(first_key and self.text.startswith(first_key[0], self.position))
            is_nested = _INNER_LIST_END.match(self.text, end) and not (is_inside and begins_alike)
            if is_past_fault and not is_nested:
                return
            self.advance(end if is_nested else self.position)

    def _objects_ahead(self) -> tuple[list[dict[str, Any]], int]:
        """Some objects that follow one another from here, and where the last one ends."""
        run, start, end = [], self.position, self.position
        with suppress(ValueError, RecursionError):
            for _ in range(100):
                value, end = _LENIENT.raw_decode(self.text, start)
                run.append(value)
                if not (comma := _COMMA.match(self.text, end)):
                    break
                start = comma.end()
        return run, end


def _are_alike(keys: Collection[str], others: Collection[str]) -> bool:
    shared, either = len({*keys} & {*others}), len({*keys, *others})
    return shared == either or (shared > 1 and 2 * shared >= either)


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
