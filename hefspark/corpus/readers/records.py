"""The records of one source, from its bytes, in chunks. No Spark."""

import ast
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.readers import archive
from hefspark.corpus.readers.bundles import Opener
from hefspark.corpus.readers.chunks import (
    BLANK,
    CHUNK_CHARACTERS,
    CHUNK_ROWS,
    NOT_A_POST,
    TITLE,
    Chunk,
    Piece,
)
from hefspark.corpus.readers.columns import PRIVACY_FIELDS, asked_columns, is_wanted, map_columns
from hefspark.corpus.readers.payloads import LISTS, REFERENCES, PayloadReader, Record, chunk_of
from hefspark.corpus.readers.sources import Source
from hefspark.corpus.readers.statuses import status_chunk, usual_status
from hefspark.settings.input import InputSettings
from hefspark.tables import streams
from hefspark.tables.delimited import Row, delimited_rows
from hefspark.tables.json_values import document_values, line_values
from hefspark.tables.layout import body_rows, is_blank
from hefspark.tables.streams import UNDECODABLE, Broken, as_text, bounded_lines, has_bad_bytes
from hefspark.tables.workbook import markup_rows, sheet_rows

T = TypeVar("T")

_CUT_OFF = Broken("the compressed file is cut off here")
_TOTAL = re.compile(
    r"(?i)\s*((grand |sub)?totals?|sum|average|[合総小]?計|平均)\s*[:：]?\s*(\d[\d,. ]*\w*)?"
)
_MAX_PRINTED_OBJECT = 200_000


class RecordReader:
    """Reads one source. For a `sample`, chunks are that small and have every field."""

    def __init__(self, source: Source, settings: InputSettings, sample: int = 0) -> None:
        self._source, self._settings, self._most = source, settings, sample or CHUNK_ROWS
        self._is_plain = not sample and not asked_columns(settings) and not source.guessed
        self.payloads = PayloadReader(source, settings, everything=bool(sample))

    def of_stream(self, stream: IO[bytes], opener: Opener) -> Iterator[Piece]:
        """Read decompressed bytes of any format but Parquet."""
        source = self._source
        if source.format == "workbook":
            return self.of_rows(sheet_rows(stream, source.header.sheet))
        if (source.format, source.encoding) == ("JSON Lines", "utf_8") and not source.beside:
            return self.of_lines(bounded_lines(stream))
        text = as_text(stream, source.encoding)
        if source.is_json:
            return self.payloads.chunks(_until_cut(self._of_document(text, opener)), self._most)
        if source.format == "text":
            return self.of_rows(enumerate(map(_text_row, bounded_lines(text)), 1))
        if source.format == "HTML table":
            return self.of_rows(markup_rows(text))
        header = source.header
        return self.of_rows(delimited_rows(text, header.delimiter, len(header.columns)))

    def of_lines(self, lines: Iterable[bytes | Broken]) -> Iterator[Piece]:
        """Read JSON Lines. Each line gives a record, so the last number counts the lines."""
        statuses: dict[int, Any] = {}
        others: list[Record] = []
        size = 0
        for number, line in _until_cut(enumerate(lines, 1)):
            if isinstance(line, Broken) or (length := len(line)) >= streams.MAX_RECORD_BYTES:
                yield number, line if isinstance(line, Broken) else Broken(streams.TOO_BIG)
            elif line.isspace():
                yield number, BLANK
            else:
                if self._is_plain and (status := usual_status(line)):
                    statuses[number] = status
                else:
                    found = self.payloads.records(line_values(line)) or [BLANK]
                    others += [(number, record) for record in found]
                size += length
            if len(statuses) + len(others) >= self._most or size > 4 * CHUNK_CHARACTERS:
                yield from self._gathered(statuses, others)
                statuses, others, size = {}, [], 0
        yield from self._gathered(statuses, others)

    def _gathered(self, statuses: dict[int, Any], others: list[Record]) -> Iterator[Piece]:
        if statuses:
            yield status_chunk(statuses)
        yield from self.payloads.chunks(others, CHUNK_ROWS)

    def _of_document(self, text: IO[str], opener: Opener) -> Iterator[Record]:
        def values_in(name: str) -> Iterator[Any]:
            content = as_text(io.BytesIO(opener.beside(self._source, name)), "utf_8")
            return (value for _, value in document_values(content))

        complete = archive.completion(self._source.path, self._source.beside, values_in)
        for number, value in document_values(text, LISTS):
            with suppress(AttributeError, TypeError):  # it is no post, and is counted below
                value = complete(value)
            for record in self.payloads.records(value):
                yield number, record

    def of_rows(self, rows: Iterable[Row]) -> Iterator[Piece]:
        """Read all the rows of a table, from those above its header on."""
        header, outside = self._source.header, list[Piece]()
        names = distinct_names(header.columns)
        found = map_columns(names, self._source.guessed | asked_columns(self._settings)).names
        text = names.index(found["text"][0]) if "text" in found else 0
        # A row that was cut before its visibility may be private.
        private = [names.index(name) for field in PRIVACY_FIELDS for name in found.get(field, ())]
        needed = max([text, *private]) + 1 if self._source.format == "CSV" else 0
        marks = [names.index(found[field][0]) for field in ("id", "created_at") if field in found]

        def is_in_body(row: Row) -> bool:
            number, cells = row
            if isinstance(cells, list) and self._source.format != "CSV":
                del cells[len(names) :]  # notes beside a sheet's table shift nothing
            if number < header.header_row:
                outside.append(
                    (number, BLANK if isinstance(cells, list) and is_blank(cells) else TITLE)
                )
            elif number > header.header_row and _is_total(cells, text, marks):
                outside.append((number, NOT_A_POST))
                return False
            return True

        numbers: list[int] = []
        body: list[list[str]] = []
        size = 0
        for number, cells in body_rows(filter(is_in_body, _until_cut(rows)), header, needed):
            if isinstance(cells, Broken) or not (content := "".join(cells).strip()):
                yield number, cells if isinstance(cells, Broken) else BLANK
                continue
            numbers.append(number)
            body.append(cells)
            if (size := size + len(content)) > CHUNK_CHARACTERS or len(body) >= self._most:
                yield self._of_cells(numbers, names, body)
                numbers, body, size = [], [], 0
        if body:
            yield self._of_cells(numbers, names, body)
        yield from outside

    def _of_cells(self, rows: list[int], names: Sequence[str], body: list[list[str]]) -> Chunk:
        columns = map(list, zip(*body, strict=True))
        return self.of_columns(rows, dict(zip(names, columns, strict=True)))

    def of_columns(self, rows: Sequence[int], given: Mapping[str, Any]) -> Chunk:
        """Make a chunk of a table. An object, even one printed into a cell, gives its fields."""
        columns = dict(given)
        for name, values in given.items() if self._source.format != "text" else ():
            if objects := self._objects(name, values):
                inner = chunk_of([(0, 0, self.payloads.flat({name: one})) for one in objects])
                del columns[name]
                columns |= {field: inner.column(field) for field in inner.names if field != name}
        return Chunk(rows, tuple(columns), columns.__getitem__)

    def _objects(self, name: str, values: pa.Array | list[str]) -> list[Any] | None:
        if not is_wanted(name, self._settings, as_object=True) or name in self._settings.keep:
            return None
        if isinstance(values, pa.Array):
            if name in REFERENCES and pa.types.is_list(values.type):
                return list(values.tolist())
            if values.type != pa.string():
                return None
            is_printed = pc.any(pc.starts_with(values, _opening(name))).as_py()
            values = values.fill_null("").tolist() if is_printed else []
        filled = (cell for cell in values if len(cell) > len("None"))
        if not (first := next(filled, "")).startswith(_opening(name)) or not _printed(first):
            return None
        is_whole = all(cell.startswith(_opening(name)) for cell in filled)
        return [*map(_printed, values)] if is_whole else None


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """Give a column its position as a name, if it has none or one that an earlier column has."""
    return tuple(
        n if n and n not in names[:at] else f"column {at + 1}" for at, n in enumerate(names)
    )


