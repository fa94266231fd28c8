"""Parquet inputs: their columns, and their rows as chunks."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.corpus.readers import formats
from hefspark.corpus.readers.batches import leaves
from hefspark.corpus.readers.chunks import Chunk
from hefspark.corpus.readers.columns import OBJECT, is_wanted
from hefspark.corpus.readers.records import RecordReader
from hefspark.corpus.readers.sources import Source
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.settings.input import InputSettings
from hefspark.store.locations import FileInfo, HadoopLocation

_BATCH_ROWS, _SAMPLE_ROWS = 16_384, 500


def describe(
    file: FileInfo, settings: Settings, is_named: bool, known: dict[pa.Schema, Source]
) -> Source:
    """Find how to read a file. The parts of a table are examined once, and noted in `known`."""
    location = file.location
    try:
        with _opened(file) as stream:
            table = _table(stream)
            schema = _plain_schema(table)
            keys = _partition_values(file)
            marked = schema.with_metadata(dict.fromkeys(keys, ""))
            if (alike := known.get(schema)) and alike.schema and alike.schema.equals(marked, True):
                return replace(alike, file=file)
            source = Source(
                file, "Parquet", schema=marked, names=(*leaves(schema.empty_table()), *keys)
            )

            def pieces(reader: RecordReader) -> Iterator[Chunk]:
                return _numbered(table.iter_batches(_SAMPLE_ROWS), 1, source, reader)

            source = formats.examined(source, pieces, settings, is_named)
    except (OSError, pa.ArrowException):
        message = f"The Parquet file {location} is damaged or cut off. Copy it again."
        raise InputError(message) from None
    if table.metadata.num_rows:
        known[schema] = source
    return source


def needed_columns(source: Source, settings: InputSettings) -> list[str]:
    """Return the top-level columns that reading may use."""
    names = source.schema.names if source.schema else []
    settings = settings.model_copy(update={"columns": source.guessed | settings.columns})
    if any(map(str.isdecimal, settings.columns.values())):
        return names
    return [name for name in names if is_wanted(name, settings, as_object=True)]


def chunks_between(
    file: IO[bytes], source: Source, settings: InputSettings, start: int, end: int
) -> Iterator[Chunk]:
    """Yield the rows of those row groups that fall to a span of the file's bytes."""
    table, reader, first_row = _table(file), RecordReader(source, settings), 1
    columns, count = needed_columns(source, settings), table.num_row_groups
    for group in range(count):
        if start <= group * source.file.size // count < end:
            batches = table.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)
            yield from _numbered(batches, first_row, source, reader)
        first_row += table.metadata.row_group(group).num_rows


def batch_chunk(batch: pa.RecordBatch, rows: Any, source: Source, reader: RecordReader) -> Chunk:
    """Make a chunk of rows that Arrow or Spark has read."""
    stated = {field.name: field.type for field in source.schema or ()}
    for at, name in enumerate(batch.schema.names):
        if pa.types.is_timestamp(kind := stated.get(name, pa.null())):
            batch = batch.set_column(at, name, batch.column(at).cast(kind, safe=False))
    values = _partition_values(source.file).items()
    constants = {key: pa.repeat(pa.scalar(value, pa.string()), len(batch)) for key, value in values}
    own = leaves(batch)
    objects = {name: column for name, column in own.items() if name.endswith(OBJECT)}
    chunk = reader.of_columns(rows, constants | {n: c for n, c in own.items() if n not in objects})
    return Chunk(
        rows, (*chunk.names, *objects), lambda n: objects[n] if n in objects else chunk.column(n)
    )


def _numbered(
    batches: Iterable[pa.RecordBatch], first_row: int, source: Source, reader: RecordReader
) -> Iterator[Chunk]:
    for batch in filter(len, batches):
        yield batch_chunk(batch, range(first_row, first_row + len(batch)), source, reader)
        first_row += len(batch)


def _table(file: IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(file, coerce_int96_timestamp_unit="us", buffer_size=1 << 20)


def _plain_schema(table: pq.ParquetFile) -> pa.Schema:
    schema = table.schema_arrow.remove_metadata()
    for column in map(table.schema.column, range(table.metadata.num_columns)):
        if column.physical_type == "INT96" and column.path in schema.names:  # always an instant
            instant = pa.field(column.path, pa.timestamp("us", "UTC"))
            schema = schema.set(schema.get_field_index(column.path), instant)
    return schema


def _partition_values(file: FileInfo) -> dict[str, str | None]:
    """The values in the `key=value` folders above a file."""
    pairs = (folder.partition("=") for folder in file.location.parent.path.split("/"))
    found = {unquote(key): unquote(value) for key, equals, value in pairs if equals}
    return {key: None if v == "__HIVE_DEFAULT_PARTITION__" else v for key, v in found.items()}


def _opened(file: FileInfo) -> Any:
    if isinstance(file.location, HadoopLocation):
        return _HadoopFile(file.location, file.size)
    return open(file.location.path, "rb")


class _HadoopFile(io.RawIOBase):
    """A remote file of which only the parts that are asked for come to the driver."""

    def __init__(self, location: HadoopLocation, size: int) -> None:
        file_system, path = location._hadoop()
        self._stream, self._size, self._position = file_system.open(path), size, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        self._stream.seek(self._position)
        content = bytes(self._stream.readNBytes(size))
        self._position += len(content)
        return content

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
