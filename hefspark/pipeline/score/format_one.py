"""Daily scores that were stored in format 1, with today's columns and plain shares."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.format_one import upgrade_rows
from hefspark.model.columns import column_name
from hefspark.pipeline.score.result import SCORES
from hefspark.scores.format_one import smoothing_by_model
from hefspark.scores.spark_rows import SparkRows
from hefspark.spark.batches import column
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest


def upgrade_scores(folder: Location, rows: DataFrame, manifest: Manifest) -> DataFrame:
    """Add the new columns, and take each model's own smoothing out of its rows."""
    table = SparkRows.open(rows.sparkSession, folder / SCORES)
    by_model, notes = smoothing_by_model(table, folder, manifest)
    for note in notes:
        log.info(note)
    smoothing = F.create_map(*(F.lit(value) for pair in by_model.items() for value in pair))
    taken = F.coalesce(F.try_element_at(smoothing, F.col("model_id")), F.lit(0.0))
    names = list(map(column_name, manifest["aspects"]))
    plain = {name: (column(name) - taken / len(names)) / (1 - taken) for name in names}
    shares = {name: F.when(p < 0, 0).otherwise(p).cast("float") for name, p in plain.items()}
    return upgrade_rows(rows, manifest).withColumns({**shares, "topic": F.lit(None).cast("int")})
