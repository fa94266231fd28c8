"""`impact`: posts to each author's impact score, and what predicts it."""

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, FloatType, StructField
from scipy import sparse

from hefspark.authors.impact import clusters
from hefspark.authors.impact.accounts import with_users_table
from hefspark.authors.impact.activity import ACTIVITY, PROFILE, author_totals, feature_columns
from hefspark.authors.impact.features import ALL, FeatureSpace
from hefspark.authors.impact.groups import compare_groups, rank_features, tone
from hefspark.authors.impact.regression import (
    CHOSEN,
    Regressors,
    Sample,
    cross_validate,
    predict_out_of_fold,
)
from hefspark.authors.impact.users_table import read_users_sheet
from hefspark.errors import InputError
from hefspark.evaluation.spreading import on_spark
from hefspark.explore.scores import ScoreKey
from hefspark.model.aspect_model import AspectModel, column_name
from hefspark.pipeline.analysis import Analysis, Material
from hefspark.report.impact import write_impact_report
from hefspark.report.reducing import reduce_batches
from hefspark.runtime.batches import add_columns
from hefspark.runtime.cluster import require_shared
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.progress import spark_step
from hefspark.runtime.storage import Location, Place, locate
from hefspark.runtime.tables import write_small_table, write_table
from hefspark.settings import Settings

_LEAST_USERS = 50


def impact(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    users_table: Place | None = None,
    model_folder: Place | None = None,
) -> Manifest:
    """`users_table` gives account counts and facts. `model_folder` adds aspect shares."""
    analysis = Analysis.of(inputs, settings, model_folder)
    users = None if users_table is None else locate(users_table)
    is_parquet = users and (users.is_dir() or users.require_file("table").head(4) == b"PAR1")
    sheet = read_users_sheet(users, settings) if users and not is_parquet else None

    def write(material: Material) -> dict[str, Any]:
        aspects = _aspect_columns(analysis.model)
        with spark_step(material.spark, "Summing up each author"):
            authors = _totals(material, analysis.model, settings)
            if users:
                authors = with_users_table(authors, _users_frame(material, users, sheet), users)
            authors, counts, known = _with_features(material, authors, list(aspects), settings)
            _require_enough(counts, users, settings)
        with spark_step(material.spark, "Clustering words"):
            vocabulary, found, used = _cluster(material, settings)
        numeric = [feature for feature in (*ACTIVITY, *PROFILE) if known[feature.name]]
        space = FeatureSpace(numeric, aspects, vocabulary, settings.impact.words, found)
        authors = authors.join(used, "user_id", "left")
        left_out = {f.name: f.needs for f in ACTIVITY if f not in numeric}
        details = {"counts": counts, "left_out": left_out}
        return _learn(material, authors, space, details, settings)

    files = [(f.location.path, f.size, f.modified) for f in users.files()] if users else None
    causes = (settings.impact.model_dump(), settings.input.model_dump(), files)
    return analysis.produce("impact", out, write, causes, [users] if users else [])


def _aspect_columns(model: AspectModel | None) -> dict[str, str]:
    aspects = model.aspects if model else []
    return {"share_" + column_name(aspect).removeprefix("p_"): aspect for aspect in aspects}


def _posts(material: Material) -> DataFrame:
    return material.posts.filter(F.col("user_id").isNotNull())


def _stored(material: Material, frame: DataFrame, name: str) -> DataFrame:
    folder = material.workspace.scratch / name
    write_table(frame, folder)
    return material.spark.read.schema(frame.schema).parquet(folder.pattern)


def _totals(material: Material, model: AspectModel | None, settings: Settings) -> DataFrame:
    shares = {}
    if model:
        key = ScoreKey(model.aspects, model.smoothing, settings.time_zone)
        shares = {name: key.share(aspect) for name, aspect in _aspect_columns(model).items()}
    return author_totals(_posts(material), material.kept_columns, shares, settings.time_zone)


def _users_frame(material: Material, users: Location, sheet: pa.Table | None) -> DataFrame:
    if sheet is not None:
        users = material.workspace.scratch / "users_table"
        write_small_table(sheet, users)
    require_shared(material.spark, users)
    return material.spark.read.parquet(users.pattern)


def _with_features(
    material: Material, totals: DataFrame, aspects: list[str], settings: Settings
) -> tuple[DataFrame, dict[str, Any], Row]:
    """The authors, how many there are of each kind, and how many have each feature."""
    totals = _stored(material, totals, "totals")
    is_active = F.col("posts") >= settings.impact.min_posts
    is_scored, has_listed = is_active & F.col("score").isNotNull(), F.col("score.has_listed")
    found = totals.agg(
        F.count("*").alias("users"),
        F.count_if(is_active).alias("active"),
        F.count_if(is_scored).alias("scored"),
        F.count_if(is_scored & has_listed).alias("listed"),
        F.count_if("in_table" if "in_table" in totals.columns else F.lit(False)).alias("in_table"),
        (F.max("last_day") - F.min("first_day") + 1).alias("days"),
        *(F.count_if(is_scored & c.isNotNull()).alias(n) for n, c in feature_columns(1).items()),
    ).collect()[0]
    # Scores with and without a listed count do not compare.
    uses_listed = found["listed"] > 0
    fold = F.pmod(F.xxhash64("user_id", F.lit(settings.seed)), F.lit(settings.impact.folds))
    authors = totals.select(
        "user_id",
        F.when(has_listed == uses_listed, F.col("score.impact")).alias("impact"),
        F.when(is_active, fold.cast("int")).alias("fold"),
        *(value.alias(name) for name, value in feature_columns(found["days"] or 1).items()),
        *aspects,
    )
    counts = {name: found[name] for name in ("users", "active", "in_table")}
    counts |= {"scored": found["listed"] or found["scored"], "uses_listed": uses_listed}
    return authors, counts, found


