"""The users table: which columns hold what, and a sheet as typed values. No Spark."""

from __future__ import annotations

import re
from collections.abc import Iterable

import pyarrow as pa

from hefspark.corpus.readers.columns import map_columns
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables import Column, TableInput, name_key, read_table

KEYS = ("user_id", "screen_name")
COUNTS = ("followers_count", "friends_count", "listed_count")
ACCOUNT_COLUMNS = {
    **dict.fromkeys((*COUNTS, "statuses_count", "favourites_count"), "bigint"),
    **dict.fromkeys(("default_profile", "default_profile_image", "geo_enabled"), "boolean"),
    **dict.fromkeys(("population", "latitude", "longitude"), "double"),
    "verified": "boolean",
    "user_created_at": "timestamp",
    "profile": "string",
}

# Beyond the names that posts use. In a table of users, `id` and `created_at` are the account's.
_OTHER_NAMES = {
    "user_id": "id_str id",
    "friends_count": "following followees followings",
    "listed_count": "listed lists",
    "statuses_count": "statuses",
    "favourites_count": "favourites favorites like_count",
    "latitude": "lat 緯度",
    "longitude": "lon lng 経度",
    "population": "人口",
    "user_created_at": "created_at created joined",
    "profile": "description",
}
_OWNER = re.compile("^(user|author|account)?(publicmetrics)?")
_HEADER = {*KEYS, *ACCOUNT_COLUMNS, "id", "username", "followers", "フォロワー数", "フォロー数"}


def account_columns(names: Iterable[str]) -> dict[str, str]:
    """For each key or account column that is among `names`, its name there."""
    names = list(names)
    found = {field: picked[0] for field, picked in map_columns(names, {}).names.items()}
    bare = {_OWNER.sub("", name_key(name)): name for name in reversed(names)}
    for field in (*KEYS, *ACCOUNT_COLUMNS):
        for key in map(name_key, [field, *_OTHER_NAMES.get(field, "").split()]):
            if key in bare:
                found.setdefault(field, bare[key])
    return {field: found[field] for field in (*KEYS, *ACCOUNT_COLUMNS) if field in found}


def require_account_columns(names: list[str], where: object) -> dict[str, str]:
    found, listed = account_columns(names), ", ".join(repr(name[:40]) for name in names[:15])
    if not found.keys() & KEYS:
        raise InputError(f"{where} names no users; it has {listed}. Add user_id or screen_name.")
    counts = [name in found for name in COUNTS]
    if not found.keys() & ACCOUNT_COLUMNS or (any(counts) and not all(counts[:2])):
        raise InputError(
            f"{where} lacks account counts; it has {listed}. Name them {', '.join(COUNTS)}."
        )
    return found


def read_users_sheet(given: TableInput, settings: Settings) -> pa.Table:
    """Read the keys and account columns of a table that fits on the driver."""
    table = read_table(given, settings, expect=_HEADER, what="users table")
    if not table.rows:
        raise InputError(f"{table.source} has no rows under its header. Add a row for each user.")
    names = require_account_columns(table.columns, table.source)
    return pa.table({field: _typed(field, table.require(name)) for field, name in names.items()})


def _typed(field: str, column: Column) -> pa.Array:
    kind = ACCOUNT_COLUMNS.get(field)
    if kind == "bigint" or field == "population":
        return pa.array(column.whole_numbers(), pa.int64())
    if kind == "double":
        return pa.array(column.numbers(at_most=360), pa.float64())
    if kind == "boolean":
        return pa.array(column.booleans(), pa.bool_())
    if kind == "timestamp":
        return pa.array(column.dates(), pa.timestamp("us", "UTC"))
    if field == "user_id":
        return pa.array(column.ids(), pa.string())
    # "nan" and "none" are possible handles.
    return pa.array(column.parsed(str, "text", missing=("",)), pa.string())
