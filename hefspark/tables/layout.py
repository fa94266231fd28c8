"""Where a table's header is, what separates its cells, and which rows fit under it."""

import io
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from hefspark.tables.delimited import DELIMITERS, Row, delimited_rows
from hefspark.tables.streams import Broken
from hefspark.tables.workbook import sheets_of

_SEARCHED_ROWS = 50


class Layout(NamedTuple):
    columns: tuple[str, ...] = ()
    header_row: int = 0
    delimiter: str = ","
    sheet: int = 0


def plain_name(name: str) -> str:
    """Return a column's name without regard to letter case, character width or padding."""
    return unicodedata.normalize("NFKC", name).strip().strip("\ufeff").casefold()


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def find_text_layout(sample: str, is_expected: Callable[[str], bool]) -> Layout:
    """Find the header row and the delimiter under which most rows are as wide as it."""
    found = [
        find_header(delimited_rows(io.StringIO(sample, newline=""), d), is_expected, delimiter=d)
        for d in DELIMITERS
    ]
    return max(found, key=lambda pair: pair[0])[1]


def find_sheet_layout(file: IO[bytes], is_expected: Callable[[str], bool]) -> Layout:
    """Find the first visible sheet with the most expected names, as notes often come first."""
    found = [
        find_header(sheet.first_rows if sheet.is_visible else [], is_expected, sheet=number)
        for number, sheet in enumerate(sheets_of(file, _SEARCHED_ROWS))
    ]
    return max(found, key=lambda p: (p[0][0], bool(p[1].columns)), default=(0, Layout()))[1]


def body_rows(rows: Iterable[Row], layout: Layout, needed: int = 0) -> Iterator[Row]:
    """Yield the rows under the header, each as wide as it. A repeated header comes out blank.

    A row may leave out its last cells, but not the first `needed`.
    """
    header, width = list(layout.columns), len(layout.columns)
    for number, cells in rows:
        if number <= layout.header_row:
            continue
        if isinstance(cells, Broken):
            yield number, cells
        elif (
            width > 1
            and cells
            and cells[0].lstrip("\ufeff") == header[0]
            and cells[1:] == header[1:]
        ):
            yield number, [""] * width
        elif len(cells) < needed and not is_blank(cells):
            yield number, Broken(f"the row ends before the column {header[needed - 1]!r}")
        elif len(cells) <= width or is_blank(cells[width:]):
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]
        elif width == 1:  # a plain list needs no quotes
            yield number, [layout.delimiter.join(cells)]
        else:
            problem = f"the row has {len(cells)} cells and the header has {width}"
            yield number, Broken(f"{problem}; quote any cell that holds {layout.delimiter!r}")


def find_header(
    rows: Iterable[Row], is_expected: Callable[[str], bool], delimiter: str = ",", sheet: int = 0
) -> tuple[tuple[int, int], Layout]:
    """Find the row with the most expected names, else the first of usual width, and its merit."""
    filled = [
        (number, [cell.strip() for cell in cells])
        for number, cells in islice(rows, _SEARCHED_ROWS)
        if not isinstance(cells, Broken) and not is_blank(cells)
    ]
    if not filled:
        return (0, 0), Layout()
    widths = {number: sum(map(bool, cells)) for number, cells in filled}
    usual = max(Counter(widths.values()).items(), key=lambda item: item[::-1])[0]

    def merit(row: tuple[int, list[str]]) -> tuple[int, int]:
        expected, width = sum(map(is_expected, set(row[1]))), widths[row[0]]
        return expected, width if expected else 2 * width > usual

    number, cells = max(filled, key=merit)
    agreeing = sum(len(other) == len(cells) > 1 for _, other in filled)
    if widths[number] == 1 and cells[0]:
        cells = cells[:1]
    return (merit((number, cells))[0], agreeing), Layout(tuple(cells), number, delimiter, sheet)
