"""Estimating a real-world series from posts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.term_counts import ANY_POST, count_terms, grams, lookup, to_pandas, utterance
from hefspark.errors import InputError
from hefspark.model.aspect_model import column_name
from hefspark.pipeline.author_words import author_words
from hefspark.pipeline.nowcast.baselines import History, best_season
from hefspark.pipeline.nowcast.bilinear import Cells, bilinear_learner
from hefspark.pipeline.nowcast.features import Choice, collect_cells, heaviest_posts
from hefspark.pipeline.nowcast.forward import Learner, Plan, Walk, combine, walk_forward
from hefspark.pipeline.nowcast.linear import linear_learner
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.pipeline.nowcast.usable_periods import Periods
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location
from hefspark.store.parquet import stored

_SIZES = {"1": [1], "2": [2], "hybrid": [1, 2]}
_WEIGHED_TERMS = 1000
_MAX_TERMS = {"linear": 5000, "bilinear": 2000}
_TUNING_CUTS = {"linear": 20, "bilinear": 8}


@dataclass(frozen=True)
class Nowcast:
    predictions: pd.DataFrame  # period, target, actual, predicted, text_only, and the baselines
    estimates: pd.DataFrame  # the same less `actual`, after the target ends
    words: pd.DataFrame  # target, term, weight; of the model fitted to all known periods
    users: pd.DataFrame  # target, user_id, weight
    posts: pd.DataFrame  # target, period, id, weight, text
    chosen: dict[str, str]  # the settings that validation chose for each target
    season: int | None  # in periods


def estimate_series(
    periods: Periods,
    candidates: Sequence[str],
    aspects: Sequence[str],
    scratch: Location,
    settings: Settings,
) -> Nowcast:
    """Fit and test. `candidates` are the only terms to use, and `aspects` add their shares."""
    own, spark = NowcastSettings.of(settings), periods.posts.sparkSession
    values, kind = periods.values.to_numpy(), "bilinear" if own.is_bilinear else "linear"
    plan = Plan.of(
        periods.times, len(values), own.delay, own.test_periods, own.step, _TUNING_CUTS[kind]
    )
    times, series = periods.all_values.index.to_numpy(), list(periods.all_values.to_numpy().T)
    first_unreported = periods.times[plan.first_test] - own.delay + 0.5
    season = own.season or best_season(times, series, periods.hours, first_unreported)
    sizes = sorted({term.count(" ") + 1 for term in candidates}) or _SIZES[own.ngrams]
    posts = periods.posts.select(
        "screen_name", "period", "id", "text", "user_id", utterance(), grams(sizes).alias("terms")
    )
    with spark_step(spark, "Counting terms"):
        cells, totals, terms, users = _count(posts, candidates, plan, scratch, settings)
        shares = _aspect_shares(periods.posts, aspects)

    def names(span: str) -> np.ndarray:
        used = terms.table["term"][terms.table[span]]
        return np.array([*used, *(f"aspect: {name}" for name in aspects)], object)

    def learner(span: str, season: float | None) -> Learner:
        """On the terms and users of the `early` or `overall` periods."""
        is_term = terms.table[span].to_numpy()
        rows = cells[is_term[cells["term"]]]
        rows = rows[users.table[span].to_numpy()[rows["user_id"]]] if users else rows
        period, term = rows["period"].to_numpy(), (is_term.cumsum(dtype=np.int32) - 1)[rows["term"]]
        used = names(span)
        if users:
            places = (period, rows["user_id"].to_numpy(), term)
            shape = (len(totals), len(users.table), len(used))
            tensor = Cells(places, rows["posts"].to_numpy() / totals[period], shape)
            return bilinear_learner(tensor, own.method == "bgl")
        counts = np.zeros((len(totals), len(used)))
        counts[period, term] = rows["posts"]
        if shares.shape[1]:
            counts[:, is_term.sum() :] = shares.to_numpy() * totals[:, None]
        kinds = np.array([name.count(" ") + 1 for name in used])
        kinds[is_term.sum() :] = 0
        arguments = (counts, totals, periods.times, kinds, bool(candidates), settings.seed)
        return linear_learner(own.method, *arguments, season)

    def walked(season: float | None) -> Walk:
        learners = learner("early", season), learner("overall", season)
        return walk_forward(*learners, values, plan, own.method == "bgl")

    # Words that merely mark the season would miss an outbreak at another time.
    walks = [walked(None)]
    if season and own.last_value and not own.is_bilinear:
        walks.append(walked(season))
    result = walks[-1]
    targets, final = list(periods.values.columns), result.final
    user_ids = users.table["user_id"].to_numpy() if users else np.array([], object)
    words = _weights(result, targets, "term", names("overall"), final.weights, final.post_weights)
    authors = _weights(result, targets, "user_id", user_ids, final.users)
    with spark_step(spark, "Weighing posts"):
        heaviest = heaviest_posts(posts, words.groupby("target").head(_WEIGHED_TERMS), authors)
    tables = []
    for at, target in enumerate(targets):
        history, text = History(times, series[at], season), walks[0].unseen(at)
        combined, baselines = combine(walks, at, values[:, at], history, plan)
        columns = {
            "period": periods.dates,
            "target": target,
            "actual": pd.Series(values[:, at]).reindex(range(len(text))),
            "predicted": combined if own.last_value else text,
            "text_only": text,
            **baselines._asdict(),
        }
        if season:  # where an earlier season has a gap, the mean stands in
            columns["seasonal"] = pd.Series(baselines.seasonal).fillna(pd.Series(baselines.mean))
        tables.append(pd.DataFrame(columns)[plan.first_test :])
    table = pd.concat(tables, ignore_index=True)
    return Nowcast(
        table.dropna(subset="actual"),
        table[table["actual"].isna()].drop(columns="actual"),
        words.drop(columns="post_weight"),
        authors,
        heaviest.assign(period=periods.dates[heaviest["period"].to_numpy(int)]),
        {name: result.final.names[at] for name, at in zip(targets, result.chosen, strict=True)},
        round(season) if season else None,
    )


def _count(
    posts: DataFrame, candidates: Sequence[str], plan: Plan, scratch: Location, settings: Settings
) -> tuple[pd.DataFrame, np.ndarray, Choice, Choice | None]:
    """The cells, each period's posts, and the terms and users that the cells' numbers mean."""
    own, spark, first_test = NowcastSettings.of(settings), posts.sparkSession, plan.first_test
    is_bilinear = own.is_bilinear
    counts = count_terms(posts, ["user_id"] if is_bilinear else [])
    if candidates:
        counts = counts.join(lookup(spark, term=[ANY_POST, *candidates]), "term")
    counts = stored(counts, scratch / "counts")
    of_posts, users = counts.where(F.col("term") == ANY_POST), None
    totals = to_pandas(of_posts.groupBy("period").agg(F.sum("posts").alias("posts")))
    if is_bilinear:
        users = Choice.of(of_posts.dropna(subset="user_id"), "user_id", first_test, own.max_users)
        if users.table["early"].sum() < 2:
            raise InputError(
                f"--method {own.method} weighs authors, and these posts name under two. Set "
                "input.columns.user_id, or choose a linear method."
            )
        counts = users.numbered(counts)
    counts = counts.where(F.col("term") != ANY_POST)
    most_terms = own.max_terms or _MAX_TERMS["bilinear" if is_bilinear else "linear"]
    terms = Choice.of(counts, "term", first_test, len(candidates) or most_terms)
    if not candidates:
        terms = _without_handles(terms, posts)
    if not terms.table["early"].any():
        which = "none of the listed terms" if candidates else "no terms"
        raise InputError(f"The posts before the test periods have {which}. Check their spelling.")
    return (
        collect_cells(counts, terms),
        totals.sort_values("period")["posts"].to_numpy(),
        terms,
        users,
    )


def _without_handles(terms: Choice, posts: DataFrame) -> Choice:
    words = terms.table["term"].str.split()
    handles = author_words(words.explode(), posts)
    return Choice(terms.table[words.map(handles.isdisjoint).astype(bool)].reset_index(drop=True))


def _aspect_shares(posts: DataFrame, aspects: Sequence[str]) -> pd.DataFrame:
    """(periods, aspects) means over the posts that could be scored."""
    if not aspects:
        return pd.DataFrame()
    means = (F.round(F.avg(column(name)), 9).alias(name) for name in map(column_name, aspects))
    table = to_pandas(posts.groupBy("period").agg(*means)).set_index("period").sort_index()
    return table.fillna(0)


def _weights(
    result: Walk, targets: list[str], key: str, names: np.ndarray, *arrays: np.ndarray
) -> pd.DataFrame:
    """`weight` and perhaps `post_weight` where they are not zero, each target's heaviest first."""
    tables = []
    for at, (target, candidate) in enumerate(zip(targets, result.chosen, strict=True)):
        own = zip(("weight", "post_weight"), (a[candidate, :, at] for a in arrays), strict=False)
        table = pd.DataFrame({"target": target, key: names, **dict(own)}).query("weight != 0")
        tables.append(table.sort_values("weight", key=abs, ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)
