"""`impact`: posts to each author's impact score, and what predicts it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel, column_name
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.impact import clusters
from hefspark.pipeline.impact.accounts import with_users_table
from hefspark.pipeline.impact.activity import ACTIVITY, PROFILE, author_totals
from hefspark.pipeline.impact.features import ALL, FeatureSpace
from hefspark.pipeline.impact.groups import compare_groups, rank_features, tone
from hefspark.pipeline.impact.population import require_enough, with_features
from hefspark.pipeline.impact.predictions import collect_sample, with_predictions
from hefspark.pipeline.impact.regression import (
    CHOSEN,
    Sample,
    cross_validate,
)
from hefspark.pipeline.impact.report import write_impact_report
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.pipeline.impact.users_table import read_users_sheet
from hefspark.scores.key import ScoreKey
from hefspark.settings import Settings
from hefspark.spark.cluster import require_shared
from hefspark.spark.collect import reduce_batches
from hefspark.spark.executors import on_spark
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest
from hefspark.store.parquet import stored, write_small_table, write_table


def impact(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    *,
    users: Place | None = None,
    model: Place | None = None,
) -> Manifest:
    """`users` gives account counts and facts. `model` adds aspect shares."""
    analysis = Analysis.of(inputs, settings, model)
    table = None if users is None else locate(users)
    is_parquet = table and (table.is_dir() or table.require_file("table").head(4) == b"PAR1")
    sheet = read_users_sheet(table, settings) if table and not is_parquet else None

    def write(analysed: AnalysedPosts) -> dict[str, Any]:
        aspects = _aspect_columns(analysis.model)
        with spark_step(analysed.spark, "Summing up each author"):
            authors = _totals(analysed, analysis.model, settings)
            if table:
                authors = with_users_table(authors, _users_frame(analysed, table, sheet), table)
            authors = stored(authors, analysed.workspace.scratch / "totals")
            authors, counts, known = with_features(authors, list(aspects), settings)
            require_enough(counts, table, settings)
        with spark_step(analysed.spark, "Clustering words"):
            vocabulary, found, used = _cluster(analysed, settings)
        numeric = [feature for feature in (*ACTIVITY, *PROFILE) if known[feature.name]]
        space = FeatureSpace(numeric, aspects, vocabulary, ImpactSettings.of(settings).words, found)
        authors = authors.join(used, "user_id", "left")
        left_out = {f.name: f.needs for f in ACTIVITY if f not in numeric}
        details = {"counts": counts, "left_out": left_out}
        return _learn(analysed, authors, space, details, settings)

    files = [(f.location.path, f.size, f.modified) for f in table.files()] if table else None
    cache_key = (ImpactSettings.of(settings).model_dump(), settings.input.model_dump(), files)
    return analysis.produce("impact", out, write, cache_key, [table] if table else [])


def _aspect_columns(model: AspectModel | None) -> dict[str, str]:
    aspects = model.aspects if model else []
    return {"share_" + column_name(aspect).removeprefix("p_"): aspect for aspect in aspects}


def _posts(analysed: AnalysedPosts) -> DataFrame:
    return analysed.posts.filter(F.col("user_id").isNotNull())


def _totals(analysed: AnalysedPosts, model: AspectModel | None, settings: Settings) -> DataFrame:
    shares = {}
    if model:
        key = ScoreKey(model.aspects, model.smoothing, settings.time_zone)
        shares = {name: key.share(aspect) for name, aspect in _aspect_columns(model).items()}
    return author_totals(_posts(analysed), analysed.kept_columns, shares, settings.time_zone)


def _users_frame(analysed: AnalysedPosts, users: Location, sheet: pa.Table | None) -> DataFrame:
    if sheet is not None:
        users = analysed.workspace.scratch / "users_table"
        write_small_table(sheet, users)
    require_shared(analysed.spark, users)
    return analysed.spark.read.parquet(users.pattern)


def _cluster(
    analysed: AnalysedPosts, settings: Settings
) -> tuple[list[str], list[list[int]], DataFrame]:
    """The vocabulary, its clusters, and each author's uses of it."""
    scratch = analysed.workspace.scratch
    uses = stored(clusters.term_uses(_posts(analysed)), scratch / "uses")
    terms = stored(clusters.common_terms(uses), scratch / "terms")
    vocabulary = [row.term for row in sorted(terms.collect(), key=lambda r: (-r.authors, r.term))]
    posts, pairs = reduce_batches(
        clusters.distinct_posts(analysed.posts),
        partial(clusters.count_pairs, pa.array(vocabulary, pa.string())),
        lambda first, second: (first[0] + second[0], first[1] + second[1]),
        (0, sparse.csr_array((len(vocabulary),) * 2, dtype=np.int64)),
    )
    found = clusters.cluster_words(
        pairs, posts, ImpactSettings.of(settings).clusters, settings.seed
    )
    return vocabulary, found, stored(clusters.uses_by_author(uses, terms), scratch / "used")


def _learn(
    analysed: AnalysedPosts,
    authors: DataFrame,
    space: FeatureSpace,
    details: dict[str, Any],
    settings: Settings,
) -> dict[str, Any]:
    held = collect_sample(authors, space, settings)
    features, scores = held[space.table["feature"]], held["impact"].to_numpy()
    if not np.ptp(scores):
        raise InputError("Every author has the same impact score. Check the account counts.")
    is_text = space.table["kind"].isin(["word", "cluster", "aspect"]).to_numpy()
    x = space.evened(features.to_numpy())
    sample = Sample(x, scores, held["fold"].to_numpy(), is_text, settings.seed)
    spread = partial(on_spark, settings)
    validation = cross_validate(sample, space.sets(), ImpactSettings.of(settings).folds, spread)

    ranked = rank_features(space, features, scores, validation.relevance)
    shares = features.iloc[:, space.columns("cluster")].mean().to_numpy()
    tones = [tone(terms, ImpactSettings.of(settings)) for terms in space.cluster_terms]
    tables = {
        "metrics": validation.metrics,
        "features": ranked,
        "clusters": pd.DataFrame(
            {"cluster": range(len(shares)), "terms": space.cluster_terms, "mean_share": shares}
        ).assign(tone=pd.array(tones, "string")),
        "groups": compare_groups(space, features, scores, ranked, ImpactSettings.of(settings)),
    }
    staging = analysed.workspace.staging
    for name, table in tables.items():
        write_small_table(pa.Table.from_pandas(table, preserve_index=False), staging / name)
    with spark_step(analysed.spark, "Predicting for every author"):
        users = with_predictions(authors, space, validation.models, settings)
        write_table(users, staging / "users")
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
