"""Every input but Parquet is parsed once, in parallel, into Parquet in the scratch folder."""

import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import AccumulatorParam, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.readers.batches import PIECE, TASK, Tally, batch_schema, to_batches
from hefspark.corpus.readers.payloads import PayloadReader
from hefspark.corpus.readers.records import Record, file_records, line_records, lines_between
from hefspark.corpus.readers.sources import ROW, Source
from hefspark.errors import InputError
from hefspark.runtime.storage import LocalLocation, Location
from hefspark.settings import Settings

# Below this, the driver is done before Spark has started its workers.
_MAX_DRIVER_BYTES = 4 << 20
_MAX_WHOLE_FILE_BYTES = 64 << 20
_MAX_PIECE_BYTES = 256 << 20
_GROUP_BYTES = 2 << 20
_PART_BYTES = 32 << 20

Batches = Iterator[pa.RecordBatch]
# A source's number, the byte at which the piece starts, and its records.
Piece = tuple[int, int, Iterable[Record]]


@dataclass(frozen=True)
class Staged:
    """The parsed rows, and for each source the tallies of its pieces, in order."""

    rows: DataFrame
    tallies: dict[int, list[Tally]]


def stage(
    spark: SparkSession, sources: Sequence[Source], settings: Settings, folder: Location
) -> Staged:
    routes = defaultdict(list)
    is_small = sum(s.file.size * (5 if s.compression else 1) for s in sources) < _MAX_DRIVER_BYTES
    shares_disk = re.fullmatch(r"local(\[.*\])?", spark.sparkContext.master) is not None
    for number, source in enumerate(sources):
        routes[None if is_small else _route(source, shares_disk)].append(number)
    folder.delete()
    on_driver = routes.pop(None, [])
    found = _parse_on_executors(spark, routes, sources, settings, folder) if routes else []
    found += _parse_on_driver(on_driver, sources, settings, folder)
    tallies = defaultdict(list)
    for tally in sorted(found, key=lambda tally: (tally.source, tally.start)):
        tallies[tally.source].append(tally)
    for number, source in enumerate(sources):
        if number not in tallies:
            raise InputError(f"Spark cannot open a file named like {source}. Rename it.")
    reader = spark.read.schema(from_arrow_schema(batch_schema(settings)))
    return Staged(_with_line_numbers(reader.parquet(folder.pattern), tallies.values()), tallies)


Route = Callable[
    [SparkSession, dict[int, Source], Settings],
    tuple[DataFrame, Callable[[Batches], Iterator[Piece]]],
]


def _route(source: Source, shares_disk: bool) -> Route | None:
    """How the bytes reach a Python worker. None leaves the file to the driver."""
    location = source.file.location
    if shares_disk and isinstance(location, LocalLocation):
        return _from_disk
    if source.member:
        return None
    if source.file.size <= _MAX_WHOLE_FILE_BYTES:
        return _from_whole_files
    codec = location.name.rpartition(".")[2]  # Hadoop goes by the extension
    spark_decodes = source.compression == (codec if codec in ("gz", "bz2") else None)
    return _from_lines if source.has_utf8_lines and spark_decodes else None