def lines_between(file: IO[bytes], start: int, end: int) -> Iterator[bytes | Broken]:
    """Yield the lines that begin at or after `start` and before `end`."""
    file.seek(max(start - 1, 0))
    lines = bounded_lines(file)
    if start:
        next(lines, None)
    position = file.tell()
    while position < end and (line := next(lines, None)) is not None:
        position = file.tell() if isinstance(line, Broken) else position + len(line)
        yield line


def _until_cut(records: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T | Broken]]:
    """A collector that was killed leaves a compressed file that is good up to its end."""
    record: tuple[int, T | None] = (0, None)
    try:
        for record in records:
            yield record  # type: ignore[misc]
    except streams.CUT_OFF:
        yield record[0] + 1, _CUT_OFF


def _text_row(line: str | Broken) -> list[str] | Broken:
    if isinstance(line, Broken):
        return line
    return Broken(UNDECODABLE) if has_bad_bytes(line) else [line.rstrip("\r\n")]


def _is_total(cells: list[str] | Broken, text: int, marks: list[int]) -> bool:
    """A post may say "Total" too, but then it has its id or time."""
    if isinstance(cells, Broken) or not (first := next(filter(None, cells), "")):
        return False
    if not _TOTAL.fullmatch(first[:40]):
        return False
    padded = cells + [""] * max([text, *marks])
    if padded[text] == first:
        return bool(marks) and not any(padded[at].strip() for at in marks)
    return not re.search(r"[^\W\d]", padded[text])


def _opening(name: str) -> str:
    return "[" if name in REFERENCES else "{"


def _printed(cell: str) -> Any:
    """An object as JSON or as Python prints it. What is no plain value, such as a time, is null."""

    def value(node: ast.AST | None) -> Any:
        if isinstance(node, ast.Dict):
            return {str(value(k)): value(v) for k, v in zip(node.keys, node.values, strict=True)}
        if isinstance(node, ast.List):
            return [*map(value, node.elts)]
        return node.value if isinstance(node, ast.Constant) else None

    found = next(iter(line_values(cell.encode(errors="replace"))), None)
    if isinstance(found, Broken) and len(cell) < _MAX_PRINTED_OBJECT:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            found = value(ast.parse(cell, mode="eval").body)
    return found if type(found) in (dict, list) else None
