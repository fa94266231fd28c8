"""Parsing files that this process can open into Parquet parts. No Spark."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.corpus.readers.batches import Tally, batch_schema, to_batches
from hefspark.corpus.readers.payloads import PayloadReader
from hefspark.corpus.readers.records import Record, file_records, line_records, lines_between
from hefspark.corpus.readers.sources import FILE, PLATFORM_ID, SIZE, Source
from hefspark.settings import Settings
from hefspark.store.locations import Location

_MAX_SHARE_BYTES = 512 << 20
_GROUP_BATCHES = 4
_PART_BYTES = 32 << 20


class Span(NamedTuple):
    size: int
    source: int
    start: int = 0


def share_out(sources: Mapping[int, Source], cores: int) -> list[list[Span]]:
    """Even shares of the bytes. Plain JSON Lines can be cut anywhere; other files stay whole."""
    total = sum(source.file.size for source in sources.values())
    count = cores * math.ceil(total / (cores * _MAX_SHARE_BYTES))
    spans = []
    for number, source in sources.items():
        size = source.file.size
        step = total // count + 1 if source.has_utf8_lines and not source.compression else size
        spans += [Span(min(step, size - start), number, start) for start in range(0, size, step)]
    shares: list[list[Span]] = [[] for _ in range(min(count, len(spans)))]
    loads = [0] * len(shares)
    for span in sorted(spans, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(span)
        loads[lightest] += span.size
    return shares


def parse_share(
    task: int,
    spans: list[Span],
    sources: Mapping[int, Source],
    settings: Settings,
    folder: Location,
) -> list[Tally]:
    """The parts are named after the task, so a second attempt replaces the first."""
    tallies = [Tally(span.source, span.start, task, piece) for piece, span in enumerate(spans)]
    batches = chain.from_iterable(
        to_batches(_records(sources[s.source], s, settings), sources[s.source], settings, tally)
        for s, tally in zip(spans, tallies, strict=True)
    )
    schema = batch_schema(settings)
    options = {"use_dictionary": [FILE, SIZE, PLATFORM_ID], "write_statistics": False}
    part, has_more = 0, True
    while has_more:
        sink, has_more = pa.BufferOutputStream(), False
        with pq.ParquetWriter(sink, schema, **options) as writer:
            # Small row groups let Spark spread even one file's posts evenly.
            while group := list(islice(batches, _GROUP_BATCHES)):
                writer.write_table(pa.Table.from_batches(group))
                if has_more := sink.tell() > _PART_BYTES:
                    break
        (folder / f"share-{task:05}-{part:05}.parquet").write_bytes(sink.getvalue().to_pybytes())
        part += 1
    return tallies


def _records(source: Source, span: Span, settings: Settings) -> Iterator[Record]:
    with source.file.location.local_copy() as path, path.open("rb", buffering=1 << 18) as file:
        if span.size == source.file.size:
            yield from file_records(file, source, settings.input)
        else:
            lines = lines_between(file, span.start, span.start + span.size)
            yield from line_records(lines, PayloadReader(settings.input))
