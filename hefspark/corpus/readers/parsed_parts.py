"""Every input but Parquet is parsed once, in parallel, into Parquet in the scratch folder."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.readers.batches import PIECE, TASK, Tally, batch_schema
from hefspark.corpus.readers.cluster_bytes import delivery_of, parse_delivered
from hefspark.corpus.readers.local_parts import Span, parse_share, share_out
from hefspark.corpus.readers.sources import ROW, Source
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.cluster import is_local
from hefspark.store.locations import LocalLocation, Location

# Below this, the driver is done before Spark has started its workers.
_MAX_DRIVER_BYTES = 8 << 20
_USUAL_COMPRESSION = 8
_DRIVER, _LOCAL_DISK = "driver", "local disk"


@dataclass(frozen=True)
class Staged:
    """The parsed rows, and for each source the tallies of its pieces, in order."""

    rows: DataFrame
    tallies: dict[int, list[Tally]]


def stage(
    spark: SparkSession, sources: Sequence[Source], settings: Settings, folder: Location
) -> Staged:
    folder.delete()
    found: list[Tally] = []
    for route, group in _routes(spark, sources, folder).items():
        task = 1 + max((tally.task for tally in found), default=-1)
        if route == _DRIVER:
            spans = [Span(source.file.size, number) for number, source in group.items()]
            found += parse_share(task, spans, group, settings, folder)
        elif route == _LOCAL_DISK:
            found += _parse_locally(spark, group, settings, folder, task)
        else:
            found += parse_delivered(spark, route, group, settings, folder, task)
    tallies = defaultdict(list)
    for tally in sorted(found, key=lambda tally: (tally.source, tally.start)):
        tallies[tally.source].append(tally)
    for number, source in enumerate(sources):
        if number not in tallies:
            raise InputError(f"Spark cannot open a file named like {source}. Rename it.")
    reader = spark.read.schema(from_arrow_schema(batch_schema(settings)))
    return Staged(_with_line_numbers(reader.parquet(folder.pattern), tallies.values()), tallies)


def _routes(
    spark: SparkSession, sources: Sequence[Source], folder: Location
) -> dict[str, dict[int, Source]]:
    sizes = {s.file: _USUAL_COMPRESSION if s.compression or s.member else 1 for s in sources}
    if sum(file.size * factor for file, factor in sizes.items()) < _MAX_DRIVER_BYTES:
        return {_DRIVER: dict(enumerate(sources))}
    shares_disk = is_local(spark.sparkContext.master) and isinstance(folder, LocalLocation)
    routes: dict[str, dict[int, Source]] = defaultdict(dict)
    for number, source in enumerate(sources):
        is_on_disk = shares_disk and isinstance(source.file.location, LocalLocation)
        routes[_LOCAL_DISK if is_on_disk else delivery_of(source) or _DRIVER][number] = source
    return routes


def _parse_locally(
    spark: SparkSession,
    sources: dict[int, Source],
    settings: Settings,
    folder: Location,
    first_task: int,
) -> list[Tally]:
    """In local mode the workers open the files, which spares every byte a trip through the JVM."""
    shares = list(enumerate(share_out(sources, spark.sparkContext.defaultParallelism), first_task))
    tasks = spark.sparkContext.parallelize(shares, len(shares))
    return tasks.flatMap(lambda share: parse_share(*share, sources, settings, folder)).collect()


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
