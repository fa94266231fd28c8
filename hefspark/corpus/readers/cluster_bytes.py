"""Parsing on a cluster, where Spark's own readers bring the bytes to the Python workers."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from urllib.parse import unquote

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.readers.batches import Tally, batch_schema, to_batches
from hefspark.corpus.readers.payloads import PayloadReader
from hefspark.corpus.readers.records import file_records, line_records
from hefspark.corpus.readers.sources import Source
from hefspark.settings import Settings
from hefspark.spark.collect import KeyedResults
from hefspark.store.locations import Location

WHOLE_FILES, LINES = "binaryFile", "text"

_MAX_WHOLE_FILE_BYTES = 128 << 20
_GROUP_BYTES = 2 << 20

_Tallies = dict[tuple[int, int], Tally]


def delivery_of(source: Source) -> str | None:
    """Which of Spark's readers can bring the file's bytes, if any."""
    if source.member:
        return None
    if source.file.size <= _MAX_WHOLE_FILE_BYTES:
        return WHOLE_FILES
    codec = source.file.location.name.rpartition(".")[2]  # Hadoop goes by the extension
    spark_decodes = source.compression == (codec if codec in ("gz", "bz2") else None)
    return LINES if source.has_utf8_lines and spark_decodes else None


def parse_delivered(
    spark: SparkSession,
    delivery: str,
    sources: Mapping[int, Source],
    settings: Settings,
    folder: Location,
    first_task: int,
) -> list[Tally]:
    tallies = spark.sparkContext.accumulator(_Tallies(), KeyedResults())

    def parse(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context = TaskContext.get()
        task = first_task + (context.partitionId() if context else 0)
        pieces = groupby(_rows(batches, sources), lambda row: row[:2])
        for piece, ((number, start), rows) in enumerate(pieces):
            contents, source = (row[2] for row in rows), sources[number]
            if delivery == LINES:
                records = line_records(contents, PayloadReader(settings.input))
            else:
                records = file_records(io.BytesIO(next(contents)), source, settings.input)
            tally = Tally(number, start, task, piece)
            yield from to_batches(records, source, settings, tally)
            tallies.add({(number, start): tally})

    paths = [source.file.location.pattern for source in sources.values()]
    files = spark.read.load(paths, delivery, recursiveFileLookup="true", lineSep="\n")
    content = "CAST(value AS binary)" if delivery == LINES else "content"
    delivered = files.selectExpr("_metadata.file_path", "_metadata.file_block_start", content)
    parsed = delivered.mapInArrow(parse, from_arrow_schema(batch_schema(settings)))
    # Small row groups let Spark spread even one file's posts without a shuffle.
    parsed.write.option("parquet.block.size", _GROUP_BYTES).parquet(folder.uri, mode="append")
    return list(tallies.value.values())


def _rows(
    batches: Iterable[pa.RecordBatch], sources: Mapping[int, Source]
) -> Iterator[tuple[int, int, bytes]]:
    def plain(uri: str) -> str:
        return re.sub(":/+", ":/", uri, count=1)

    numbers = {plain(source.file.location.uri): number for number, source in sources.items()}
    for batch in batches:
        paths, starts, contents = (column.to_pylist() for column in batch.columns)
        number_of = {path: numbers[plain(unquote(path))] for path in set(paths)}
        yield from zip(map(number_of.__getitem__, paths), starts, contents, strict=True)
