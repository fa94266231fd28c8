"""Rows of CSV and TSV, streamed, where a stray quote costs one row at most."""

import csv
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


def delimited_rows(text: IO[str], delimiter: str) -> Iterator[Row]:
    """Each row with the number of the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = enumerate(bounded_lines(text), 1)
    held: tuple[int, str | Broken] | None = None
    while current := held or next(lines, None):
        held = None
        number, line = current
        if isinstance(line, Broken) or '"' not in line:
            yield number, _single(line, delimiter)
            continue
        taken = [current]
        cells = _parse(_continued(line, lines, taken), delimiter)
        if cells is not None and not (delimiter == "\t" and _are_rows(taken, len(cells))):
            yield number, _checked(cells, "".join(cells))
            continue
        # The quote that ended the attempt may well open a sound row, so its line starts afresh.
        held = taken.pop() if len(taken) > 1 else None
        for number, line in taken:
            yield number, _single(line, delimiter)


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


def _are_rows(lines: list[tuple[int, str | Broken]], width: int) -> bool:
    """In TSV with no quoting, one post may begin with a quote and a later one end with one."""
    if len(lines) < 2 or width < 2:
        return False
    rows = [str(line).split("\t") for _, line in lines]
    are_numbered = all(row[0].isdigit() for row in rows)
    return all(len(row) == width for row in rows) and (are_numbered or len(rows) > 2)


def _parse(lines: Iterator[str], delimiter: str, **dialect: Any) -> list[str] | None:
    first = next(lines)
    dialect["skipinitialspace"] = f'{delimiter} "' in first and f'{delimiter}"' not in first
    try:
        return next(csv.reader(chain([first], lines), delimiter=delimiter, strict=True, **dialect))
    except csv.Error:
        return None


def _single(line: str | Broken, delimiter: str) -> list[str] | Broken:
    """One line as a row, though its quotes may follow no standard."""
    if isinstance(line, Broken):
        return line
    if '"' in line:
        # Spark's own CSV writer puts a backslash before a quote.
        dialect = {"escapechar": "\\", "doublequote": False} if '\\"' in line else {}
        if cells := _parse(iter([line]), delimiter, **dialect):
            return _checked(cells, line)
        if delimiter != "\t" and line.count('"') % 2:  # TSV is often written with no quoting
            return _STRAY_QUOTE
    return _checked(line.rstrip("\r\n").split(delimiter), line)


def _checked(cells: list[str], content: str) -> list[str] | Broken:
    return Broken(UNDECODABLE) if has_bad_bytes(content) else cells
