"""Parquet inputs: footers are read on the driver, rows by Spark alone."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import (
    DecimalType,
    LongType,
    StringType,
    StructField,
    StructType,
    TimestampType,
)

from hefspark.corpus.readers.flat_statuses import status_table
from hefspark.corpus.readers.native_statuses import status_fields
from hefspark.corpus.readers.post_schema import Field, leaves, pick_fields, post_columns, quoted
from hefspark.corpus.readers.sources import FILE, IS_PRIVATE, PLATFORM_ID, ROW, SIZE, Footer, Source
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import FileInfo, HadoopLocation


def describe_parquet(file: FileInfo) -> Source:
    location = file.location
    if location.name.startswith(("_", ".")) or ":" in location.name:
        raise InputError(f"Spark cannot open a file named like {location}. Rename it.")
    try:
        metadata = _metadata(file)
        schema = metadata.schema.to_arrow_schema().remove_metadata()
    except (OSError, pa.ArrowException):
        raise InputError(
            f"The Parquet file {location} is damaged or cut off. Copy it again."
        ) from None
    for column in map(metadata.schema.column, range(metadata.num_columns)):
        if column.physical_type == "INT96" and column.path in schema.names:  # always an instant
            instant = pa.field(column.path, pa.timestamp("us", "UTC"))
            schema = schema.set(schema.get_field_index(column.path), instant)
    groups = [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
    folders = location.parent.path.split("/")
    keys = tuple(unquote(folder.partition("=")[0]) for folder in folders if "=" in folder)
    footer = Footer(schema, metadata.num_rows, max(groups, default=0), keys)
    names = (*dict(leaves(_spark_schema(schema))), *keys)
    return Source(file, "parquet", names=names, footer=footer)


def read_parquet(
    spark: SparkSession, sources: Iterable[Source], settings: Settings
) -> Iterator[DataFrame]:
    """One frame for each schema among the files, with the columns that tell a row's origin."""
    alike = defaultdict(list)
    for source in sources:
        if source.footer and source.footer.rows:
            alike[source.footer.schema, source.footer.partition_keys].append(source)
    for (arrow_schema, keys), group in alike.items():
        schema = _spark_schema(arrow_schema)
        reader = spark.read.schema(schema).option("recursiveFileLookup", "true")
        frame = reader.parquet(*(source.file.location.pattern for source in group))
        fields = {key: _partition_value(key) for key in keys} | dict(leaves(schema))
        for field in arrow_schema:
            if _has_nanoseconds(field.type):
                zone = "UTC" if field.type.tz else settings.time_zone
                moment = f"timestamp_micros({quoted(field.name)} div 1000)"
                fields[field.name] = f"to_utc_timestamp({moment}, '{zone}')", TimestampType()
        picked, marks = pick_fields(fields, settings), []
        if statuses := status_table(fields, settings.input):
            picked, is_private = status_fields(picked, fields, statuses)
            marks.append(F.expr(f"{is_private} AS {IS_PRIVATE}"))
        yield frame.select(
            *post_columns(frame, picked, settings, group[0]),
            *marks,
            F.expr(f"_metadata.file_path AS {FILE}"),
            F.expr(f"_metadata.file_size AS {SIZE}"),
            F.expr(f"_metadata.row_index + 1 AS {ROW}"),
            F.expr(f"false AS {PLATFORM_ID}"),
        )


def _metadata(file: FileInfo) -> pq.FileMetaData:
    if not isinstance(file.location, HadoopLocation):
        return pq.read_metadata(file.location.path)
    file_system, path = file.location._hadoop()
    with closing(file_system.open(path)) as stream:
        stream.seek(max(file.size - 8, 0))
        length = int.from_bytes(bytes(stream.readNBytes(4)), "little") + 8
        if length > file.size:
            raise OSError("no footer")
        stream.seek(file.size - length)
        return pq.read_metadata(io.BytesIO(b"PAR1" + bytes(stream.readNBytes(length))))


def _has_nanoseconds(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) and kind.unit == "ns")


def _spark_schema(fields: Iterable[pa.Field]) -> StructType:
    """Stating the schema saves a job, and reads what Spark's own inference refuses."""
    known = []
    for field in fields:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if pa.types.is_struct(kind):
            known.append(StructField(field.name, _spark_schema(kind)))
        elif _has_nanoseconds(kind) or kind == pa.uint32():
            known.append(StructField(field.name, LongType()))
        elif kind == pa.uint64():
            known.append(StructField(field.name, DecimalType(20)))
        elif kind == pa.string_view():
            known.append(StructField(field.name, StringType()))
        # A column of nulls holds nothing, and Spark 3.5 refuses a list of them.
        elif not pa.types.is_null(getattr(kind, "value_type", kind)):
            kind = pa.int32() if kind in (pa.uint8(), pa.uint16()) else kind
            try:
                known.append(StructField(field.name, from_arrow_type(kind, True)))
            except TypeError:
                continue  # a type that Spark lacks, and no post needs
    # Spark matches names without regard to case.
    return StructType(list({field.name.lower(): field for field in reversed(known)}.values())[::-1])


def _partition_value(key: str) -> Field:
    """The value in a `key=value` folder: escaped once by its writer, and again as a URI."""
    path = "url_decode(replace(_metadata.file_path, '+', '%2B'))"
    folder = f"CAST(X'{f'/{key}='.encode().hex()}' AS string)"
    value = f"substring_index(substring_index({path}, {folder}, -1), '/', 1)"
    escaped = f"regexp_replace(replace({value}, '+', '%2B'), '%(?!\\\\p{{XDigit}}{{2}})', '%25')"
    return f"nullif(url_decode({escaped}), '__HIVE_DEFAULT_PARTITION__')", StringType()
