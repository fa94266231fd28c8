"""What the parsers give: chunks of records by column, and the records that are no posts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from hefspark.tables.streams import Broken

CHUNK_ROWS = 4096
CHUNK_CHARACTERS = 8 << 20


class Chunk(NamedTuple):
    """Records of one layout. `column` gives the values under one of `names`, when asked."""

    rows: Sequence[int]
    names: tuple[str, ...]
    column: Callable[[str], pa.Array | list[Any]]
    items: Sequence[int] | None = None  # in JSON, each record's place among those on its line


class Skipped(NamedTuple):
    reason: str


Piece = Chunk | tuple[int, Skipped | Broken]

BLANK, TITLE, NOT_A_POST = Skipped("blank"), Skipped("title"), Skipped("not_a_post")
PRIVATE, DELETE_NOTICE = Skipped("private"), Skipped("delete_notice")
DUPLICATE, WITHDRAWN = Skipped("duplicate"), Skipped("withdrawn")
