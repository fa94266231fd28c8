"""Rows of CSV and TSV, streamed, where a stray quote costs one row at most."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from hefspark.tables.streams import (
    MAX_RECORD_BYTES,
    UNDECODABLE,
    Broken,
    bounded_lines,
    has_bad_bytes,
)

DELIMITERS = ",\t;|"
Row = tuple[int, list[str] | Broken]

_STRAY_QUOTE = Broken("a quote is opened and not closed")
_NUMBER_OR_DATE = re.compile(r'"?[\d\s:/.+TZ-]*\d[\d\s:/.+TZ-]*"?')


def delimited_rows(text: IO[str], delimiter: str, width: int = 0) -> Iterator[Row]:
    """Yield each row with the number of the line on which it starts.

    Given the `width` of the table, a line with faulty quotes is read if it has that many cells.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = enumerate(bounded_lines(text), 1)
    held: tuple[int, str | Broken] | None = None
    while current := held or next(lines, None):
        held = None
        number, line = current
        if isinstance(line, Broken) or '"' not in line:
            yield number, _single(line, delimiter, width)
            continue
        taken = [current]
        cells = _parse(_continued(line, lines, taken), delimiter)
        if cells is not None and not _are_rows(taken, delimiter, width or len(cells)):
            yield number, _checked(cells, "".join(cells))
            continue
        # The quote that ended the attempt may well open a sound row, so its line starts afresh.
        held = taken.pop() if len(taken) > 1 else None
        for number, line in taken:
            yield number, _single(line, delimiter, width)


def _continued(
    first: str, lines: Iterator[tuple[int, str | Broken]], taken: list[tuple[int, str | Broken]]
) -> Iterator[str]:
    yield first
    size = 0
    for number, line in lines:
        taken.append((number, line))
        size += len(line) + 100  # what holding a line costs
        if isinstance(line, Broken) or size > MAX_RECORD_BYTES:
            return
        yield line


def _are_rows(lines: list[tuple[int, str | Broken]], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted cell are really rows between two stray quotes."""
    if len(lines) < 2 or width < 2:
        return False
    rows = [str(line).strip("\r\n").split(delimiter) for _, line in lines if str(line).strip()]
    first, last = rows[0], rows[-1]
    if len(rows) < 2 or min(len(first), len(last)) < width:
        return False
    if delimiter == "\t" and len(rows) > 2 and all(len(row) == width for row in rows):
        return True  # TSV is often written with no quoting
    if re.match(r"\d{1,3},\d{3}\b", str(lines[-1][1])):
        return False  # a price
    # The lines with the two quotes then have a number or a date in the same column.
    shortest = 1 if len(first) == len(last) == width else 8
    pairs = [(first[place], last[place]) for place in range(-width, width)]
    return any(
        all(map(_NUMBER_OR_DATE.fullmatch, (a, b)))
        and len(a) >= shortest
        and abs(len(a) - len(b)) < 3
        for a, b in pairs
    )


def _parse(lines: Iterator[str], delimiter: str, **dialect: Any) -> list[str] | None:
    first = next(lines)
    dialect["skipinitialspace"] = f'{delimiter} "' in first and f'{delimiter}"' not in first
    try:
        return next(csv.reader(chain([first], lines), delimiter=delimiter, strict=True, **dialect))
    except csv.Error:
        return None


def _single(line: str | Broken, delimiter: str, width: int) -> list[str] | Broken:
    """One line as a row, though its quotes may follow no standard."""
    if isinstance(line, Broken):
        return line
    cells = line.rstrip("\r\n").split(delimiter)
    if '"' in line:
        # Spark's own CSV writer puts a backslash before a quote.
        dialect = {"escapechar": "\\", "doublequote": False} if '\\"' in line else {}
        quoted = _parse(iter([line]), delimiter, **dialect)
        if quoted := quoted or _with_bare_quotes(line, delimiter, width):
            return _checked(quoted, line)
        if delimiter != "\t" and line.count('"') % 2 and len(cells) != width:
            return _STRAY_QUOTE
    return _checked(cells, line)


def _with_bare_quotes(line: str, delimiter: str, width: int) -> list[str] | None:
    """The cells of a row whose writer put quotes around a text but left those within it."""
    pieces = line.rstrip("\r\n").split(delimiter)
    opening = next((n for n, piece in enumerate(pieces) if piece.startswith('"')), None)
    surplus = len(pieces) - width
    if opening is None or not width or surplus < 0:
        return None
    # The delimiters that are too many belong to the first quoted cell that can hold them.
    for start in range(opening, width):
        cell = delimiter.join(pieces[start : start + surplus + 1])
        cells = [*pieces[:start], cell, *pieces[start + surplus + 1 :]]
        is_open = not surplus or not re.fullmatch('"[^"]*"', pieces[start])
        are_closed = all(_is_quoted(c) or not c.startswith('"') for c in cells)
        if _is_quoted(cell) and is_open and are_closed:
            return [c[1:-1] if _is_quoted(c) else c for c in cells]
    return None


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _checked(cells: list[str], content: str) -> list[str] | Broken:
    return Broken(UNDECODABLE) if has_bad_bytes(content) else cells
