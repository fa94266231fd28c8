"""`impact`: posts to each author's impact score, and what predicts it."""

from __future__ import annotations

from functools import partial
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.source import PostInput
from hefspark.errors import InputError
from hefspark.model.columns import column_name
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.impact.accounts import with_users_table
from hefspark.pipeline.impact.activity import ACTIVITY, PROFILE, author_totals
from hefspark.pipeline.impact.authors import require_enough, with_features
from hefspark.pipeline.impact.clusters import cluster_terms
from hefspark.pipeline.impact.features import FeatureSpace
from hefspark.pipeline.impact.groups import compare_groups, rank_features, relevant, tone
from hefspark.pipeline.impact.predictions import collect_sample, with_predictions
from hefspark.pipeline.impact.regression import Sample, cross_validate
from hefspark.pipeline.impact.report import write_impact_report
from hefspark.pipeline.impact.result import AuthorCounts, ImpactResult
from hefspark.pipeline.impact.settings import DECLARED, USERS, ImpactSettings
from hefspark.pipeline.impact.users_table import read_users_sheet
from hefspark.scores.filters import Filters
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.executors import on_spark
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.parquet import require_shared, stored, write_small_table, write_table
from hefspark.tables import TableInput, is_frame, is_parquet


def impact(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    users: TableInput | None = None,
    model: Place | None = None,
    filters: Filters | None = None,
) -> ImpactResult:
    """Score each author's impact, and find what in their activity and words predicts it.

    `users` gives account counts and facts. `model` adds each author's aspect shares.
    """
    options = ImpactSettings.of(settings := settings or Settings())
    analysis = Analysis.of(inputs, settings, model, filters=filters)
    table = None if users is None else _open_users(users, settings)
    where = None if users is None else "the users table" if is_frame(users) else str(users)
    aspects = {
        "share_" + column_name(aspect).removeprefix("p_"): aspect
        for aspect in (analysis.model.aspects if analysis.model else ())
    }

    def write(analysed: AnalysedPosts) -> ImpactResult:
        scratch = analysed.workspace.scratch
        with spark_step(analysed.spark, "Summing up each author"):
            shares = {name: column(column_name(aspect)) for name, aspect in aspects.items()}
            posts = analysed.posts.filter(F.col("user_id").isNotNull())
            authors = author_totals(posts, analysed.kept_columns, shares, settings.time_zone)
            if table is not None:
                authors = with_users_table(authors, _users_frame(analysed, table), str(where))
            authors = stored(authors, scratch / "totals")
            authors, counts, known = with_features(authors, list(aspects), settings)
            require_enough(counts, where)
        with spark_step(analysed.spark, "Clustering words"):
            vocabulary, found, used = cluster_terms(
                analysed.posts, scratch, options.clusters, settings.seed
            )
        numeric = [feature for feature in (*ACTIVITY, *PROFILE) if known[feature.name]]
        space = FeatureSpace(numeric, aspects, vocabulary, options.words, found)
        return _learn(analysis, analysed, authors.join(used, "user_id", "left"), space, counts)

    return analysis.run(DECLARED, ImpactResult, "impact", out, write, files={USERS: users})


def _open_users(users: TableInput, settings: Settings) -> DataFrame | Location | pa.Table:
    """A sheet is checked before Spark starts. Parquet may have any size, so Spark reads it."""
    if isinstance(users, DataFrame):
        return users
    if not is_frame(users) and is_parquet(file := locate(cast(Place, users))):
        return file
    return read_users_sheet(users, settings)


def _users_frame(analysed: AnalysedPosts, users: DataFrame | Location | pa.Table) -> DataFrame:
    if isinstance(users, DataFrame):
        return users
    if isinstance(users, pa.Table):
        sheet, users = users, analysed.workspace.scratch / "users_table"
        write_small_table(sheet, users)
    require_shared(analysed.spark, users)
    return analysed.spark.read.parquet(users.pattern)


def _learn(
    analysis: Analysis,
    analysed: AnalysedPosts,
    authors: DataFrame,
    space: FeatureSpace,
    counts: AuthorCounts,
) -> ImpactResult:
    """Cross-validate on a sample of the authors, and write the tables and the report."""
    options = ImpactSettings.of(settings := analysis.source.settings)
    held = collect_sample(authors, space, settings)
    features, scores = held[space.table["feature"]], held["impact"].to_numpy()
    if not np.ptp(scores):
        raise InputError("Every author has the same impact score. Check the account counts.")
    is_text = space.table["kind"].isin(["word", "cluster", "aspect"]).to_numpy()
    x = space.rescaled(features.to_numpy())
    sample = Sample(x, scores, held["fold"].to_numpy(), is_text, settings.seed)
    spread = partial(on_spark, settings)
    validation = cross_validate(sample, space.sets(), options.folds, spread)

    ranked = rank_features(space, features, scores, validation.relevance)
    shares = features.iloc[:, space.columns("cluster")].mean().to_numpy()
    tones = [tone(terms, options) for terms in space.cluster_terms]
    tables = {
        "metrics": validation.metrics,
        "features": ranked,
        "clusters": pd.DataFrame(
            {"cluster": range(len(shares)), "terms": space.cluster_terms, "mean_share": shares}
        ).assign(tone=pd.array(tones, "string")),
        "groups": compare_groups(space, features, scores, ranked, options),
    }
    staging = analysed.workspace.staging
    for name, table in tables.items():
        write_small_table(pa.Table.from_pandas(table, preserve_index=False), staging / name)
    with spark_step(analysed.spark, "Predicting for every author"):
        users = with_predictions(authors, space, validation.models, settings)
        write_table(users, staging / "users")
    result = ImpactResult(
        counts=counts,
        left_out={f.name: f.needs for f in ACTIVITY if f not in space.numeric},
        r=validation.r,
        rmse=validation.rmse,
        mean_impact=scores.mean(),
        sd_impact=scores.std(),
        has_skill=validation.has_skill,
        most_relevant=tuple(relevant(ranked)["feature"].head(5)),
    )
    filters = str(analysis.filters)
    write_impact_report(staging, tables, result, scores, validation.predicted, filters, settings)
    return result
