"""Rows of an Excel workbook, and of the HTML or XML tables that programs save as .xls."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from itertools import islice
from typing import IO, Any, NamedTuple

from hefspark.tables.delimited import Row
from hefspark.tables.streams import MAX_RECORD_BYTES, SAMPLE_BYTES, zip_member

MARKUP_TABLE = re.compile(r"(?is)\s*<.*?<(?:\w+:)?table[\s>]")

_EXACT_NUMBERS = 10**15  # Excel keeps fifteen digits
_EXCEL_ROWS, _EXCEL_COLUMNS = 1 << 20, 1 << 14


class Sheet(NamedTuple):
    name: str
    is_visible: bool
    first_rows: list[Row]


def is_workbook(file: IO[bytes]) -> bool:
    return "xl/workbook.xml" in zipfile.ZipFile(file).namelist()


def sheets_of(file: IO[bytes], rows: int) -> list[Sheet]:
    """Return every sheet with its first rows. Raises OSError for a damaged workbook."""
    with _pages(file) as pages:
        return [
            Sheet(p.title, p.sheet_state == "visible", [*islice(_rows(p), rows)]) for p in pages
        ]


def sheet_rows(file: IO[bytes], sheet: int) -> Iterator[Row]:
    """Yield the rows of one sheet, as text. Raises OSError for a damaged workbook."""
    with _pages(file) as pages:
        for page in pages[sheet : sheet + 1]:
            yield from _rows(page)


def markup_rows(text: IO[str]) -> Iterator[Row]:
    """Yield the rows of the tables in HTML, or in the XML of Excel 2003."""
    parser, number = _TableParser(), 0
    while chunk := text.read(max(1 << 16, len(parser.rawdata))):
        parser.feed(chunk)
        if len(parser.rawdata) + parser.row_size > MAX_RECORD_BYTES:
            raise OSError(f"a row is larger than {MAX_RECORD_BYTES >> 20} MB")
        yield from enumerate(parser.rows, number + 1)
        number, parser.rows = number + len(parser.rows), []
    parser.handle_endtag("table")
    yield from enumerate(parser.rows, number + 1)


@contextmanager
def _pages(file: IO[bytes]) -> Iterator[list[Any]]:
    import openpyxl

    _require_usual_cells(zipfile.ZipFile(file))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    except (KeyError, ValueError, SyntaxError) as error:
        raise OSError(f"not a sound workbook: {error}") from None


def _require_usual_cells(bundle: zipfile.ZipFile) -> None:
    """Look through the large parts first, because openpyxl holds a cell whole."""
    for entry in bundle.infolist():
        if entry.file_size > MAX_RECORD_BYTES and entry.filename.endswith((".xml", ".rels")):
            part = zip_member(bundle, entry.filename)
            while len(chunk := part.read(SAMPLE_BYTES)) == SAMPLE_BYTES:
                if b"<" not in chunk:
                    raise OSError("a cell is far past Excel's limit of 32,767 characters")


def _rows(page: Any) -> Iterable[Row]:
    page.reset_dimensions()  # some writers state a wrong size
    for number, values in enumerate(page.iter_rows(values_only=True), 1):
        if number > _EXCEL_ROWS:
            raise OSError(f"a sheet is past Excel's limit of {_EXCEL_ROWS:,} rows")
        yield number, [_cell(value) for value in values]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return str(unescape(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and abs(value) >= _EXACT_NUMBERS:
        return f"{value:.14E}"  # shows a long id as the rounded number that it has become
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


class _TableParser(HTMLParser):
    """Gathers finished rows in `rows`. End tags may be left out, as HTML allows."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.row_size = 0
        self._cells: list[list[str]] = []
        self._open_cell = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("tr", "row"):
            self.handle_endtag(tag)
        elif tag in ("td", "th", "cell"):
            place = dict(attrs).get("ss:index") or ""  # Excel's XML leaves out empty cells
            count = min(int(place), _EXCEL_COLUMNS) - len(self._cells) if place.isdecimal() else 1
            self._cells += [[] for _ in range(max(count, 1))]
            self._open_cell = tag
        elif tag == "br" and self._open_cell:
            self._cells[-1].append("\n")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("tr", "row", "table") and self._cells:
            self.rows.append(["".join(cell).strip() for cell in self._cells])
            self._cells, self.row_size = [], 0
        if tag == self._open_cell or not self._cells:
            self._open_cell = ""

    def handle_data(self, data: str) -> None:
        if self._open_cell:
            self._cells[-1].append(data)
            self.row_size += len(data)