def _require_enough(counts: dict[str, Any], users: Location | None, settings: Settings) -> None:
    least = settings.impact.min_posts
    if not counts["users"]:
        raise InputError(
            "No post has an author. Name the column: --set input.columns.user_id=NAME."
        )
    if users and not counts["in_table"]:
        raise InputError(f"No author of the posts is in {users}. Check its user_id or screen_name.")
    if counts["active"] < _LEAST_USERS:
        raise InputError(
            f"{counts['active']:,} of {counts['users']:,} authors have {least} posts or more, and "
            f"{_LEAST_USERS} are needed. Add posts{', or lower --min-posts' * (least > 1)}."
        )
    if counts["scored"] < _LEAST_USERS:
        needed = "follower, friend and listed" if counts["uses_listed"] else "follower and friend"
        raise InputError(
            f"{counts['scored']:,} of {counts['active']:,} authors with enough posts have {needed} "
            f"counts, and {_LEAST_USERS} are needed. Give them in a table, with --users."
        )


def _cluster(
    material: Material, settings: Settings
) -> tuple[list[str], list[list[int]], DataFrame]:
    """The vocabulary, its clusters, and each author's uses of it."""
    uses = _stored(material, clusters.term_uses(_posts(material)), "uses")
    terms = _stored(material, clusters.common_terms(uses), "terms")
    vocabulary = [row.term for row in sorted(terms.collect(), key=lambda r: (-r.authors, r.term))]
    posts, pairs = reduce_batches(
        clusters.distinct_posts(material.posts),
        partial(clusters.count_pairs, pa.array(vocabulary, pa.string())),
        lambda first, second: (first[0] + second[0], first[1] + second[1]),
        (0, sparse.csr_array((len(vocabulary),) * 2, dtype=np.int64)),
    )
    found = clusters.cluster_words(pairs, posts, settings.impact.clusters, settings.seed)
    return vocabulary, found, _stored(material, clusters.uses_by_author(uses, terms), "used")


def _collect(authors: DataFrame, space: FeatureSpace, settings: Settings) -> pd.DataFrame:
    """`impact`, `fold` and the features of at most `max_users` authors, drawn by a hash."""
    drawn = authors.dropna(subset=["impact", "fold"])
    drawn = drawn.withColumn("draw", F.xxhash64(F.lit(settings.seed), F.lit("draw"), "user_id"))
    ids = drawn.select("user_id", "draw").orderBy("draw").limit(settings.impact.max_users)

    def rows(batch: pa.RecordBatch) -> list[pd.DataFrame]:
        features = pd.DataFrame(space.matrix(batch), columns=space.table["feature"].tolist())
        return [features.join(batch.select(["impact", "fold", "draw"]).to_pandas())]

    chosen = drawn.join(F.broadcast(ids), "user_id", "semi")
    parts: list[pd.DataFrame] = reduce_batches(chosen, rows, operator.add, [])
    return pd.concat(parts).sort_values("draw", ignore_index=True)


def _learn(
    material: Material,
    authors: DataFrame,
    space: FeatureSpace,
    details: dict[str, Any],
    settings: Settings,
) -> dict[str, Any]:
    held = _collect(authors, space, settings)
    features, scores = held[space.table["feature"]], held["impact"].to_numpy()
    if not np.ptp(scores):
        raise InputError("Every author has the same impact score. Check the account counts.")
    is_text = space.table["kind"].isin(["word", "cluster", "aspect"]).to_numpy()
    x = space.evened(features.to_numpy())
    sample = Sample(x, scores, held["fold"].to_numpy(), is_text, settings.seed)
    spread = partial(on_spark, settings)
    validation = cross_validate(sample, space.sets(), settings.impact.folds, spread)

    ranked = rank_features(space, features, scores, validation.relevance)
    shares = features.iloc[:, space.columns("cluster")].mean().to_numpy()
    tones = [tone(terms, settings.impact) for terms in space.cluster_terms]
    tables = {
        "metrics": validation.metrics,
        "features": ranked,
        "clusters": pd.DataFrame(
            {"cluster": range(len(shares)), "terms": space.cluster_terms, "mean_share": shares}
        ).assign(tone=pd.array(tones, "string")),
        "groups": compare_groups(space, features, scores, ranked, settings.impact),
    }
    staging = material.workspace.staging
    for name, table in tables.items():
        write_small_table(pa.Table.from_pandas(table, preserve_index=False), staging / name)
    with spark_step(material.spark, "Predicting for every author"):
        write_table(_users(authors, space, validation.models, settings), staging / "users")
    chosen = validation.metrics.set_index(["features", "method"]).loc[ALL, CHOSEN]
    details = {
        **details,
        "counts": {**details["counts"], "validated": len(scores)},
        "r": float(chosen["r"]),
        "rmse": float(chosen["rmse"]),
        "mean_impact": float(scores.mean()),
        "sd_impact": float(scores.std()),
        "most_relevant": ranked["feature"].head(5).tolist(),
    }
    write_impact_report(staging, tables, details, scores, validation.predicted, settings)
    return details


def _users(
    authors: DataFrame, space: FeatureSpace, models: list[Regressors], settings: Settings
) -> DataFrame:
    shared = authors.sparkSession.sparkContext.broadcast(models)

    def predict(batch: pa.RecordBatch) -> list[pa.Array]:
        matrix, fold = space.matrix(batch), batch["fold"].fill_null(-1).to_numpy()
        predicted = predict_out_of_fold(shared.value, space.evened(matrix), fold)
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
