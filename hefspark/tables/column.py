"""One column of a side table, as typed values. A bad cell is refused with its place."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables.dates import MISSING, AmbiguousDateError, date_order, parse_date
from hefspark.tables.names import label_key, split_labels, split_list

Value = TypeVar("Value")

BOOLEANS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "x", "○", "〇", "はい"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "×", "いいえ"), False),
}
_NO_NUMBER = (*MISSING, "x", ".", "..", "...", "--", "–", "—")
_DECORATION = re.compile(r"[\s%$€£¥円'’]")
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?")
_ROUNDED_ID = re.compile(r"\d([.,]\d+e\+?|e\+)\d+|\d{16,}[.,]0+", re.IGNORECASE)
_DRESSED_ID = re.compile(r"""^(?:'|=")(\d+)"?$|^(\d+)[.,]0+$""")
_NUMBERED_MONTH = re.compile(r"(\d{4})\s*[-/年]\s*(\d\d?)月?")
_NAMED_MONTH = re.compile(r"[a-z]{3,9}\.?[ -]\d{4}", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """`cells` are stripped text, and `row_numbers` are their rows in `source`.

    The typed methods give a value for each cell, and None for a cell that holds none.
    """

    name: str
    cells: Sequence[str]
    row_numbers: Sequence[int]
    source: str
    settings: Settings

    def place(self, at: int) -> str:
        """The file and row of `cells[at]`, for a message."""
        return f"{self.source}, row {self.row_numbers[at]}"

    def parsed(
        self, parse: Callable[[str], Value], wanted: str, missing: Collection[str] = MISSING
    ) -> list[Value | None]:
        """Parse each cell, after NFKC. If `parse` raises, the error asks for what is `wanted`."""
        values: list[Value | None] = []
        for at, written in enumerate(self.cells):
            cell = unicodedata.normalize("NFKC", written)
            try:
                values.append(None if cell.lower() in missing else parse(cell))
            except AmbiguousDateError:
                raise AmbiguousDateError(cell, self.place(at)) from None
            except (ValueError, KeyError):
                problem = f"{self.name or 'a cell'} is {written[:40]!r}"
                raise InputError(f"{self.place(at)}: {problem}. Write {wanted}.") from None
        return values

    def booleans(self, also: Mapping[str, bool] | None = None) -> list[bool | None]:
        """Read 1, true, yes, a tick and their opposites, and the words in `also`."""
        words = {**BOOLEANS, **{label_key(word): value for word, value in (also or {}).items()}}
        return self.parsed(lambda cell: words[label_key(cell)], "1 or 0, or true or false")

    def numbers(self, at_most: float = math.inf) -> list[float | None]:
        """Read numbers of a size up to `at_most`. The whole column settles what a comma means."""
        has_decimal_comma = at_most < 1000 or self._has_decimal_comma()

        def number(cell: str) -> float:
            digits = _digits(cell)
            if has_decimal_comma and at_most >= 1000 and _GROUPED_BY_POINTS.fullmatch(digits):
                digits = digits.replace(".", "")
            value = float(digits.replace(",", "." if has_decimal_comma else ""))
            if not math.isfinite(value) or abs(value) > at_most:
                raise ValueError(cell)
            return value

        limit = f" from -{at_most:g} to {at_most:g}" if math.isfinite(at_most) else ""
        return self.parsed(number, f"a number{limit}, or leave the cell empty", _NO_NUMBER)

    def whole_numbers(self) -> list[int | None]:
        """Read counts. As a count is whole, 1,234 and 1.234 both mean a thousand and more."""
        return self.parsed(_whole_number, "a whole number in full", _NO_NUMBER)

    def dates(self) -> list[datetime | None]:
        """Read moments, given in `time_zone`. A month stands for its first day."""
        zone, order = ZoneInfo(self.settings.time_zone), date_order(self.cells, self.settings.input)

        def moment(cell: str) -> datetime | None:
            if month := _NUMBERED_MONTH.fullmatch(cell):
                cell = f"{month[1]}/{month[2]}/1"
            found = parse_date(f"1 {cell}" if _NAMED_MONTH.fullmatch(cell) else cell, zone, order)
            return found and found.astimezone(zone)

        return self.parsed(moment, "a date, such as 2024-12-31")

    def ids(self) -> list[str | None]:
        """Read ids as text. One that a spreadsheet has rounded is refused."""
        return self.parsed(_identifier, "the id in full, and save the column as text")

    def lists(self) -> list[list[str]]:
        """Read the words or phrases of each cell, parted by commas, semicolons, bars or lines."""
        return [split_list(cell) for cell in self.cells]

    def labels(self, known: Sequence[str] = ()) -> list[tuple[str, ...]]:
        """Read the labels of each cell, as `split_labels` does."""
        return split_labels(self.cells, known)

    def _has_decimal_comma(self) -> bool:
        cells = [_digits(unicodedata.normalize("NFKC", cell)) for cell in self.cells]
        with_comma = [at for at, cell in enumerate(cells) if "," in cell]
        if not all(_GROUPED_BY_COMMAS.fullmatch(cells[at]) for at in with_comma):
            return True
        shows_groups = any(c.count(",") > 1 or re.search(r"\d\.\d|^\d{3}$", c) for c in cells)
        if with_comma and not shows_groups:
            raise InputError(
                f"{self.place(with_comma[0])}: the comma of {cells[with_comma[0]]} in {self.name} "
                "could group digits or start a fraction. Write the numbers without grouping, "
                "and fractions with a point."
            )
        return False


def _digits(cell: str) -> str:
    return _DECORATION.sub("", cell).replace("−", "-")


def _whole_number(cell: str) -> int:
    digits = _digits(cell)
    for grouped, mark in ((_GROUPED_BY_COMMAS, ","), (_GROUPED_BY_POINTS, ".")):
        if grouped.fullmatch(digits):
            digits = digits.replace(mark, "")
    value = float(digits.replace(",", "."))
    if not value.is_integer() or abs(value) > 2**53:
        raise ValueError(cell)
    return int(value)


def _identifier(cell: str) -> str:
    if _ROUNDED_ID.fullmatch(cell):
        raise ValueError(cell)
    return _DRESSED_ID.sub(r"\1\2", cell)
