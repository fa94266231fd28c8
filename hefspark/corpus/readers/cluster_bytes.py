"""Parsing on a cluster, where Spark's own readers bring the bytes or rows to Python workers."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type
from pyspark.sql.types import DecimalType, StructField, StructType

from hefspark.corpus.readers import parquet
from hefspark.corpus.readers.batches import Tally, spark_type, to_batches
from hefspark.corpus.readers.bundles import Opener
from hefspark.corpus.readers.chunks import Piece
from hefspark.corpus.readers.records import RecordReader
from hefspark.corpus.readers.sources import Source
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.collect import KeyedResults
from hefspark.store.locations import Location
from hefspark.tables.streams import decompressed

WHOLE_FILES, LINES, ROWS = "binaryFile", "text", "parquet"

_MAX_WHOLE_FILE_BYTES = 128 << 20
_GROUP_BYTES = 2 << 20


def spark_reader_for(source: Source) -> str | None:
    """Return which of Spark's readers can bring the file, if any."""
    name = source.file.location.name
    if source.member or source.beside or source.sheet or name.startswith(("_", ".")) or ":" in name:
        return None
    if source.format == "Parquet":
        return ROWS
    if source.file.size <= _MAX_WHOLE_FILE_BYTES:
        return WHOLE_FILES
    codec = name.rpartition(".")[2]  # Hadoop goes by the extension
    spark_decodes = source.compression == (codec if codec in ("gz", "bz2") else None)
    return LINES if source.has_utf8_lines and spark_decodes else None


def parse_on_cluster(
    spark: SparkSession,
    reader: str,
    sources: Mapping[int, Source],
    settings: Settings,
    schema: pa.Schema,
    folder: Location,
    first_task: int,
) -> list[Tally]:
    """Write the rows of sources that one reader brings. Parquet files must share their schema."""
    tallies = spark.sparkContext.accumulator(dict[tuple[int, int], Tally](), KeyedResults())

    def parse(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context = TaskContext.get()
        task = first_task + (context.partitionId() if context else 0)
        blocks = groupby(_by_block(batches, sources), lambda found: found[:2])
        for piece, ((number, start), found) in enumerate(blocks):
            tally, source = Tally(number, start, task, piece), sources[number]
            pieces = _pieces(reader, (batch for *_, batch in found), source, settings)
            yield from to_batches(pieces, source, settings, schema, tally)
            tallies.add({(number, start): tally})

    parsed = _brought(spark, reader, list(sources.values()), settings).mapInArrow(
        parse, from_arrow_schema(schema, True)
    )
    # Small row groups let Spark spread even one file's posts without a shuffle.
    parsed.write.option("parquet.block.size", _GROUP_BYTES).parquet(folder.uri, mode="append")
    return list(tallies.value.values())


def _brought(
    spark: SparkSession, reader: str, sources: list[Source], settings: Settings
) -> DataFrame:
    """The file and block of each row, then its content."""
    paths, origin = [s.file.location.pattern for s in sources], ("file_path", "file_block_start")
    options = spark.read.format(reader).options(recursiveFileLookup="true", lineSep="\n")
    content = [F.expr("CAST(value AS binary)" if reader == LINES else "content")]
    if reader == ROWS:
        needed = parquet.needed_columns(sources[0], settings.input)
        stated = _spark_schema(field for field in sources[0].schema or () if field.name in needed)
        options = options.schema(stated)
        content = [F.expr("_metadata.row_index + 1 AS _row"), *map(column, stated.names)]
    return options.load(paths).select(*(F.expr(f"_metadata.{n} AS _{n}") for n in origin), *content)


def _pieces(
    reader: str, batches: Iterator[pa.RecordBatch], source: Source, settings: Settings
) -> Iterator[Piece]:
    records = RecordReader(source, settings.input)
    if reader == ROWS:
        for batch in batches:
            rows = batch.column(0).to_numpy()
            yield parquet.batch_chunk(batch.remove_column(0), rows, source, records)
    elif reader == LINES:
        yield from records.of_lines(line for batch in batches for line in batch.column(0).tolist())
    else:
        content = io.BytesIO(next(batches).column(0)[0].as_py())
        yield from records.of_stream(decompressed(content), Opener())


def _by_block(
    batches: Iterable[pa.RecordBatch], sources: Mapping[int, Source]
) -> Iterator[tuple[int, int, pa.RecordBatch]]:
    """Cut the batches where the file or the block changes."""

    def plain(uri: str) -> str:
        return re.sub(":/+", ":/", uri, count=1)

    numbers = {plain(source.file.location.uri): number for number, source in sources.items()}
    for batch in filter(len, batches):
        paths, starts = batch.columns[:2]
        changes = pc.or_(*(pc.not_equal(values[1:], values[:-1]) for values in (paths, starts)))
        cuts = [0, *(at + 1 for at in pc.indices_nonzero(changes).tolist()), len(batch)]
        for first, end in pairwise(cuts):
            content = batch.select(range(2, batch.num_columns))[first:end]
            yield numbers[plain(unquote(paths[first].as_py()))], starts[first].as_py(), content


def _spark_schema(fields: Iterable[pa.Field]) -> StructType:
    """Stating the schema saves a job, and reads what Spark's own inference refuses."""
    known = []
    for field in fields:
        kind = field.type
        if pa.types.is_struct(kind):
            known.append(StructField(field.name, _spark_schema(kind)))
        elif kind == pa.uint64():
            known.append(StructField(field.name, DecimalType(20)))
        elif pa.types.is_timestamp(kind) and kind.unit == "ns":
            known.append(StructField(field.name, from_arrow_type(pa.int64())))
        # A column of nulls holds nothing, and Spark 3.5 refuses a list of them.
        elif not pa.types.is_null(getattr(kind, "value_type", kind)) and not pa.types.is_time(kind):
            known.append(StructField(field.name, from_arrow_type(spark_type(kind), True)))
    # Spark matches names without regard to case.
    return StructType(list({field.name.lower(): field for field in reversed(known)}.values())[::-1])
