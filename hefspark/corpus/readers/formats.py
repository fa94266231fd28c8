"""A file's format, from its first bytes. No Spark."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

from hefspark.corpus.readers.columns import is_known_name, pick_columns, require_text
from hefspark.corpus.readers.outcomes import NoPostsError
from hefspark.corpus.readers.payloads import NO_TEXT, PayloadReader
from hefspark.corpus.readers.records import stream_records
from hefspark.corpus.readers.sources import Source
from hefspark.corpus.schema import DATE_COLUMNS
from hefspark.errors import InputError
from hefspark.settings.input import InputSettings
from hefspark.store.locations import FileInfo
from hefspark.tables.dates import infer_day_first
from hefspark.tables.json_values import SCRIPT_PREFIX, json_layout
from hefspark.tables.layout import find_sheet_layout, find_text_layout
from hefspark.tables.streams import (
    SAMPLE_BYTES,
    Broken,
    as_text,
    compression_of,
    decompressed,
    encoding_of,
    read_sample,
)

ZIP_MARK = b"PK\x03\x04"

_FIRST_BYTES = 64 << 10
_FIRST_RECORDS = 50
_SEARCHED_RECORDS = 20_000
_JSON_SUFFIXES = {"json", "jsonl", "ndjson"}
_TEXT_SUFFIXES = {"txt", "text"}
_TABLE_SUFFIXES = {"csv", "tsv", "tab"}
_POSTS_SCRIPT = re.compile(r"\s*(window\.YTD\.tweets?\.|Grailbird\.data\.tweets_)")
_SLASHED_DATE = re.compile(r"\s*\d\d?[/／-]")


def suffix_of(name: str) -> str:
    """The file's extension, under any that tells of compression."""
    stem = re.sub(r"\.(gz|gzip|bz2|zst|zstd)$", "", name.rpartition("/")[2].lower())
    return stem.rpartition(".")[2] if "." in stem else ""


def is_workbook(file: IO[bytes]) -> bool:
    return "xl/workbook.xml" in zipfile.ZipFile(file).namelist()


def describe(
    stream: IO[bytes],
    file: FileInfo,
    member: str | None,
    settings: InputSettings,
    *,
    is_named: bool,
) -> Source:
    """How to read a file. Only one that the user named is taken as text whatever its extension."""
    head = stream.read(10)
    stream.seek(0)
    source = Source(file, "text", member, compression_of(head))
    if head.startswith(ZIP_MARK):
        if not is_workbook(stream):
            raise InputError(f"{source} is a zip file inside another. Unpack the outer one.")
        layout = find_sheet_layout(stream, lambda name: is_known_name(name, settings))
        source = replace(source, format="workbook", layout=layout, names=layout.columns)
        return _examined(source, stream, settings)
    sample, source = _sample(decompressed(stream), source, settings)
    text = as_text(io.BytesIO(sample), source.encoding).read()
    suffix = suffix_of(str(source))
    if not text.strip():
        raise NoPostsError(f"{source} is empty. Check that it was saved or copied in full.")
    first_line = text[:2000].partition("\n")[0]
    if _is_binary(first_line if suffix in _TEXT_SUFFIXES | _TABLE_SUFFIXES else text[:2000]):
        raise NoPostsError(f"{source} is in no format that holds posts. See docs/input.md.")
    if SCRIPT_PREFIX.match(text) and not _POSTS_SCRIPT.match(text):
        raise NoPostsError(f"{source} is not one of the archive's posts files. Give tweets.js.")
    layout_of_json = json_layout(text)
    if layout_of_json or suffix in _JSON_SUFFIXES:
        source = replace(source, format="json" if layout_of_json == "document" else "json lines")
        if not settings.encoding and not source.encoding.startswith("utf"):
            source = replace(source, encoding="utf_8")  # JSON is Unicode; a bad byte costs a record
        return _examined(source, io.BytesIO(sample), settings)
    layout = find_text_layout(text, lambda name: is_known_name(name, settings))
    picked = pick_columns(layout.columns, settings)
    # A line of a text file may well be the word "post" or "hello, text".
    has_header = "text" in picked and (
        len(picked) > 1 or layout.header_row == 1 < len(layout.columns)
    )
    if has_header or suffix in _TABLE_SUFFIXES:
        source = replace(source, format="table", layout=layout, names=layout.columns)
        return _examined(source, io.BytesIO(sample), settings)
    if len(picked) > 1:
        require_text(layout.columns, settings, source)
    if suffix not in _TEXT_SUFFIXES and not is_named:
        raise NoPostsError(f"{source} is in no format that holds posts. See docs/input.md.")
    return source


def _sample(stream: IO[bytes], source: Source, settings: InputSettings) -> tuple[bytes, Source]:
    sample = read_sample(stream, _FIRST_BYTES)
    if len(sample) < _FIRST_BYTES:
        whole_characters = sample
    else:
        if sample.count(b"\n") < 3:  # a page of the API can be a very long line
            sample += read_sample(stream, 4 * SAMPLE_BYTES)
        elif not sample.startswith(b'{"') or settings.keep or settings.columns:
            # The encoding, the order of dates or a rare field may show late.
            sample += read_sample(stream, SAMPLE_BYTES)
        end = max(sample.rfind(b"\n"), sample.rfind(b'"'))
        whole_characters = (
            sample[: end & ~1 if b"\0" in sample[:100] else end] if end > 0 else sample
        )
    return sample, replace(source, encoding=encoding_of(whole_characters, settings.encoding))


def _is_binary(start: str) -> bool:
    controls = re.findall("[\x00-\x08\x0e-\x19\x1c-\x1f]", start)
    return len(controls) > 2 + len(start) // 30 or start.startswith(("%PDF", "PAR1"))


def _examined(source: Source, sample: IO[bytes], settings: InputSettings) -> Source:
    """Checks that the first records have text, and looks for the order of day and month."""
    reader = PayloadReader(settings)
    reader.names = dict.fromkeys(source.names)
    if source.format in ("table", "workbook"):
        require_text(reader.names, settings, source)
    outcomes = (outcome for _, outcome in stream_records(sample, source, settings, reader))
    is_searching = not source.names and (settings.keep or settings.columns)
    first = list(islice(outcomes, _SEARCHED_RECORDS if is_searching else _FIRST_RECORDS))
    if NO_TEXT in first and all(isinstance(outcome, Broken) for outcome in first):
        require_text(reader.names, settings, source)
    day_first = settings.day_first
    if day_first is None and any(map(_SLASHED_DATE.match, _dates(iter(first)))):
        day_first = infer_day_first(_dates(chain(first, islice(outcomes, _SEARCHED_RECORDS))))
    return replace(source, names=tuple(reader.names), day_first=day_first)


def _dates(outcomes: Iterator[object]) -> Iterator[str]:
    posts = (outcome for outcome in outcomes if isinstance(outcome, dict))
    return (str(post[name]) for post in posts for name in DATE_COLUMNS if post.get(name))
