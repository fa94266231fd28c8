"""Reading the real-world series that `nowcast` estimates. No Spark."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from hefspark.errors import InputError
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.tables import Table, plain_name, read_table
from hefspark.tables.dates import (
    MISSING,
    AmbiguousDateError,
    infer_day_first,
    parse_date,
)

_DATE_NAME = re.compile("date|day|week|month|time|period|start|end|日|週|月")
_END_NAME = re.compile(r"(?<![a-z])end(?:ing|ed|date)?(?![a-z])|終了|末日")
_MONTH_ONLY = re.compile(r"\d{4}\s*[-/年]\s*\d\d?月?")
_NAMED_MONTH = re.compile(r"[A-Za-z]{3,9}\.?[ -]\d{4}")
_NO_VALUE = (*MISSING, "x", ".", "..", "...", "--", "–", "—")
_DECORATION = re.compile(r"[\s%$€£¥円'’]")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")


def read_target(
    file: Location, columns: Sequence[str], settings: Settings
) -> tuple[pd.DataFrame, bool]:
    """The values by local clock time, in order; and whether a time is the end of its period."""
    wanted = list(dict.fromkeys(map(plain_name, columns)))
    table = read_table(file, settings, expect={*wanted, "date"})
    names = list(map(plain_name, table.columns))
    for name in wanted:
        if name not in names:
            close = get_close_matches(name, table.columns, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"It has {', '.join(table.columns)}."
            raise InputError(f"{file} has no column {name!r}. {remedy}")
    places = [names.index(name) for name in wanted]
    rows = [row for row in table.rows if any(plain_name(row[1][at]) for at in places)]
    table = Table(table.columns, rows)
    date_name, dates = _dates(table, places, file, settings)
    values = {table.columns[at]: _numbers(table, at, file) for at in places}
    series = pd.DataFrame(values, dates).reset_index().drop_duplicates().set_index("index")
    if series.index.has_duplicates:
        raise InputError(
            f"{file} has different values for {series.index[series.index.duplicated()][0]}. Keep "
            "one row a period, with a column for each series."
        )
    if len(series.dropna()) < 2:
        raise InputError(f"{file} has under two rows with a value of {' and '.join(values)}.")
    said = NowcastSettings.of(settings).dates
    seem_ends = bool(_END_NAME.search(date_name) or series.index.is_month_end.all())
    return series.sort_index(), said == "end" if said else seem_ends


def _dates(
    table: Table, value_places: list[int], file: Location, settings: Settings
) -> tuple[str, pd.DatetimeIndex]:
    """Of the first column of dates. One that is named for them, or for a start, comes first."""
    zone, names, problems = ZoneInfo(settings.time_zone), [*map(plain_name, table.columns)], []
    others = [at for at in range(len(names)) if at not in value_places]
    others.sort(key=lambda at: (not _DATE_NAME.search(names[at]), "start" not in names[at]))
    for at in others:
        cells = [_with_day(plain_name(cells[at])) for _, cells in table.rows]
        day_first = settings.input.day_first
        day_first = infer_day_first(cells) if day_first is None else day_first
        dates: list[datetime] = []
        for (number, _), cell in zip(table.rows, cells, strict=True):
            try:
                moment = parse_date(cell, zone, day_first)
            except AmbiguousDateError as error:
                raise AmbiguousDateError(error.value, file) from None
            except ValueError:
                moment = None
            if moment is None:
                likeness = len(dates) + (names[at] == "date")
                problems.append((likeness, f"row {number}: {cell!r} in {table.columns[at]}"))
                break
            dates.append(moment.astimezone(zone).replace(tzinfo=None))
        else:
            return names[at], pd.DatetimeIndex(dates)
    if problems and max(problems)[0]:
        raise InputError(f"{file}, {max(problems)[1]} is no date. Correct or remove that row.")
    raise InputError(f"{file} has no column of dates. Add one, with values such as 2026-06-28.")


def _with_day(cell: str) -> str:
    if _MONTH_ONLY.fullmatch(cell):
        return "{}/{}/1".format(*re.findall(r"\d+", cell))
    return f"1 {cell}" if _NAMED_MONTH.fullmatch(cell) else cell


def _numbers(table: Table, at: int, file: Location) -> list[float]:
    """The whole column settles whether a comma groups digits or starts the fraction."""
    plain = (unicodedata.normalize("NFKC", cells[at]).lower() for _, cells in table.rows)
    cells = [_DECORATION.sub("", cell).replace("−", "-") for cell in plain]
    with_comma = [cell for cell in cells if "," in cell]
    is_decimal = not all(map(_GROUPED.fullmatch, with_comma))
    groups = any(cell.count(",") > 1 or re.search(r"\d\.\d|^\d{3}$", cell) for cell in cells)
    if with_comma and not is_decimal and not groups:
        raise InputError(
            f"{file}: the comma of {with_comma[0]} in {table.columns[at]} could group digits or "
            "start a fraction. Write the numbers without grouping, and fractions with a point."
        )
    numbers = []
    for (number, original), cell in zip(table.rows, cells, strict=True):
        is_grouped_by_points = is_decimal and re.fullmatch(r"[+-]?\d+(?:\.\d{3})+(?:,\d*)?", cell)
        digits = cell.replace(".", "") if is_grouped_by_points else cell
        try:
            is_missing = cell in _NO_VALUE
            value = np.nan if is_missing else float(digits.replace(",", "." * is_decimal))
        except ValueError:
            value = np.inf
        if np.isinf(value):
            raise InputError(
                f"{file}, row {number}: {original[at]!r} in {table.columns[at]} is no number. "
                "Correct it, or leave the cell empty."
            )
        numbers.append(value)
    return numbers
