"""One reader for the small tables that users bring: CSV, TSV, xlsx and JSON Lines. No Spark."""

import io
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import Location, locate
from hefspark.tables.delimited import Row, delimited_rows
from hefspark.tables.json_values import document_values, json_layout, value_text
from hefspark.tables.layout import (
    body_rows,
    find_sheet_layout,
    find_text_layout,
    is_blank,
    plain_name,
)
from hefspark.tables.streams import (
    DAMAGE,
    SAMPLE_BYTES,
    Broken,
    as_text,
    decompressed,
    encoding_of,
)
from hefspark.tables.workbook import sheet_rows

__all__ = ["Table", "plain_name", "read_table"]

_MAX_TABLE_BYTES = 512 << 20


@dataclass(frozen=True)
class Table:
    """`rows` holds each row's number in the file and its stripped cells, one for each column."""

    columns: list[str]
    rows: list[tuple[int, list[str]]]


def read_table(path: str | Location, settings: Settings, *, expect: Collection[str] = ()) -> Table:
    """Read a whole table. Any of the lower-case names in `expect` marks the header row."""
    location = locate(path).require_file("table")
    try:
        content = decompressed(io.BytesIO(location.read_bytes())).read(_MAX_TABLE_BYTES + 1)
        if len(content) > _MAX_TABLE_BYTES:
            raise InputError(
                f"{location} is over {_MAX_TABLE_BYTES >> 20} MB. Use a smaller table."
            )
        columns, rows = _parse(content, settings, lambda name: plain_name(name) in expect)
        table = Table(columns, [])
        for number, cells in rows:
            if isinstance(cells, Broken):
                raise InputError(f"{location}, row {number}: {cells.reason}. Correct that row.")
            if not is_blank(cells):
                table.rows.append((number, [cell.strip() for cell in cells]))
    except DAMAGE as error:
        raise InputError(f"Cannot read {location} ({error}). Save it as CSV or xlsx.") from None
    if not columns:
        raise InputError(f"{location} is empty. It needs a header row and rows under it.")
    return table


def _parse(
    content: bytes, settings: Settings, is_expected: Callable[[str], bool]
) -> tuple[list[str], Iterable[Row]]:
    if content.startswith(b"PK\x03\x04"):
        layout = find_sheet_layout(io.BytesIO(content), is_expected)
        return list(layout.columns), body_rows(
            sheet_rows(io.BytesIO(content), layout.sheet), layout
        )
    text = as_text(io.BytesIO(content), encoding_of(content, settings.input.encoding))
    sample = text.read(SAMPLE_BYTES)
    text.seek(0)
    if "\0" in sample[:200].partition("\n")[0]:
        raise OSError("it is not text")
    if json_layout(sample):
        return _json_rows(list(document_values(text)))
    layout = find_text_layout(sample, is_expected)
    return list(layout.columns), body_rows(delimited_rows(text, layout.delimiter), layout)


def _json_rows(values: list[tuple[int, Any]]) -> tuple[list[str], list[Row]]:
    keys = dict.fromkeys(key for _, value in values if isinstance(value, dict) for key in value)

    def cells(value: Any) -> list[str] | Broken:
        if isinstance(value, dict):
            return [value_text(value.get(key)) or "" for key in keys]
        return value if isinstance(value, Broken) else Broken("the record is not a JSON object")

    return [key.strip() for key in keys], [(number, cells(value)) for number, value in values]
