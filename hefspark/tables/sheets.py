"""CSV and xlsx files that a spreadsheet opens without running, rounding or garbling a cell."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from hefspark.errors import OutputError
from hefspark.store.locations import Location
from hefspark.store.output import require_outside_results

SUFFIXES = (".xlsx", ".csv")

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# Excel shows, and saves, twelve digits or more as 1.2E+11, and drops leading zeros.
_FRAGILE_NUMBER = re.compile(r"[0-9]{12,}|0[0-9]+|[0-9]+[eE][0-9]+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MAX_CELL_CHARACTERS = 16_000  # Excel holds 32,767, and counts an emoji twice
_TEXT_FORMAT = "@"


class Menu(NamedTuple):
    """A drop-down list, which only a workbook can hold."""

    places: Sequence[int]  # of the columns that offer it
    choices: Sequence[str]


def is_sheet(file: Location) -> bool:
    return file.name.lower().endswith(SUFFIXES)


def check_sheet(file: Location, *, overwrite: bool = False, remedy: str = "") -> None:
    """Refuse a name that is no sheet's, lies inside a result, or may hold someone's work."""
    if not is_sheet(file) or file.is_dir():
        raise OutputError(f"--out {file} is not a sheet. Name a file ending in .xlsx or .csv.")
    require_outside_results(file)
    if file.exists() and not overwrite:
        remedy = remedy or "Name a new file, or add --overwrite."
        raise OutputError(f"--out {file} already exists. {remedy}")


def write_sheet(
    file: Location,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    menu: Menu | None = None,
) -> None:
    """Write CSV or a workbook, as the file's name says."""
    if file.name.lower().endswith(".csv"):
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in (columns, *rows))
        file.write_bytes(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark for UTF-8
    else:
        file.write_bytes(_workbook(columns, list(rows), menu))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return value.isoformat(" ") if isinstance(value, datetime) else value


def _csv_cell(value: Any) -> Any:
    value = _plain(value)
    if not isinstance(value, str):
        return value
    if _FRAGILE_NUMBER.fullmatch(value):
        return f"\t{value}"  # Excel takes it as text; other readers trim it
    return f"'{value}" if _FORMULA.match(value) else value


def _workbook(columns: Sequence[str], rows: list[Sequence[Any]], menu: Menu | None) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    sheet = book.create_sheet("table")

    def cell(value: Any) -> Any:
        value = _plain(value)
        if not isinstance(value, str | dict | tuple | bytes | bytearray):
            return value
        text = _NOT_IN_XML.sub(lambda m: f"_x{ord(m[0]):04X}_", str(value)[:_MAX_CELL_CHARACTERS])
        written = WriteOnlyCell(sheet, text or None)
        # openpyxl takes a leading = for a formula, and so does Excel when a cell is edited.
        written.data_type, written.number_format, written.alignment = "s", _TEXT_FORMAT, wrapped
        return written

    sheet.freeze_panes = "A2"
    for place, name in enumerate(columns):
        longest = max((len(str(row[place] or "")) for row in rows[:200]), default=0)
        width = min(80, max(14, len(name), longest) + 2)
        sheet.column_dimensions[get_column_letter(place + 1)].width = width
    if menu:
        listed = book.create_sheet("choices")
        for choice in menu.choices:
            listed.append([cell(choice)])
        # Any other name may be typed too: that is how an aspect is added.
        offer = DataValidation(type="list", formula1=f"choices!$A$1:$A${len(menu.choices)}")
        for letter in (get_column_letter(place + 1) for place in menu.places):
            offer.add(f"{letter}2:{letter}{len(rows) + 1}")
        sheet.data_validations.append(offer)
    for row in (columns, *rows):
        sheet.append([cell(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
