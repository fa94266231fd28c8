"""A user's own Spark DataFrame as posts."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.corpus.readers import batches, columns, parquet
from hefspark.corpus.readers.post_table import Fields, post_table
from hefspark.corpus.readers.posts import made_id
from hefspark.corpus.readers.records import RecordReader
from hefspark.corpus.readers.sources import DateStyle, Source
from hefspark.corpus.schema import DATE_COLUMNS
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.batches import column, empty_batch
from hefspark.store.locations import FileInfo, LocalLocation
from hefspark.tables.dates import AmbiguousDateError, date_order, written_date

_SAMPLED_DATES = 5000


def conform(frame: DataFrame, settings: Settings) -> DataFrame:
    """Return the post schema and the `input.keep` columns, for each row that is a public post.

    A missing id is made from the text, time and author. It runs a small job or two.
    """
    columns.require_known_fields(settings.input)
    asked = columns.asked_columns(settings.input)
    everything = frame.columns
    if not any(map(str.isdecimal, asked.values())):
        needed = (n for n in everything if columns.is_wanted(n, settings.input, as_object=True))
        frame = frame.select(*map(column, needed))
    stated = empty_batch(frame).schema
    names = tuple(batches.leaves(stated.empty_table()))
    found = columns.map_columns(names, asked).names
    columns.require_asked_columns([*names, *everything], settings.input)
    if "text" not in found:
        raise InputError(
            f"The DataFrame has no text column; it has {columns.listed(everything)}. "
            "Name the one with the posts in input.columns.text."
        )
    dates = [
        n for field in DATE_COLUMNS for n in found.get(field, ()) if (n, "string") in frame.dtypes
    ]
    style = _date_style(frame, dates, settings)
    source = Source(
        FileInfo(LocalLocation(""), 0, 0), "Parquet", schema=stated, names=names, dates=style
    )
    schema = pa.schema(f for f in batches.batch_schema([source], settings) if f.name[0] != "_")

    def posts(given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        reader = RecordReader(source, settings.input)
        for batch in filter(len, given):
            fields = Fields(
                parquet.batch_chunk(batch, range(len(batch)), source, reader), source, settings
            )
            post, skipped, _ = post_table(fields)
            whole = pa.RecordBatch.from_pydict(post | batches.kept_columns(fields, schema), schema)
            yield whole.filter(~reduce(np.logical_or, skipped.values()))

    conformed = frame.mapInArrow(posts, from_arrow_schema(schema, True))
    return conformed.withColumn("id", F.expr(made_id("text", "created_at", "user_id")))


def _date_style(frame: DataFrame, names: list[str], settings: Settings) -> DateStyle:
    if not names or frame.isStreaming:
        return DateStyle(date_order((), settings.input))
    day = F.regexp_extract(F.col("cell"), r"^\s*(\d\d?[/.-]\d\d?[/.-]\d+)", 1)
    cells = frame.select(F.explode(F.array(*map(column, names))).alias("cell"))
    days = [row[0] for row in cells.select(day).where(day != "").distinct().take(_SAMPLED_DATES)]
    order = date_order(days, settings.input)
    for value in days:
        try:
            written_date(value, order)
        except AmbiguousDateError:
            raise AmbiguousDateError(value, "the DataFrame") from None
        except ValueError:
            continue
    return DateStyle(order)
