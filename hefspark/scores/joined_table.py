"""A user's table of more columns, joined to posts by their id or their author."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables import TableInput, plain_name, read_table

_KEYS = {
    "id": ("id", "id_str", "post_id", "tweet_id", "status_id"),
    "user_id": ("user_id", "user_id_str", "author_id", "account_id"),
    "screen_name": ("screen_name", "username", "user_name", "handle"),
}
_EITHER = ("user", "author", "account", "ユーザー", "投稿者")


@dataclass(frozen=True)
class JoinedTable:
    """`keys[i]` has the values in row i of `values`. `matched` are the posts' columns to try."""

    source: str
    matched: list[str]
    keys: pa.Array
    values: dict[str, pa.Array]

    @classmethod
    def read(cls, given: TableInput, settings: Settings, columns: Collection[str]) -> JoinedTable:
        """Read a table for posts that have these columns. One of the same name is replaced."""
        names = [name for aliases in (*_KEYS.values(), _EITHER) for name in aliases]
        table = read_table(given, settings, expect=names, what="table to join")
        found = {name: table.find(*aliases) for name, aliases in _KEYS.items()}
        found["author"] = table.find(*_EITHER)
        kind, key = next(((kind, key) for kind, key in found.items() if key), ("", None))
        if key is None:
            raise InputError(
                f"{table.source} has no column to join by, only {table.listed}. Name one `id` "
                "for a post's id, or `user_id` or `screen_name` for its author."
            )
        wanted = ["id"] if kind == "id" else ["user_id", "screen_name"]
        matched = [name for name in wanted if name in columns]
        if not matched:
            raise InputError(f"The scores name no author, so {table.source} must have an `id`.")
        keys = _comparable(pa.array(key.ids(), pa.string()))
        others = [table.column(at) for at in range(len(table.columns))]
        others = [c for c in others if c.name and c.name not in (key.name, *_KEYS)]
        rows: dict[str, int] = {}
        for at, value in enumerate(keys.to_pylist()):
            first = rows.setdefault(value, at) if value else at
            if first != at and any(c.cells[first] != c.cells[at] for c in others):
                raise InputError(
                    f"{key.place(at)}: {key.name} {key.cells[at]!r} is also in row "
                    f"{key.row_numbers[first]}, with other values. Keep one of the rows."
                )
        values = {column.name: _spelled_alike(column.cells) for column in others}
        return cls(table.source, matched, keys, values)

    def places(self, batch: pa.RecordBatch) -> pa.Array:
        """Each post's row in the table; null if it has none."""
        tries = (_comparable(batch[name].cast(pa.string())) for name in self.matched)
        return pc.coalesce(*(pc.index_in(keys, self.keys, skip_nulls=True) for keys in tries))

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """The batch with the table's columns."""
        places, own = self.places(batch), dict(zip(batch.schema.names, batch.columns, strict=True))
        return pa.record_batch(own | {name: v.take(places) for name, v in self.values.items()})


def _spelled_alike(cells: Sequence[str]) -> pa.Array:
    """Values that differ only in case or width are one group, spelled as the first of them."""
    first: dict[str, str] = {}
    return pa.array([first.setdefault(plain_name(c), c) or None for c in cells], pa.string())


def _comparable(keys: pa.Array) -> pa.Array:
    """A handle is the same in any case, and with or without its @."""
    return pc.utf8_lower(pc.utf8_ltrim(keys, "@"))
