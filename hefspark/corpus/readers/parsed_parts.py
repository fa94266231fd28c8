"""Every input is read once, in parallel, into Parquet of the post schema in the scratch folder."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.readers.batches import PIECE, TASK, Tally, batch_schema, require_readable
from hefspark.corpus.readers.cluster_bytes import LINES, parse_on_cluster, spark_reader_for
from hefspark.corpus.readers.local_parts import Span, parse_share, share_out
from hefspark.corpus.readers.sources import ROW, Source
from hefspark.settings import Settings
from hefspark.spark.connect import core_count, is_local
from hefspark.store.locations import LocalLocation, Location

# Below this, the driver is done before Spark has started its workers.
_MAX_DRIVER_BYTES = 8 << 20
_USUAL_COMPRESSION, _COST_OF_PARQUET = 8, 0.25
_SIGNS_OF_A_CUT = ("EOFException", "Unexpected end of", "unexpected end of")
_DRIVER, _LOCAL_DISK = "driver", "local disk"


@dataclass(frozen=True)
class Parsed:
    """The rows, and the tallies of the pieces that they were read in."""

    rows: DataFrame
    tallies: list[Tally]


def parse_sources(
    spark: SparkSession, sources: Sequence[Source], settings: Settings, folder: Location
) -> Parsed:
    """Read the sources into `folder`, and refuse any that is unreadable."""
    folder.delete()
    schema, found = batch_schema(sources, settings), list[Tally]()

    def parse(route: str, group: dict[int, Source]) -> None:
        task = 1 + max((tally.task for tally in found), default=-1)
        if route == _DRIVER:
            spans = [Span(number, 0, source.file.size) for number, source in group.items()]
            found.extend(parse_share(task, spans, group, settings, schema, folder))
        elif route == _LOCAL_DISK:  # the workers open the files, so no byte passes the JVM
            shares = list(enumerate(share_out(group, core_count(spark)), task))
            tasks = spark.sparkContext.parallelize(shares, len(shares))
            found.extend(
                tasks.flatMap(lambda s: parse_share(*s, group, settings, schema, folder)).collect()
            )
        else:
            try:
                found.extend(parse_on_cluster(spark, route, group, settings, schema, folder, task))
            except Exception as error:
                if route != LINES or not any(sign in str(error) for sign in _SIGNS_OF_A_CUT):
                    raise
                # Hadoop does not say which file is cut off. The driver reads it up to the cut.
                numbers = list(group)
                for half in filter(None, (numbers[::2], numbers[1::2])):
                    parse(route if len(numbers) > 1 else _DRIVER, {n: group[n] for n in half})

    for (route, _), group in _routes(spark, sources, folder).items():
        parse(route, group)
    if missed := sorted(set(range(len(sources))) - {tally.source for tally in found}):
        parse(_DRIVER, {number: sources[number] for number in missed})  # Spark skips some names
    tallies = defaultdict(list)
    for tally in sorted(found, key=lambda tally: (tally.source, tally.start)):
        tallies[tally.source].append(tally)
    for number, own in tallies.items():
        require_readable(sources[number], own, settings)
    rows = spark.read.schema(from_arrow_schema(schema, True)).parquet(folder.pattern)
    in_lines = (own for number, own in tallies.items() if sources[number].format != "Parquet")
    return Parsed(_with_line_numbers(rows, in_lines), found)


def _routes(
    spark: SparkSession, sources: Sequence[Source], folder: Location
) -> dict[tuple[str, object], dict[int, Source]]:
    """The sources by who reads them; for Spark's readers, also by schema."""
    costs = {
        s.file: _COST_OF_PARQUET
        if s.schema
        else _USUAL_COMPRESSION
        if s.compression or s.member
        else 1
        for s in sources
    }
    if sum(file.size * factor for file, factor in costs.items()) < _MAX_DRIVER_BYTES:
        return {(_DRIVER, None): dict(enumerate(sources))}
    shares_disk = is_local(spark.sparkContext.master) and isinstance(folder, LocalLocation)
    routes: dict[tuple[str, object], dict[int, Source]] = defaultdict(dict)
    for number, source in enumerate(sources):
        if shares_disk and isinstance(source.file.location, LocalLocation):
            routes[_LOCAL_DISK, None][number] = source
        else:
            routes[spark_reader_for(source) or _DRIVER, source.schema][number] = source
    return routes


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
    shift = f"nvl(get(get({table}, int({TASK})), int({PIECE})), 0)"
    return rows.withColumn(ROW, F.expr(f"{ROW} + {shift}"))
