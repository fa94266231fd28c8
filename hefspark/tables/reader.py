"""From a side file or a DataFrame to a `Table`, within limits that keep it small in memory."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, cast

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import Location, Place, locate
from hefspark.tables.delimited import DELIMITERS, Row, delimited_rows
from hefspark.tables.frames import TableInput, frame_rows, is_frame, is_parquet, parquet_rows
from hefspark.tables.json_values import document_values, json_layout, value_text
from hefspark.tables.layout import Layout, body_rows, find_sheet_layout, find_text_layout, is_blank
from hefspark.tables.names import name_key
from hefspark.tables.streams import (
    DAMAGE,
    SAMPLE_BYTES,
    Broken,
    as_text,
    decompressed,
    encoding_of,
)
from hefspark.tables.table import Table
from hefspark.tables.workbook import sheet_rows

MAX_BYTES = 100 << 20
MAX_ROWS = 1 << 20  # as many as Excel holds
MAX_CELLS = 20_000_000

_LAST_HEADER_ROW_OF_A_LIST = 4

Arrange = Callable[[Layout, Iterator[Row]], tuple[list[str], Iterable[Row]]]
"""Gives a file's column names and its rows under them, from its layout and all of its rows."""


def read_table(
    given: TableInput,
    settings: Settings,
    *,
    expect: Collection[str] = (),
    headerless: bool = False,
    what: str = "table",
) -> Table:
    """Read CSV, TSV, xlsx, JSON, Parquet or a DataFrame. `what` names it in messages.

    Any of the names in `expect`, bare or numbered, marks the header row. If no row has one, the
    first row is the header, unless the file may be `headerless`.
    """
    is_expected = _is_among(expect)

    def arrange(layout: Layout, rows: Iterator[Row]) -> tuple[list[str], Iterable[Row]]:
        if headerless and not any(map(is_expected, layout.columns)):
            first = (layout.header_row, list(layout.columns))
            return [""] * len(layout.columns), chain([first], body_rows(rows, layout))
        return list(layout.columns), body_rows(rows, layout)

    return _read(given, settings, what, is_expected, arrange)


def read_list(
    given: TableInput, settings: Settings, names: Collection[str] = (), what: str = "list"
) -> list[str]:
    """Read words or phrases: the column with one of these `names`, or else every cell."""
    return [word for entries in read_lists(given, settings, [names], what) for word in entries]


def read_lists(
    given: TableInput, settings: Settings, names: list[Collection[str]], what: str = "list"
) -> list[list[str]]:
    """Read a list for each group of column names. A file with no header is all the first list."""
    is_expected = _is_among([name for group in names for name in group])

    def arrange(layout: Layout, rows: Iterator[Row]) -> tuple[list[str], Iterable[Row]]:
        # Further down, "word" is one of the words.
        if layout.header_row <= _LAST_HEADER_ROW_OF_A_LIST and any(
            map(is_expected, layout.columns)
        ):
            return list(layout.columns), body_rows(rows, layout)
        return [""], ((n, c if isinstance(c, Broken) else ["\n".join(c)]) for n, c in rows)

    table = _read(given, settings, what, is_expected, arrange)
    columns = [[column for _, column in table.numbered(*group)] for group in names]
    if not any(columns):
        columns[0] = [*map(table.column, range(len(table.columns)))]
    return [[word for c in group for cell in c.lists() for word in cell] for group in columns]


def _is_among(names: Collection[str]) -> Callable[[str], bool]:
    keys = set(map(name_key, names)) - {""}
    return lambda name: (key := name_key(name[:200])) in keys or key.rstrip("0123456789") in keys


def _read(
    given: TableInput,
    settings: Settings,
    what: str,
    is_expected: Callable[[str], bool],
    arrange: Arrange,
) -> Table:
    if is_frame(given):
        return _table(*frame_rows(given, MAX_ROWS + 1), f"The DataFrame given as {what}", settings)
    location = locate(cast(Place, given))
    try:
        if is_parquet(location):
            columns, rows = parquet_rows(location)
            return _table(columns, rows, str(location), settings)
        names, body = _parse(_content(location.require_file(what)), settings, is_expected, arrange)
        return _table(names, body, str(location), settings)
    except (*DAMAGE, ValueError) as error:  # Arrow's errors are ValueErrors
        raise InputError(f"Cannot read {location} ({error}). Save it as CSV or xlsx.") from None


def _content(location: Location) -> bytes:
    content = location.head(MAX_BYTES + 1)
    if len(content) <= MAX_BYTES:
        content = decompressed(io.BytesIO(content)).read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise _too_large(str(location), f"{MAX_BYTES >> 20} MB")
    if max(map(content.count, DELIMITERS.encode())) > MAX_CELLS:  # they could all be on one row
        raise _too_large(str(location), f"{MAX_CELLS:,} cells")
    return content


def _parse(
    content: bytes, settings: Settings, is_expected: Callable[[str], bool], arrange: Arrange
) -> tuple[list[str], Iterable[Row]]:
    if content.startswith(b"PK\x03\x04"):
        layout = find_sheet_layout(io.BytesIO(content), is_expected)
        return arrange(layout, sheet_rows(io.BytesIO(content), layout.sheet))
    text = as_text(io.BytesIO(content), encoding_of(content, settings.input.encoding))
    sample = text.read(SAMPLE_BYTES)
    text.seek(0)
    if "\0" in sample[:200].partition("\n")[0]:
        raise OSError("it is not text")
    if json_layout(sample):
        return _json_rows(list(islice(document_values(text), MAX_ROWS + 1)))
    layout = find_text_layout(sample, is_expected)
    return arrange(layout, delimited_rows(text, layout.delimiter))


def _json_rows(values: list[tuple[int, Any]]) -> tuple[list[str], Iterator[Row]]:
    keys = dict.fromkeys(key for _, value in values if isinstance(value, dict) for key in value)

    def cells(value: Any) -> list[str] | Broken:
        if isinstance(value, dict):
            return [value_text(value.get(key)) or "" for key in keys]
        return value if isinstance(value, Broken) else Broken("the record is not a JSON object")

    return list(keys), ((number, cells(value)) for number, value in values)


def _table(columns: list[str], rows: Iterable[Row], source: str, settings: Settings) -> Table:
    if not columns:
        raise InputError(f"{source} is empty. It needs a header row and rows under it.")
    table, characters = Table([name.strip() for name in columns], [], source, settings), 0
    for count, (number, cells) in enumerate(rows, 1):
        if isinstance(cells, Broken):
            raise InputError(f"{source}, row {number}: {cells.reason}. Correct that row.")
        characters += sum(map(len, cells))
        if count > MAX_ROWS:
            raise _too_large(source, f"{MAX_ROWS:,} rows")
        if count * len(columns) > MAX_CELLS:
            raise _too_large(source, f"{MAX_CELLS:,} cells")
        if characters > MAX_BYTES:
            raise _too_large(source, f"{MAX_BYTES >> 20} MB")
        if not is_blank(cells):
            table.rows.append((number, [cell.strip() for cell in cells]))
    return table


def _too_large(source: str, limit: str) -> InputError:
    return InputError(f"{source} is over the limit of {limit} for a table. Use a smaller one.")
