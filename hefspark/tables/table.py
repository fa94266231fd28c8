"""A side table in memory, whose columns are found by any of their usual names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables.column import Column
from hefspark.tables.layout import plain_name
from hefspark.tables.names import name_key

_LISTED_COLUMNS = 20


@dataclass(frozen=True)
class Table:
    """`rows` holds each row's number in `source` and its stripped cells, one for each column.

    The columns of a file that has no header are all named "".
    """

    columns: list[str]
    rows: list[tuple[int, list[str]]]
    source: str = "The table"
    settings: Settings = field(default_factory=Settings)

    @property
    def has_header(self) -> bool:
        return any(self.columns)

    def column(self, at: int) -> Column:
        """The column in this place, from 0."""
        cells, numbers = [row[at] for _, row in self.rows], [number for number, _ in self.rows]
        return Column(self.columns[at], cells, numbers, self.source, self.settings)

    def find(self, *names: str) -> Column | None:
        """The column with the first of these names. Case, width and punctuation do not count."""
        for name in names:
            for key in (plain_name, name_key):
                keys = [*map(key, self.columns)]
                if key(name) and key(name) in keys:
                    return self.column(keys.index(key(name)))
        return None

    def require(self, *names: str) -> Column:
        """The column that `find` gives, or an error that lists the columns there are."""
        if found := self.find(*names):
            return found
        spelled = {plain_name(name): name for name in self.columns}
        close = [spelled[name] for name in get_close_matches(plain_name(names[0]), spelled, n=1)]
        remedy = f"Did you mean {close[0]}?" if close else f"Put {names[0]} in the header row."
        raise InputError(f"{self.source} has no column {names[0]!r}, only {self.listed}. {remedy}")

    def numbered(self, *names: str) -> list[tuple[int, Column]]:
        """The columns that bear the first of these names, bare or as in `alias 2`, by number."""
        keys = [*map(name_key, self.columns)]
        for name in map(name_key, names):
            ends = {
                at: key.removeprefix(name) for at, key in enumerate(keys) if key.startswith(name)
            }
            found = [(int(end or 1), at) for at, end in ends.items() if end.isdecimal() or not end]
            if found:
                return [(number, self.column(at)) for number, at in sorted(found)]
        return []

    def filled(self, *columns: Column) -> Table:
        """The table without the rows in which all of these columns are empty."""
        kept = (row for at, row in enumerate(self.rows) if any(c.cells[at] for c in columns))
        return replace(self, rows=list(kept))

    @property
    def listed(self) -> str:
        """The columns' names, for a message."""
        names = [name[:40] for name in self.columns if name]
        more = " and more" if len(names) > _LISTED_COLUMNS else ""
        return ", ".join(names[:_LISTED_COLUMNS]) + more or "columns without names"
