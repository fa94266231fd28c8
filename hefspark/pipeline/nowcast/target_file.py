"""Reading the real-world series that `nowcast` estimates. No Spark."""

import re
from collections.abc import Sequence

import pandas as pd

from hefspark.errors import InputError
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.settings import Settings
from hefspark.tables import Column, Table, TableInput, plain_name, read_table
from hefspark.tables.dates import AmbiguousDateError

_DATE_NAME = re.compile("date|day|week|month|time|period|start|end|日|週|月")
_END_NAME = re.compile(r"(?<![a-z])end(?:ing|ed|date)?(?![a-z])|終了|末日")


def read_target(
    given: TableInput, columns: Sequence[str], settings: Settings
) -> tuple[pd.DataFrame, bool]:
    """Read the values by local clock time, in order, and whether a time ends its period."""
    if isinstance(given, pd.DataFrame) and isinstance(given.index, pd.DatetimeIndex):
        given = given.reset_index()
    table = read_table(given, settings, expect={*columns, "date"}, what="target")
    table = table.filled(*map(table.require, columns))
    values = {column.name: column.numbers() for column in map(table.require, columns)}
    dates = _date_column(table, list(values))
    times = pd.DatetimeIndex([date and date.replace(tzinfo=None) for date in dates.dates()])
    if times.hasnans:
        place = dates.place(times.isna().argmax())
        raise InputError(f"{place} has a value and no date. Correct or remove that row.")
    series = pd.DataFrame(values, times, dtype=float)
    series = series[~series.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if series.index.has_duplicates:
        raise InputError(
            f"{table.source} has different values for {series.index[series.index.duplicated()][0]}."
            " Keep one row a period, with a column for each series."
        )
    if len(series.dropna()) < 2:
        names = " and ".join(values)
        raise InputError(f"{table.source} has under two rows with a value of {names}.")
    said = NowcastSettings.of(settings).dates
    seem_ends = bool(_END_NAME.search(plain_name(dates.name)) or series.index.is_month_end.all())
    return series.sort_index(), said == "end" if said else seem_ends


def _date_column(table: Table, value_names: list[str]) -> Column:
    """The first column that starts with a date. One named for dates or a start comes first."""
    names = list(map(plain_name, table.columns))
    others = [at for at, name in enumerate(table.columns) if name not in value_names]
    others.sort(key=lambda at: (not _DATE_NAME.search(names[at]), "start" not in names[at]))
    first_row = Table(table.columns, table.rows[:1], table.source, table.settings)
    for at in others:
        try:
            is_dated = any(first_row.column(at).dates())
        except InputError as error:
            is_dated = isinstance(error, AmbiguousDateError)
        if is_dated:
            return table.column(at)
    if named := table.find("date"):
        return named
    raise InputError(
        f"{table.source} has no column of dates. Add one, with values such as 2026-06-28."
    )
