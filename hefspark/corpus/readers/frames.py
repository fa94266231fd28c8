"""A user's own DataFrame as posts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.readers.columns import (
    require_asked_columns,
    require_known_fields,
    require_text,
)
from hefspark.corpus.readers.flat_statuses import status_table
from hefspark.corpus.readers.native_statuses import status_fields
from hefspark.corpus.readers.post_schema import BAD_DATE, leaves, made_id, pick_fields, post_columns
from hefspark.settings import Settings

_WHERE = "The DataFrame"


def conform(frame: DataFrame, settings: Settings) -> DataFrame:
    """The post schema and the `input.keep` columns, for each row but a private Mastodon status.

    A missing id is made from the text, time and author. Dates held as text cost one small job.
    """
    require_known_fields(settings.input)
    fields = dict(leaves(frame.schema))
    require_text(fields, settings.input, _WHERE)
    require_asked_columns(fields, settings.input)
    picked = pick_fields(fields, settings)
    if statuses := status_table(fields, settings.input):
        picked, is_private = status_fields(picked, fields, statuses)
        frame = frame.where(f"NOT {is_private}")
    columns = post_columns(frame, picked, settings, _WHERE.lower())
    made = made_id("text", "created_at", "user_id")
    return frame.select(columns).withColumn("id", F.expr(f"coalesce(id, {made})")).drop(BAD_DATE)
