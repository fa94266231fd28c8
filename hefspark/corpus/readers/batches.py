"""A source's chunks as Arrow batches of posts, with a tally of all its records. No Spark."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.readers.cells import as_text, mask_of
from hefspark.corpus.readers.chunks import BLANK, CHUNK_ROWS, DELETE_NOTICE, Chunk, Piece, Skipped
from hefspark.corpus.readers.columns import OBJECT, extra_columns, find_column
from hefspark.corpus.readers.post_table import POST_SCHEMA, Fields, post_table
from hefspark.corpus.readers.sources import FILE, ITEM, PLATFORM_ID, ROW, Source, damage_message
from hefspark.corpus.schema import MAX_POST_CHARACTERS, TOO_LONG
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables.dates import AmbiguousDateError
from hefspark.tables.streams import DAMAGE

# Rejections and delete notices ride among the posts, marked by one of these.
REJECTION, DELETED_ID = "_rejection", "_deleted_id"
# Which piece of which task read the row; ROW counts from the start of that piece.
TASK, PIECE = "_task", "_piece"


@dataclass
class Tally:
    """What became of the records in one piece of a source."""

    source: int
    start: int = 0
    task: int = -1
    piece: int = 0
    last_row: int = 0
    rejected: int = 0
    posts: Counter[str] = field(default_factory=Counter)  # all of them, and some kinds
    skipped: Counter[str] = field(default_factory=Counter)
    first_rejection: tuple[int, str] | None = None
    failure: str | None = None


def batch_schema(sources: Iterable[Source], settings: Settings) -> pa.Schema:
    """Return the post columns, the kept ones and each row's origin.

    A kept column has its type if all the files that hold it agree on one, and is text otherwise.
    """
    kept, sources = [], list(sources)
    for name, asked in extra_columns(settings.input).items():
        kinds = {_type_of(asked, source) for source in sources} - {None}
        kept.append((name, kinds.pop() if len(kinds) == 1 else pa.string()))
    origin = [(name, pa.string()) for name in (REJECTION, DELETED_ID, FILE)]
    origin += [(name, pa.int64()) for name in (ROW, ITEM, TASK, PIECE)]
    return pa.schema([*POST_SCHEMA, *kept, *origin, (PLATFORM_ID, pa.bool_())])


def _type_of(asked: str, source: Source) -> pa.DataType | None:
    if not (name := find_column(asked, source.names)):
        return None
    kinds = leaves(source.schema.empty_table()) if source.schema else {}
    return spark_type(kinds[name].type) if name in kinds else pa.string()


def spark_type(kind: pa.DataType) -> pa.DataType:
    """Return the nearest type that Spark has."""
    if pa.types.is_dictionary(kind):
        return spark_type(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.list_(spark_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, spark_type(field.type)) for field in kind])
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if pa.types.is_unsigned_integer(kind):
        return pa.int64() if kind.bit_width > 16 else pa.int32()
    is_same = (pa.types.is_integer, pa.types.is_decimal128, pa.types.is_map, pa.types.is_boolean)
    usual = (pa.float32(), pa.float64(), pa.date32(), pa.binary())
    return kind if kind in usual or any(test(kind) for test in is_same) else pa.string()


def leaves(table: pa.RecordBatch | pa.Table) -> dict[str, pa.Array]:
    """Return every column, and every field of a struct under its dotted name."""
    found, left = {}, list(zip(table.schema.names, table.columns, strict=True))
    while left:
        name, values = left.pop(0)
        if is_struct := pa.types.is_struct(values.type):
            inner = (f"{name}{OBJECT}{child.name}" for child in values.type)
            left += zip(inner, values.flatten(), strict=True)
        found[name + OBJECT * is_struct] = values
    return found


def kept_columns(fields: Fields, schema: pa.Schema) -> dict[str, pa.Array]:
    """Return the `input.keep` columns that the chunk has, with the schema's types."""
    kept = {}
    for name in extra_columns(fields.settings.input):
        for found in fields.names.get(f"keep.{name}", ()):
            values: Any = fields.chunk.column(found)
            kind = schema.field(name).type
            if fields.source.format != "Parquet" and not fields.source.is_json:
                values = [value or None for value in values]
            kept[name] = as_text(values) if kind == pa.string() else values.cast(kind, safe=False)
    return kept


