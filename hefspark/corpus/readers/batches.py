"""Records as Arrow batches, with a tally of all that were seen. No Spark."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.readers.columns import extra_columns
from hefspark.corpus.readers.outcomes import BLANK, DELETE_NOTICE, Deletion, Outcome, Post, Skipped
from hefspark.corpus.readers.records import Record
from hefspark.corpus.readers.sources import FILE, PLATFORM_ID, ROW, SIZE, Source
from hefspark.corpus.readers.twitter import Status, v1_columns
from hefspark.corpus.schema import DATE_COLUMNS, MAX_POST_CHARACTERS, POST_COLUMNS, TOO_LONG
from hefspark.settings import Settings
from hefspark.tables.dates import AmbiguousDateError, parse_date
from hefspark.tables.json_values import value_text
from hefspark.tables.streams import DAMAGE, Broken

# Rejections and delete notices ride among the posts, marked by one of these.
REJECTION, DELETED_ID = "_rejection", "_deleted_id"
# Which piece of which task read the row; ROW counts from the start of that piece.
TASK, PIECE = "_task", "_piece"

_BATCH_ROWS = 2048
_BATCH_CHARACTERS = 8 << 20
_CUT_OFF = Broken("the compressed file is cut off here")
_MOMENT = pa.timestamp("us", "UTC")
_ODD_VALUE = (pa.ArrowException, UnicodeError, OverflowError, TypeError)
_USUAL_TYPES = {"bigint": pa.int64(), "boolean": pa.bool_()}


@dataclass
class Tally:
    """What became of the records in one piece of a source."""

    source: int
    start: int = 0
    task: int = -1
    piece: int = 0
    last_row: int = 0
    posts: int = 0
    rejected: int = 0
    bad_dates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    columns: set[str] = field(default_factory=set)
    untidy: set[str] = field(default_factory=set)  # the columns that need more than a cast
    first_rejection: tuple[int, str] | None = None
    failure: str | None = None


def batch_schema(settings: Settings) -> pa.Schema:
    """Values stay text, so that one set of Spark expressions types every input."""
    names = [*POST_COLUMNS, *extra_columns(settings.input), REJECTION, DELETED_ID]
    return pa.schema(
        [(name, _MOMENT if name in DATE_COLUMNS else pa.string()) for name in names]
        + [(PLATFORM_ID, pa.bool_()), (ROW, pa.int64()), (FILE, pa.string()), (SIZE, pa.int64())]
        + [(TASK, pa.int32()), (PIECE, pa.int32())]
    )


def to_batches(
    records: Iterable[Record], source: Source, settings: Settings, tally: Tally
) -> Iterator[pa.RecordBatch]:
    """Fills in `tally`. A fault of the whole file ends the batches and is noted there."""
    builder = _Builder(source, settings, tally)
    rows: list[Post] = []
    statuses: dict[int, Status] = {}
    size = 0
    try:
        for number, outcome in _until_cut(records, tally):
            tally.last_row = number
            if isinstance(outcome, Status):
                statuses[number] = outcome
                size += len(outcome.text or outcome.full_text or "")
            elif row := _counted(number, outcome, tally):
                rows.append(row)
                size += len(row.get("text") or "")
            if len(rows) + len(statuses) >= _BATCH_ROWS or size > _BATCH_CHARACTERS:
                yield builder.batch(rows, statuses)
                rows, statuses, size = [], {}, 0
        if rows or statuses:
            yield builder.batch(rows, statuses)
    except AmbiguousDateError as error:
        tally.failure = str(AmbiguousDateError(error.value, source))
    except DAMAGE as error:
        tally.failure = damage_message(source, error)


def damage_message(where: object, error: Exception) -> str:
    return f"Cannot read {where} ({error}). Repair it, or leave it out of the input."


def _counted(number: int, outcome: Outcome, tally: Tally) -> Post | None:
    """The row to write for a record, if any."""
    if isinstance(outcome, dict):
        text = outcome["text"] or ""
        if not isinstance(text, str):
            text = outcome["text"] = value_text(text) or ""
        if len(text) > MAX_POST_CHARACTERS:
            outcome = Broken(TOO_LONG)
        elif outcome.get("id") is None and not text.strip():
            outcome = BLANK
        else:
            tally.posts += 1
            outcome[ROW] = number
            return outcome
    if isinstance(outcome, Skipped):
        tally.skipped[outcome.reason] += 1
        return None
    if isinstance(outcome, Deletion):
        tally.skipped[DELETE_NOTICE] += 1
        return {DELETED_ID: outcome.id, ROW: number}
    tally.rejected += 1
    tally.first_rejection = tally.first_rejection or (number, outcome.reason)
    return {REJECTION: outcome.reason, ROW: number}


def _until_cut(records: Iterable[Record], tally: Tally) -> Iterator[Record]:
    """A collector that was killed leaves a compressed file that is good up to its end."""
    try:
        yield from records
    except EOFError:
        yield tally.last_row + 1, _CUT_OFF


class _Builder:
    def __init__(self, source: Source, settings: Settings, tally: Tally) -> None:
        self._schema, self._tally = batch_schema(settings), tally
        self._constants = {
            FILE: str(source).encode(errors="replace").decode(),
            SIZE: source.file.size,
            TASK: tally.task,
            PIECE: tally.piece,
        }
        zone = ZoneInfo(settings.time_zone)
        self._parse = lru_cache(4096)(lambda text: parse_date(text, zone, source.day_first))

    def batch(self, rows: list[Post], statuses: dict[int, Status]) -> pa.RecordBatch:
        """The statuses, which are keyed by their lines, and then the other rows."""
        bulk = {**v1_columns(list(statuses.values())), ROW: list(statuses)} if statuses else {}
        present = set(bulk).union(*rows)
        self._tally.columns |= present
        self._tally.posts += len(statuses)
        count, arrays = len(statuses) + len(rows), []
        for column in self._schema:
            name = column.name
            if name in self._constants:
                arrays.append(pa.repeat(pa.scalar(self._constants[name], column.type), count))
            elif name not in present:
                arrays.append(pa.nulls(count, column.type))
            else:
                values = bulk.get(name) or [None] * len(statuses)
                values.extend(map(dict.get, rows, repeat(name)))
                is_date = name in DATE_COLUMNS
                arrays.append(self._moments(values) if is_date else self._values(values, column))
        return pa.RecordBatch.from_arrays(arrays, schema=self._schema)

    def _values(self, values: list[Any], column: pa.Field) -> pa.Array:
        name = column.name
        try:
            array = pa.array(values, _USUAL_TYPES.get(POST_COLUMNS.get(name, ""), column.type))
        except _ODD_VALUE:
            array = pa.array(map(value_text, values), column.type)
        is_text = array.type == pa.string() and array.null_count < len(array)
        if is_text and not (name.endswith("id") and pc.all(pc.ascii_is_decimal(array)).as_py()):
            self._tally.untidy.add(name)
        return array.cast(column.type)

    def _moments(self, values: list[Any]) -> pa.Array:
        with suppress(*_ODD_VALUE):  # the bulk format's spelling, a whole batch at a time
            texts = pa.array(values, pa.string()).dictionary_encode()
            moments = pc.strptime(texts.dictionary, "%a %b %d %H:%M:%S %z %Y", "us")
            return moments.take(texts.indices).cast(_MOMENT)
        return pa.array([self._moment(value) for value in values], pa.int64()).cast(_MOMENT)

    def _moment(self, value: Any) -> int | None:
        if isinstance(value, dict):  # a MongoDB export
            value = value.get("$date")
        try:
            moment = None if value is None else self._parse(str(value))
        except ValueError:
            self._tally.bad_dates += 1
            return None
        return round(moment.timestamp() * 1e6) if moment else None
