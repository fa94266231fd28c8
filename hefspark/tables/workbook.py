"""Rows of an Excel workbook."""

import datetime
import warnings
from collections.abc import Iterator
from typing import IO, Any

from hefspark.tables.delimited import Row

_EXACT_NUMBERS = 10**15  # Excel keeps fifteen digits


def sheet_rows(file: IO[bytes], sheet: int) -> Iterator[Row]:
    """The rows of one sheet, as text. Raises OSError for a damaged workbook."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for page in book.worksheets[sheet : sheet + 1]:
                page.reset_dimensions()  # some writers state a wrong size
                for number, values in enumerate(page.iter_rows(values_only=True), 1):
                    yield number, [_cell(value) for value in values]
    except (KeyError, ValueError, SyntaxError) as error:
        raise OSError(f"not a sound workbook: {error}") from None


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
