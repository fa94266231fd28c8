"""How to read a file, from its first bytes and records. No Spark."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import IO

from hefspark.corpus.readers import value_columns
from hefspark.corpus.readers.account import FormatUsed
from hefspark.corpus.readers.bundles import Opener
from hefspark.corpus.readers.chunks import Chunk, Piece
from hefspark.corpus.readers.columns import asked_columns, find_column, is_known_name, map_columns
from hefspark.corpus.readers.payloads import NO_OBJECT, NO_TEXT, chunk_of
from hefspark.corpus.readers.post_table import Fields
from hefspark.corpus.readers.records import RecordReader
from hefspark.corpus.readers.sources import NoPostsError, Source
from hefspark.corpus.schema import DATE_COLUMNS, POST_COLUMNS
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables.dates import possible_orders
from hefspark.tables.delimited import Row, delimited_rows
from hefspark.tables.json_values import SCRIPT_PREFIX, json_layout
from hefspark.tables.layout import Layout, find_header, find_text_layout
from hefspark.tables.streams import SAMPLE_BYTES, as_text, encoding_of, read_sample
from hefspark.tables.workbook import MARKUP_TABLE, markup_rows, sheets_of

Pieces = Callable[[RecordReader], Iterator[Piece]]
"""Gives a source's pieces from its start, as often as it is called."""

_FIRST_BYTES, _FIRST_RECORDS, _MOST_PIECES = 64 << 10, 50, 2000
_JSON_SUFFIXES = {"json", "jsonl", "ndjson"}
_TEXT_SUFFIXES = {"txt", "text"}
_TABLE_SUFFIXES = {"csv", "tsv", "tab", "xls"}
_POSTS_SCRIPT = re.compile(r"\s*(window\.YTD\.tweets?\.|Grailbird\.data\.tweets_)")
_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|html|head|meta|body|table)\b")
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_YEAR_NOT_FIRST = re.compile(r"\s*\d\d?[/／.-]\d")


def suffix_of(name: str) -> str:
    """Return the file's extension, under any that tells of compression."""
    stem = re.sub(r"\.(gz|gzip|bz2|xz|zst|zstd)$", "", name.rpartition("/")[2].lower())
    return stem.rpartition(".")[2] if "." in stem else ""


def describe_sheets(
    source: Source, file: IO[bytes], settings: Settings
) -> Iterator[Source | NoPostsError]:
    """Yield how to read each sheet of a workbook, or why it holds no posts."""
    sheets, found = sheets_of(file, 4 * _FIRST_RECORDS), []
    for number, (name, is_visible, rows) in enumerate(sheets):
        sheet = replace(source, format="workbook", sheet=name)
        header = find_header(rows, partial(is_known_name, settings=settings.input), sheet=number)[1]
        if header.columns and not is_visible:
            yield NoPostsError(f"{sheet} is hidden. Show it in the spreadsheet to have it read.")
        elif header.columns:
            found.append((value_columns.with_header(sheet, header, rows, settings.input), rows))
    named = [
        s for s, _ in found if "text" in map_columns(s.header.columns, settings.input.columns)[1]
    ]
    for sheet, rows in found:
        try:  # beside sheets with a header, a column of sentences is a page of notes
            if named and len(sheet.header.columns) == 1 and sheet not in named:
                raise NoPostsError(f"{sheet} has no text column.")
            yield examined(sheet, partial(RecordReader.of_rows, rows=rows), settings, not named)
        except NoPostsError as error:
            yield error


def describe(
    source: Source,
    open_content: Callable[[], IO[bytes]],
    opener: Opener,
    settings: Settings,
    is_named: bool,
) -> Source:
    """Find how to read a file. Only one that the user named is text whatever its extension."""
    stream = open_content()
    sample = read_sample(stream, _FIRST_BYTES)
    if sample.count(b"\n") < 3:  # a page of the API can be a very long line
        sample += read_sample(stream, 4 * SAMPLE_BYTES)
    elif not sample.startswith(b'{"'):  # the encoding may show late
        sample += read_sample(stream, SAMPLE_BYTES)
    if sample.count(b"\n") > len(sample) / 4:  # endless blank lines meet their limit at once
        read_sample(stream, 8 * SAMPLE_BYTES)
    if sample.startswith(_OLD_WORKBOOK) and suffix_of(source.path) in ("xls", "xlsx"):
        raise InputError(f"{source} is an old or a locked workbook. Save it as xlsx or CSV.")
    is_json = sample.lstrip()[:1] == b"{" or sample.startswith((b"window.YTD", b"Grailbird"))
    encoding = encoding_of(
        _whole_characters(sample[:_FIRST_BYTES] if is_json else sample), settings.input.encoding
    )
    text = as_text(io.BytesIO(sample), encoding).read()
    source = _with_format(replace(source, encoding=encoding), text, settings, is_named)

    def pieces(reader: RecordReader) -> Iterator[Piece]:
        return reader.of_stream(open_content(), opener)

    return examined(source, pieces, settings, is_named)


