"""Daily scores that were stored in format 1, with today's columns and plain shares."""

from collections.abc import Collection

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.format_one import upgrade_rows
from hefspark.model.aspect_model import column_name
from hefspark.spark.batches import column
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest, peek_manifest


def upgrade_scores(rows: DataFrame, manifest: Manifest, models: Collection[Location]) -> DataFrame:
    """Take each model's own smoothing out of its rows. `models` are folders that may hold one.

    The table's manifest has only the last model's. Where another's folder is not at hand, its
    least share in any row stands for the even share that the smoothing added.
    """
    names = [column_name(aspect) for aspect in manifest["aspects"]]
    stored = filter(None, map(peek_manifest, models))
    known = {model["id"]: model["smoothing"] for model in stored if model["format_version"] == 1}
    known[manifest["model_id"]] = manifest["smoothing"]
    smoothing = F.lit(0.0)
    least = F.min(F.array_min(F.array(*map(column, names))))
    for model_id, share in rows.groupBy("model_id").agg(least).collect():
        if model_id not in known:
            log.info("Model %s is not at hand, so its smoothing is estimated", model_id)
        value = known.get(model_id, len(names) * (share or 0.0))
        smoothing = F.when(F.col("model_id") == model_id, min(value, 0.999)).otherwise(smoothing)
    plain = {name: (column(name) - smoothing / len(names)) / (1 - smoothing) for name in names}
    shares = {name: F.when(p < 0, 0).otherwise(p).cast("float") for name, p in plain.items()}
    return upgrade_rows(rows, manifest).withColumns({**shares, "topic": F.lit(None).cast("int")})
