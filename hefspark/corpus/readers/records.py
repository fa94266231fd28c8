"""The records of one source, from its bytes. No Spark."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import IO

from hefspark.corpus.readers import twitter
from hefspark.corpus.readers.columns import pick_columns
from hefspark.corpus.readers.flat_statuses import status_row, status_table
from hefspark.corpus.readers.outcomes import BLANK, Outcome, Post
from hefspark.corpus.readers.payloads import PayloadReader
from hefspark.corpus.readers.sources import Source
from hefspark.settings.input import InputSettings
from hefspark.tables.delimited import Row, delimited_rows
from hefspark.tables.json_values import document_values
from hefspark.tables.layout import body_rows, is_blank, plain_name
from hefspark.tables.streams import (
    MAX_RECORD_BYTES,
    TOO_BIG,
    UNDECODABLE,
    Broken,
    as_text,
    bounded_lines,
    decompressed,
    has_bad_bytes,
)
from hefspark.tables.workbook import sheet_rows

# A line or row number, and what was found there. One line may hold many posts.
Record = tuple[int, Outcome | twitter.Status]

_TIME_OF_DAY = {"time", "時刻", "時間", "投稿時刻", "投稿時間"}


def file_records(file: IO[bytes], source: Source, settings: InputSettings) -> Iterator[Record]:
    """Every record of a seekable file."""
    stream = zipfile.ZipFile(file).open(source.member) if source.member else file  # noqa: SIM115
    return stream_records(decompressed(stream), source, settings)


def stream_records(
    stream: IO[bytes], source: Source, settings: InputSettings, reader: PayloadReader | None = None
) -> Iterator[Record]:
    reader = reader or PayloadReader(settings)
    if source.format == "workbook":
        yield from _table_records(sheet_rows(stream, source.layout.sheet), source, settings)
        return
    if source.format == "json lines" and source.encoding == "utf_8":
        yield from line_records(bounded_lines(stream), reader)
        return
    text = as_text(stream, source.encoding)
    if source.format == "table":
        rows = delimited_rows(text, source.layout.delimiter)
        yield from _table_records(rows, source, settings)
    elif source.format == "text":
        yield from enumerate(map(_text_post, bounded_lines(text)), 1)
    elif source.format == "json lines":
        yield from line_records(map(_as_utf8, bounded_lines(text)), reader)
    else:
        for number, value in document_values(text):
            for outcome in reader.outcomes(value):
                if source.archive and isinstance(outcome, dict):
                    twitter.complete_from_archive(outcome, source.archive)
                yield number, outcome


def line_records(lines: Iterable[bytes | Broken], reader: PayloadReader) -> Iterator[Record]:
    """Each line of JSON gives at least one record, so the last number counts the lines."""
    for number, line in enumerate(lines, 1):
        if isinstance(line, Broken):
            yield number, line
        elif status := reader.bulk_status(line):
            yield number, status
        elif len(line) >= MAX_RECORD_BYTES:
            yield number, Broken(TOO_BIG)
        else:
            for outcome in reader.line_outcomes(line):
                yield number, outcome


def lines_between(file: IO[bytes], start: int, end: int) -> Iterator[bytes | Broken]:
    """The lines that begin at or after `start` and before `end`."""
    file.seek(max(start - 1, 0))
    lines = bounded_lines(file)
    if start:
        next(lines, None)
    position = file.tell()
    while position < end and (line := next(lines, None)) is not None:
        position = file.tell() if isinstance(line, Broken) else position + len(line)
        yield line


def _as_utf8(line: str | Broken) -> bytes | Broken:
    if isinstance(line, Broken):
        return line
    return Broken(UNDECODABLE) if has_bad_bytes(line) else line.encode()


def _text_post(line: str | Broken) -> Outcome:
    if isinstance(line, Broken):
        return line
    return Broken(UNDECODABLE) if has_bad_bytes(line) else {"text": line.rstrip("\r\n")}


def _table_records(
    rows: Iterable[Row], source: Source, settings: InputSettings
) -> Iterator[Record]:
    layout, names = source.layout, source.layout.columns
    picked = {
        column: [names.index(name) for name in found]
        for column, found in pick_columns(names, settings).items()
    }
    first = [(column, positions[0]) for column, positions in picked.items()]
    shorter_texts = picked["text"][1:]
    clocks = [n for n, name in enumerate(names) if plain_name(name) in _TIME_OF_DAY]
    clock = clocks[0] if clocks and picked.get("created_at", clocks)[0] != clocks[0] else None
    statuses = status_table(names, settings)
    last_needed = picked["text"][0]
    if statuses and "visibility" in statuses.parts:  # a row cut before it may be private
        last_needed = max(last_needed, names.index(statuses.parts["visibility"]))
    needed = last_needed + 1 if source.format == "table" else 0
    is_twarc = "author_id" in names and any(name.startswith("referenced_tweets") for name in names)
    for number, cells in body_rows(rows, layout, needed):
        if isinstance(cells, Broken) or is_blank(cells):
            yield number, cells if isinstance(cells, Broken) else BLANK
            continue
        post: Post = {column: cells[position] or None for column, position in first}
        for position in shorter_texts:
            post["text"] = post["text"] or cells[position]
        if clock is not None and _lacks_time(post["created_at"]) and ":" in cells[clock][:3]:
            post["created_at"] += f" {cells[clock]}"
        if is_twarc:
            twitter.complete_twarc_row(post, dict(zip(names, cells, strict=True)))
        if statuses:
            yield number, status_row(post, dict(zip(names, cells, strict=True)), statuses)
        else:
            yield number, post


def _lacks_time(date: str | None) -> bool:
    return bool(date and ":" not in date and not date.isdigit())