def _whole_characters(sample: bytes) -> bytes:
    end = max(sample.rfind(b"\n"), sample.rfind(b'"')) if len(sample) >= _FIRST_BYTES else 0
    return sample[: end & ~1 if b"\0" in sample[:100] else end] if end > 0 else sample


def _with_format(source: Source, text: str, settings: Settings, is_named: bool) -> Source:
    suffix, is_known = suffix_of(source.path), partial(is_known_name, settings=settings.input)
    unknown = NoPostsError(f"{source} is in no format that holds posts. See docs/input.md.")
    if not text.strip():
        raise NoPostsError(f"{source} is empty or blank. Check that it was saved in full.")
    first_line = text[:2000].partition("\n")[0]
    if _is_binary(first_line if suffix in _TEXT_SUFFIXES | _TABLE_SUFFIXES else text[:2000]):
        raise unknown
    if SCRIPT_PREFIX.match(text) and not _POSTS_SCRIPT.match(text):
        raise NoPostsError(f"{source} is not one of the archive's posts files. Give tweets.js.")
    if (of_json := json_layout(text)) or suffix in _JSON_SUFFIXES:
        if not settings.input.encoding and not source.encoding.startswith("utf"):
            source = replace(source, encoding="utf_8")  # JSON is Unicode; a bad byte costs a record
        return replace(source, format="JSON" if of_json == "document" else "JSON Lines")
    is_table = suffix in _TABLE_SUFFIXES
    if not (is_table or is_named or suffix in _TEXT_SUFFIXES or suffix == ""):
        raise unknown
    stream = io.StringIO(text, newline="")
    if _MARKUP.match(text):
        if not MARKUP_TABLE.match(text):
            raise unknown
        rows = list(islice(markup_rows(stream), _FIRST_RECORDS))
        source = replace(source, format="HTML table")
        return value_columns.with_header(
            source, find_header(rows, is_known)[1], rows, settings.input
        )
    header = find_text_layout(text, is_known)
    rows = list(islice(delimited_rows(stream, header.delimiter), _FIRST_RECORDS))
    table = value_columns.with_header(replace(source, format="CSV"), header, rows, settings.input)
    is_list = len(table.header.columns) == 1 and not table.header.header_row
    if (is_table or _is_table(table, rows, settings)) and not (is_list and '"' not in text):
        return table
    if not (is_table or is_named or suffix in _TEXT_SUFFIXES):
        raise unknown
    return replace(source, header=Layout(("text",)))


def _is_table(table: Source, rows: list[Row], settings: Settings) -> bool:
    """A line of a text file may well be the word "post" or "hello, text"."""
    header = table.header
    known = map_columns(header.columns, settings.input.columns).names
    if header.header_row and (
        len(known) > 1 or ("text" in known and header.header_row == 1 < len(header.columns))
    ):
        return True
    body = [cells for number, cells in rows if number > header.header_row and cells != [""]]
    fitting = [cells for cells in body if len(cells) == len(header.columns)]
    is_wide = len(header.columns) > (2 if header.delimiter == "," else 1)
    has_data = (all(map(value_columns.is_data, cells)) for cells in zip(*fitting, strict=True))
    return is_wide and len(fitting) > max(1, 0.8 * len(body)) and any(has_data)


def _is_binary(start: str) -> bool:
    controls = re.findall("[\x00-\x08\x0e-\x19\x1c-\x1f]", start)
    return len(controls) > 2 + len(start) // 30 or start.startswith(("%PDF", "PAR1"))


