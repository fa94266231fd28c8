"""A sample of the authors to the driver, and predictions for all of them on executors."""

import operator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, FloatType, StructField

from hefspark.pipeline.impact.features import FeatureSpace
from hefspark.pipeline.impact.regression import Regressors, predict_out_of_fold
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.spark.collect import reduce_batches
from hefspark.spark.sample import random_order


def collect_sample(authors: DataFrame, space: FeatureSpace, settings: Settings) -> pd.DataFrame:
    """`impact`, `fold` and the features of at most `max_users` authors, drawn by a hash."""
    drawn = authors.dropna(subset=["impact", "fold"])
    drawn = drawn.withColumn("draw", random_order(settings.seed, F.lit("draw"), "user_id"))
    most = ImpactSettings.of(settings).max_users
    ids = drawn.select("user_id", "draw").orderBy("draw").limit(most)

    def rows(batch: pa.RecordBatch) -> list[pd.DataFrame]:
        features = pd.DataFrame(space.matrix(batch), columns=space.table["feature"].tolist())
        return [features.join(batch.select(["impact", "fold", "draw"]).to_pandas())]

    chosen = drawn.join(F.broadcast(ids), "user_id", "semi")
    parts: list[pd.DataFrame] = reduce_batches(chosen, rows, operator.add, [])
    return pd.concat(parts).sort_values("draw", ignore_index=True)


def with_predictions(
    authors: DataFrame, space: FeatureSpace, models: list[Regressors], settings: Settings
) -> DataFrame:
    """Predict for every author, which gives the table `users`."""
    shared = authors.sparkSession.sparkContext.broadcast(models)

    def predict(batch: pa.RecordBatch) -> list[pa.Array]:
        matrix, fold = space.matrix(batch), batch["fold"].fill_null(-1).to_numpy()
        predicted = predict_out_of_fold(shared.value, space.rescaled(matrix), fold)
        starts = np.arange(len(batch) + 1, dtype=np.int32) * len(space.clusters)
        shares = pa.ListArray.from_arrays(starts, matrix[:, space.columns("cluster")].ravel())
        return [pa.array(predicted, from_pandas=True), shares]

    fields = [
        StructField("predicted", DoubleType()),
        StructField("cluster_shares", ArrayType(FloatType())),
    ]
    user_id = F.when(F.lit(settings.scores.text_and_author), F.col("user_id"))
    numeric = [feature.name for feature in space.numeric]
    users = add_columns(authors, fields, predict, ["used"]).select(
        user_id.alias("user_id"),
        *("impact", "predicted", "fold", *numeric, *space.aspects, "cluster_shares"),
    )
    counts = {"posts", "unique_mentions", "favourites", "history_posts"}.intersection(numeric)
    return users.withColumns({name: F.col(name).cast("bigint") for name in counts})
