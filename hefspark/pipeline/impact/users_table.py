"""The users table: which columns hold what, and a sheet as typed values. No Spark."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from hefspark.corpus.readers.columns import name_key, pick_columns
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.settings.input import InputSettings
from hefspark.store.locations import Location
from hefspark.tables import read_table
from hefspark.tables.dates import MISSING, AmbiguousDateError, infer_day_first, parse_date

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
_YES_NO = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "はい"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "いいえ"), False),
}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*([.,]0{1,2})?")
_ROUNDED_ID = re.compile(r"\d([.,]\d+e\+?|e\+)\d+|\d{16,}[.,]0+", re.I)


def account_columns(names: Iterable[str]) -> dict[str, str]:
    """For each key or account column that is among `names`, its name there."""
    names = list(names)
    found = {field: picked[0] for field, picked in pick_columns(names, InputSettings()).items()}
    bare = {_OWNER.sub("", name_key(name)): name for name in reversed(names)}
    for field in (*KEYS, *ACCOUNT_COLUMNS):
        for key in map(name_key, [field, *_OTHER_NAMES.get(field, "").split()]):
            if key in bare:
                found.setdefault(field, bare[key])
    return {field: found[field] for field in (*KEYS, *ACCOUNT_COLUMNS) if field in found}


def require_account_columns(names: list[str], where: Location) -> dict[str, str]:
    found, listed = account_columns(names), ", ".join(repr(name[:40]) for name in names[:15])
    if not found.keys() & KEYS:
        raise InputError(f"{where} names no users; it has {listed}. Add user_id or screen_name.")
    counts = [name in found for name in COUNTS]
    if not found.keys() & ACCOUNT_COLUMNS or (any(counts) and not all(counts[:2])):
        raise InputError(
            f"{where} lacks account counts; it has {listed}. Name them {', '.join(COUNTS)}."
        )
    return found


def read_users_sheet(file: Location, settings: Settings) -> pa.Table:
    """The keys and account columns of a CSV, xlsx or JSON Lines table."""
    table = read_table(file, settings, expect=_HEADER)
    if not table.rows:
        raise InputError(f"{file} has no rows under its header. Add a row for each user.")
    columns = {}
    for field, name in require_account_columns(table.columns, file).items():
        at = table.columns.index(name)
        cells = [unicodedata.normalize("NFKC", row[at]) for _, row in table.rows]
        parse, kind, wanted = _parser(field, cells, settings)
        values = []
        for (number, _), cell in zip(table.rows, cells, strict=True):
            # "nan" and "none" are possible handles.
            is_missing = cell.lower() in (("",) if field == "screen_name" else MISSING)
            try:
                values.append(None if is_missing else parse(cell))
            except AmbiguousDateError:
                raise AmbiguousDateError(cell, f"{file}, row {number}") from None
            except (ValueError, KeyError):
                raise InputError(
                    f"{file}, row {number}: {name} is {cell[:40]!r}. Write {wanted}."
                ) from None
        columns[field] = pa.array(values, kind)
    return pa.table(columns)


def _parser(
    field: str, cells: list[str], settings: Settings
) -> tuple[Callable[[str], Any], pa.DataType, str]:
    """What reads a cell, the type that it gives, and what a bad cell should have held."""
    kind = ACCOUNT_COLUMNS.get(field)
    if field == "user_id":
        return _identifier, pa.string(), "the id in full, and save the column as text"
    if kind == "bigint" or field == "population":
        return _whole_number, pa.int64(), "a whole number in full"
    if kind == "double":
        return _degrees, pa.float64(), "degrees, such as 35.68"
    if kind == "boolean":
        return lambda cell: _YES_NO[cell.lower()], pa.bool_(), "true or false"
    if kind == "timestamp":
        zone, asked = ZoneInfo(settings.time_zone), settings.input.day_first
        day_first = infer_day_first(cells) if asked is None else asked

        def moment(cell: str) -> datetime | None:
            return parse_date(cell, zone, day_first)

        return moment, pa.timestamp("us", "UTC"), "a date, such as 2024-12-31"
    return str, pa.string(), "text"


def _identifier(cell: str) -> str:
    if _ROUNDED_ID.fullmatch(cell):
        raise ValueError(cell)
    return re.sub(r"""^(?:'|=")(\d+)"?$|^(\d+)[.,]0+$""", r"\1\2", cell)


def _whole_number(cell: str) -> int:
    """A count is whole, so 1,234 and 1.234 both mean a thousand and more."""
    cell = cell.lstrip("'").replace("−", "-")
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.removesuffix(grouped[3] or "").replace(grouped[1], "")
    value = float(cell.replace(",", "."))
    if not value.is_integer() or abs(value) > 2**53:
        raise ValueError(cell)
    return int(value)


def _degrees(cell: str) -> float:
    value = float(cell.replace(",", ".").replace("−", "-"))
    if not abs(value) <= 360:
        raise ValueError(cell)
    return value