def examined(source: Source, pieces: Pieces, settings: Settings, is_named: bool) -> Source:
    """Complete a source from its first records: its columns, and how its dates are written."""
    first, later = _first_chunk(source, pieces, settings)
    if first is None:  # it holds only notices or broken records, which reading will count
        stated, chosen = source.header.columns or source.names, settings.input.columns
        if stated and "text" not in map_columns(stated, source.guessed | chosen).names:
            raise value_columns.no_text_column(source, stated, chosen.get("text"))
        return replace(source, names=stated, used=FormatUsed(name=source.format))
    fields = Fields(first, source, settings)
    if not fields.layout.name or ("text" not in fields.names and not source.is_json):
        is_notice = source.is_json and fields.names.keys() & {
            "deleted_id",
            "recipient",
            "event_type",
        }
        found = {} if is_notice else value_columns.guessed_columns(fields, is_named=is_named)
        source = replace(source, guessed=source.guessed | found)
        fields = Fields(first, source, settings)
    names, dates = dict.fromkeys(first.names), list[str]()
    asked = [name for name in asked_columns(settings.input).values() if name and source.is_json]
    for chunk in chain([first], later):  # a rare field, or the order of dates, may show late
        names |= dict.fromkeys(chunk.names)
        own = Fields(chunk, source, settings)
        cells = (cell for name in DATE_COLUMNS for cell in own.text(name).unique().tolist())
        dates = list(
            {*dates, *(cell[:10] for cell in cells if cell and _YEAR_NOT_FIRST.match(cell))}
        )
        is_settled = not dates or len(possible_orders(dates, settings.input)) == 1
        if is_settled and all(find_column(name, names) for name in asked):
            break
    source = replace(source, names=tuple(names), dates=value_columns.date_style(fields, dates))
    return replace(source, used=_used(source, fields))


def _first_chunk(
    source: Source, pieces: Pieces, settings: Settings
) -> tuple[Chunk | None, Iterator[Chunk]]:
    """The largest of the first chunks, and the others. In JSON with no known text, its records."""
    reader = RecordReader(source, settings.input, sample=_FIRST_RECORDS)
    stream, chunks, others = islice(pieces(reader), _MOST_PIECES), list[Chunk](), []
    for piece in stream:
        chunks.append(piece) if isinstance(piece, Chunk) else others.append(piece[1])
        if sum(len(chunk.rows) for chunk in chunks) > _FIRST_RECORDS / 2 or (
            others.count(NO_TEXT) >= _FIRST_RECORDS and not chunks
        ):
            break
    if not chunks and (textless := reader.payloads.textless):
        chunks = [chunk_of([(0, 0, record) for record in textless])]
    if not chunks and NO_OBJECT in others:
        raise NoPostsError(f"{source} is JSON, but holds no objects. See docs/input.md.")
    chunks.sort(key=lambda chunk: -len(chunk.rows))
    later = chain(chunks[1:], (piece for piece in stream if isinstance(piece, Chunk)))
    return next(iter(chunks), None), later


def _used(source: Source, fields: Fields) -> FormatUsed:
    def shown(field: str) -> str:
        names = fields.names[field]
        name = f"column {names[0]}" if names[0].isdecimal() else " or ".join(names[:2])
        return name + " (by its values)" * (field in source.guessed and not source.layout)

    columns = {field: shown(field) for field in fields.names if field in POST_COLUMNS}
    for field, helpers in {"text": ["title"], "created_at": ["clock", "zone"]}.items():
        if field in columns:
            columns[field] += "".join(f" with {shown(h)}" for h in helpers if h in fields.names)
    if "created_at" in columns and (source.dates.follow_ids or fields.zone):
        zone = "the zone that the ids show" if source.dates.follow_ids else fields.zone
        columns["created_at"] += f" (in {zone})"
    for helper in {"link", "record_key"} & fields.names.keys() if "id" not in columns else ():
        columns["id"] = shown(helper)
    is_known = fields.layout.name and "created_at" in columns
    unused = () if is_known else value_columns.date_columns(value_columns.unused_samples(fields))
    name = f"{fields.layout.name}, as {source.format}" if fields.layout.name else source.format
    wanted = ("text", "created_at", "id", "user_id", "screen_name")
    columns = {field: columns[field] for field in wanted if field in columns}
    return FormatUsed(
        name=name, columns=columns if source.format != "text" else {}, unused_dates=tuple(unused)
    )