def _from_disk(
    spark: SparkSession, sources: dict[int, Source], settings: Settings
) -> tuple[DataFrame, Callable[[Batches], Iterator[Piece]]]:
    """In local mode workers open the files, which spares every byte a trip through the JVM."""
    cores = spark.sparkContext.defaultParallelism
    total = sum(source.file.size for source in sources.values())
    count = cores * math.ceil(total / (cores * _MAX_PIECE_BYTES))
    step = total // count + 1
    spans = []
    for number, source in sources.items():
        size = source.file.size
        width = step if source.has_utf8_lines and not source.compression else size
        spans += [(min(width, size - start), number, start) for start in range(0, size, width)]
    shares: list[list[tuple[int, int, int]]] = [[] for _ in range(min(count, len(spans)))]
    loads = [0] * len(shares)
    for span in sorted(spans, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(span)
        loads[lightest] += span[0]

    def pieces(batches: Batches) -> Iterator[Piece]:
        for share in chain.from_iterable(batch.column(0).to_pylist() for batch in batches):
            for size, number, start in shares[share]:
                yield number, start, _disk_records(sources[number], start, size, settings)

    return spark.range(0, len(shares), 1, len(shares)), pieces


def _disk_records(source: Source, start: int, size: int, settings: Settings) -> Iterator[Record]:
    with source.file.location.local_copy() as path, path.open("rb", buffering=1 << 20) as file:
        if size == source.file.size:
            yield from file_records(file, source, settings.input)
        else:
            lines = lines_between(file, start, start + size)
            yield from line_records(lines, PayloadReader(settings.input))


def _from_whole_files(
    spark: SparkSession, sources: dict[int, Source], settings: Settings
) -> tuple[DataFrame, Callable[[Batches], Iterator[Piece]]]:
    def pieces(batches: Batches) -> Iterator[Piece]:
        for number, _, content in _delivered(batches, sources):
            yield number, 0, file_records(io.BytesIO(content), sources[number], settings.input)

    return _deliver(spark, sources, "binaryFile", "content"), pieces


def _from_lines(
    spark: SparkSession, sources: dict[int, Source], settings: Settings
) -> tuple[DataFrame, Callable[[Batches], Iterator[Piece]]]:
    def pieces(batches: Batches) -> Iterator[Piece]:
        for (number, start), rows in groupby(_delivered(batches, sources), lambda row: row[:2]):
            yield number, start, line_records((r[2] for r in rows), PayloadReader(settings.input))

    return _deliver(spark, sources, "text", "CAST(value AS binary)"), pieces


def _deliver(spark: SparkSession, sources: dict[int, Source], kind: str, content: str) -> DataFrame:
    paths = [source.file.location.pattern for source in sources.values()]
    files = spark.read.load(paths, kind, recursiveFileLookup="true", lineSep="\n")
    return files.selectExpr("_metadata.file_path", "_metadata.file_block_start", content)


def _delivered(batches: Batches, sources: dict[int, Source]) -> Iterator[tuple[int, int, bytes]]:
    def plain(uri: str) -> str:
        return re.sub(":/+", ":/", uri, count=1)

    numbers = {plain(source.file.location.uri): number for number, source in sources.items()}
    for batch in batches:
        paths, starts, contents = (column.to_pylist() for column in batch.columns)
        number_of = {path: numbers[plain(unquote(path))] for path in set(paths)}
        yield from zip(map(number_of.__getitem__, paths), starts, contents, strict=True)


class _Merge(AccumulatorParam[dict[Any, Tally]]):
    """Keyed by piece, so that a task which runs twice counts once."""

    def zero(self, value: dict[Any, Tally]) -> dict[Any, Tally]:
        return {}

    def addInPlace(self, value1: dict[Any, Tally], value2: dict[Any, Tally]) -> dict[Any, Tally]:
        value1.update(value2)
        return value1


def _parse_on_executors(
    spark: SparkSession,
    routes: dict[Any, list[int]],
    sources: Sequence[Source],
    settings: Settings,
    folder: Location,
) -> list[Tally]:
    tallies = spark.sparkContext.accumulator(dict[Any, Tally](), _Merge())

    def parsed(route: Route, lane: int) -> DataFrame:
        frame, pieces = route(
            spark, {number: sources[number] for number in routes[route]}, settings
        )

        def parse(batches: Iterable[pa.RecordBatch]) -> Batches:
            context = TaskContext.get()
            task = (context.partitionId() if context else 0) * lanes + lane
            for piece, (number, start, records) in enumerate(pieces(iter(batches))):
                tally = Tally(number, start, task, piece)
                yield from to_batches(records, sources[number], settings, tally)
                tallies.add({(number, start): tally})

        return frame.mapInArrow(parse, from_arrow_schema(batch_schema(settings)))

    lanes = len(routes)
    rows, *others = (parsed(route, lane) for lane, route in enumerate(routes))
    for other in others:
        rows = rows.union(other)
    # Small row groups let Spark spread even one file's posts without a shuffle.
    rows.write.option("parquet.block.size", _GROUP_BYTES).parquet(folder.uri)
    return list(tallies.value.values())


def _parse_on_driver(
    numbers: list[int], sources: Sequence[Source], settings: Settings, folder: Location
) -> list[Tally]:
    tallies = [Tally(number) for number in numbers]

    def parse(tally: Tally) -> Batches:
        source = sources[tally.source]
        return to_batches(
            _disk_records(source, 0, source.file.size, settings), source, settings, tally
        )

    batches = chain.from_iterable(map(parse, tallies))
    part, has_more = 0, bool(numbers)
    while has_more:
        sink, has_more = pa.BufferOutputStream(), False
        with pq.ParquetWriter(sink, batch_schema(settings)) as writer:
            for batch in batches:
                writer.write_batch(batch)
                if has_more := sink.tell() > _PART_BYTES:
                    break
        (folder / f"driver-{part:05}.parquet").write_bytes(sink.getvalue().to_pybytes())
        part += 1
    return tallies


def _with_line_numbers(rows: DataFrame, tallies: Iterable[list[Tally]]) -> DataFrame:
    """Count rows from the start of the file, so that they do not depend on how it was split."""
    lines_before: list[list[int]] = []
    for pieces in tallies:
        lines = 0
        for tally in pieces:
            if lines:
                lines_before += [[] for _ in range(tally.task + 1 - len(lines_before))]
                task = lines_before[tally.task]
                task += [0] * (tally.piece + 1 - len(task))
                task[tally.piece] = lines
            lines += tally.last_row
    if not lines_before:
        return rows
    table = f"from_json('{json.dumps(lines_before)}', 'array<array<bigint>>')"
    return rows.withColumn(ROW, F.expr(f"{ROW} + nvl(get(get({table}, {TASK}), {PIECE}), 0)"))