def to_batches(
    pieces: Iterable[Piece], source: Source, settings: Settings, schema: pa.Schema, tally: Tally
) -> Iterator[pa.RecordBatch]:
    """Yield the rows and fill in `tally`. A fault of the whole file ends them, and is noted."""
    file = str(source).encode(errors="replace").decode()
    constants = {FILE: file, TASK: tally.task, PIECE: tally.piece}
    rejections: list[tuple[int, str]] = []

    def batch(columns: dict[str, pa.Array]) -> pa.RecordBatch:
        size = len(columns[ROW])
        filled = (
            columns[f.name]
            if f.name in columns
            else pa.repeat(pa.scalar(constants.get(f.name), f.type), size)
            for f in schema
        )
        return pa.RecordBatch.from_arrays(list(filled), schema=schema)

    def rejected() -> pa.RecordBatch:
        tally.rejected += len(rejections)
        tally.first_rejection = tally.first_rejection or min(rejections)
        rows, reasons = zip(*rejections, strict=True)
        rejections.clear()
        return batch({ROW: pa.array(rows), REJECTION: pa.array(reasons)})

    try:
        for piece in pieces:
            if isinstance(piece, Chunk):
                fields = Fields(piece, source, settings)
                columns, is_written = _counted(fields, tally, rejections)
                posts = batch(columns | kept_columns(fields, schema))
                yield posts if is_written.all() else posts.filter(is_written)
            elif isinstance(piece[1], Skipped):
                tally.skipped[piece[1].reason] += 1
            else:
                rejections.append((piece[0], piece[1].reason))
            tally.last_row = max(
                tally.last_row, piece[0][-1] if isinstance(piece, Chunk) else piece[0]
            )
            if len(rejections) >= CHUNK_ROWS:
                yield rejected()
        if rejections:
            yield rejected()
    except AmbiguousDateError as error:
        tally.failure = str(AmbiguousDateError(error.value, source))
    except (*DAMAGE, pa.ArrowInvalid) as error:
        tally.failure = damage_message(source, error)


def _counted(
    fields: Fields, tally: Tally, rejections: list[tuple[int, str]]
) -> tuple[dict[str, pa.Array], np.ndarray]:
    """The chunk's columns, and which rows to write: the posts and the delete notices."""
    (post, skipped, has_bad_date), chunk = post_table(fields), fields.chunk
    has_text = ~mask_of(pc.or_(pc.utf8_is_space(post["text"]), pc.equal(post["text"], "")))
    lacks_id, rows = mask_of(post["id"].is_null()), np.asarray(chunk.rows)
    is_post = np.ones(fields.size, bool)
    for reason, applies in {**skipped, BLANK: lacks_id & ~has_text}.items():
        skipped[reason] = applies & is_post
        tally.skipped += Counter({reason.reason: int(skipped[reason].sum())})
        is_post &= ~applies
    is_too_long = is_post & mask_of(pc.greater(pc.utf8_length(post["text"]), MAX_POST_CHARACTERS))
    rejections += [(int(row), TOO_LONG) for row in rows[is_too_long]]
    is_post &= ~is_too_long
    day_only = mask_of(pc.invert(post["has_time"]))
    kinds = {"with_text": has_text, "made_ids": lacks_id, "bad_dates": has_bad_date}
    for kind, applies in {"all": is_post, "day_only": day_only, **kinds}.items():
        tally.posts[kind] += int((is_post & applies).sum())
    origin = {
        ROW: pa.array(rows),
        ITEM: pa.array(chunk.items or np.zeros(fields.size, int)),
        PLATFORM_ID: pa.repeat(bool(fields.layout.name) and fields.source.is_json, fields.size),
        DELETED_ID: pc.if_else(skipped[DELETE_NOTICE], post["id"], None),
    }
    return post | origin, is_post | skipped[DELETE_NOTICE]


def require_readable(source: Source, tallies: list[Tally], settings: Settings) -> None:
    """Refuse a source that failed, or most of whose records were rejected."""
    if failure := next((tally.failure for tally in tallies if tally.failure), None):
        raise InputError(failure)
    rejected = sum(tally.rejected for tally in tallies)
    others = (t.posts["all"] + t.skipped.total() - t.skipped[BLANK.reason] for t in tallies)
    records, lines_before = rejected + sum(others), 0
    for tally in tallies:
        if tally.first_rejection and rejected > settings.input.max_rejected_share * records:
            line, reason = tally.first_rejection
            raise InputError(
                f"{source} is mostly unreadable: {rejected:,} of {records:,} records, the first at "
                f"line {lines_before + line:,} ({reason}). Repair it, leave it out, or raise "
                "input.max_rejected_share."
            )
        lines_before += tally.last_row * (source.format != "Parquet")
