"""Mastodon statuses that were saved as the rows of a table."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from hefspark.corpus.readers.columns import name_key
from hefspark.corpus.readers.open_networks import Json, is_mastodon, mastodon_post
from hefspark.corpus.readers.outcomes import Outcome, Post
from hefspark.settings.input import InputSettings
from hefspark.tables.dates import MISSING
from hefspark.tables.layout import plain_name

_BODY = ("content", "visibility", "spoiler_text", "tags")
_PARTS = (*_BODY, *(f"reblog.{name}" for name in _BODY), "account.acct", "account.note")
# The post columns that the usual names get wrong, each with the part that a table needs for it.
_NEEDS = {
    "text": "content",
    "is_retweet": "content",
    "favourites_count": "content",  # left empty: it counts the status's, not the author's
    "hashtags": "tags",
    "screen_name": "account.acct",
    "profile": "account.note",
}


class StatusTable(NamedTuple):
    parts: dict[str, str]  # a status's dotted field -> the table's name for it
    columns: list[str]  # the post columns to take from the parts


def status_table(names: Collection[str], settings: InputSettings) -> StatusTable | None:
    by_key = {name_key(name): name for name in names}
    parts = {part: by_key[name_key(part)] for part in _PARTS if name_key(part) in by_key}
    if not is_mastodon(_nested(parts)):
        return None
    present = set(map(plain_name, names))
    asked = {column for column, name in settings.columns.items() if plain_name(name) in present}
    return StatusTable(parts, [c for c, part in _NEEDS.items() if part in parts and c not in asked])


def status_row(post: Post, row: Mapping[str, str], table: StatusTable) -> Outcome:
    """`post` is the row as the usual names read it."""
    cells = {part: row[name].strip() for part, name in table.parts.items()}
    filled: Json = {part: cell for part, cell in cells.items() if cell.lower() not in MISSING}
    for part in filled.keys() & {"tags", "reblog.tags"}:
        filled[part] = [{"name": filled[part]}]  # Spark parts the cell, as for any table
    outcome = mastodon_post(_nested(filled))
    if not isinstance(outcome, dict):
        return outcome
    return post | {column: outcome.get(column) for column in table.columns}


def _nested(flat: Json) -> Json:
    status: Json = {}
    for part, value in flat.items():
        owner, _, name = part.rpartition(".")
        (status.setdefault(owner, {}) if owner else status)[name] = value
    return status
