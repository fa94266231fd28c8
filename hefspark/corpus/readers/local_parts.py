"""Reading files that this process can open, into batches or Parquet parts. No Spark."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hefspark.corpus.readers import batches, parquet
from hefspark.corpus.readers.batches import DELETED_ID, REJECTION, Tally, to_batches
from hefspark.corpus.readers.bundles import Opener
from hefspark.corpus.readers.chunks import Piece
from hefspark.corpus.readers.records import RecordReader, lines_between
from hefspark.corpus.readers.sources import FILE, Inputs, Source
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.tables.streams import decompressed

_MAX_SHARE_BYTES, _PART_BYTES = 512 << 20, 32 << 20
_MOST_FIRST_PIECES = 100_000
_GROUP_ROWS = 8192  # small row groups let Spark spread even one file's posts evenly


class Span(NamedTuple):
    source: int
    start: int
    size: int


def share_out(sources: Mapping[int, Source], cores: int) -> list[list[Span]]:
    """Deal out even shares of the bytes. Parquet and plain JSON Lines can be cut."""
    total = sum(source.file.size for source in sources.values())
    stored = sum(file.size for file in {source.file for source in sources.values()})
    count = cores * math.ceil(stored / (cores * _MAX_SHARE_BYTES))
    spans = []
    for number, source in sources.items():
        size = source.file.size
        can_cut = source.format == "Parquet" or (source.has_utf8_lines and not source.compression)
        step = total // count + 1 if can_cut else size
        spans += [Span(number, start, min(step, size - start)) for start in range(0, size, step)]
    shares: list[list[Span]] = [[] for _ in range(min(count, len(spans)))]
    loads = [0] * len(shares)
    for span in sorted(spans, key=lambda span: -span.size):
        lightest = loads.index(min(loads))
        shares[lightest].append(span)
        loads[lightest] += span.size
    return [*map(sorted, shares)]


def source_pieces(
    source: Source, settings: Settings, opener: Opener, span: Span | None = None
) -> Iterator[Piece]:
    """Yield the records of a source, or of a span of it."""
    start, end = (span.start, span.start + span.size) if span else (0, source.file.size)
    file, reader = (
        opener.open(source.file.location, source.member),
        RecordReader(source, settings.input),
    )
    if source.format == "Parquet":
        yield from parquet.chunks_between(file, source, settings.input, start, end)
    elif end - start < source.file.size:
        yield from reader.of_lines(lines_between(file, start, end))
    else:
        yield from reader.of_stream(decompressed(file), opener)


def parse_share(
    task: int,
    spans: list[Span],
    sources: Mapping[int, Source],
    settings: Settings,
    schema: pa.Schema,
    folder: Location,
) -> list[Tally]:
    """Write the spans' rows. Parts are named after the task, so a second attempt replaces them."""
    tallies = [Tally(span.source, span.start, task, piece) for piece, span in enumerate(spans)]
    options = {"use_dictionary": [FILE, "client"], "write_statistics": False}
    with Opener() as opener:
        rows = chain.from_iterable(
            to_batches(
                source_pieces(sources[s.source], settings, opener, s),
                sources[s.source],
                settings,
                schema,
                tally,
            )
            for s, tally in zip(spans, tallies, strict=True)
        )
        part, has_more = 0, True
        while has_more:
            sink, has_more, group = pa.BufferOutputStream(), False, []
            with pq.ParquetWriter(sink, schema, **options) as writer:
                for batch in rows:
                    group.append(batch)
                    if sum(map(len, group)) >= _GROUP_ROWS or batch.nbytes > _PART_BYTES / 8:
                        writer.write_table(pa.Table.from_batches(group))
                        group = []
                        if has_more := sink.tell() > _PART_BYTES:
                            break
                if group:
                    writer.write_table(pa.Table.from_batches(group))
            name = f"share-{task:05}-{part:05}.parquet"
            (folder / name).write_bytes(sink.getvalue().to_pybytes())
            part += 1
    return tallies


def posts_on_driver(inputs: Inputs, settings: Settings) -> Iterator[pa.RecordBatch]:
    """Yield the posts with their kept columns, FILE and ROW, with no JVM for local files.

    Repeats stay, a missing id is null, and a record that cannot be read is an error.
    """
    schema = batches.batch_schema(inputs.sources, settings)
    with Opener() as opener:
        for source in inputs.sources:
            tally = Tally(0)
            pieces = source_pieces(source, settings, opener)
            for batch in to_batches(pieces, source, settings, schema, tally):
                if tally.first_rejection:
                    line, reason = tally.first_rejection
                    raise InputError(f"{source}, line {line}: {reason}. Correct it.")
                yield posts_among(batch)
            batches.require_readable(source, [tally], settings)


def first_posts(source: Source, settings: Settings, count: int) -> tuple[pa.Table, dict[str, int]]:
    """Return a source's first posts, and how many records were left out on the way, by reason."""
    schema, tally, found = batches.batch_schema([source], settings), Tally(0), []
    with Opener() as opener:
        pieces = islice(source_pieces(source, settings, opener), _MOST_FIRST_PIECES)
        for batch in to_batches(pieces, source, settings, schema, tally):
            found.append(posts_among(batch))
            if sum(map(len, found)) >= count:
                break
    if tally.failure:
        raise InputError(tally.failure)
    odd = Counter(rejected=tally.rejected, unreadable_dates=tally.posts["bad_dates"])
    return pa.Table.from_batches(found, schema)[:count], tally.skipped + odd


def posts_among(batch: pa.RecordBatch) -> pa.RecordBatch:
    return batch.filter(pc.and_(batch[DELETED_ID].is_null(), batch[REJECTION].is_null()))
