"""Estimating a real-world series from posts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.term_counts import ANY_POST, count_terms, lookup, to_pandas, utterance
from hefspark.errors import InputError
from hefspark.pipeline.nowcast.bilinear import Cells, bilinear_learner
from hefspark.pipeline.nowcast.features import Choice, collect_cells, grams, heaviest_posts
from hefspark.pipeline.nowcast.forward import Forecast, Learner, Plan, Validation, validate
from hefspark.pipeline.nowcast.linear import linear_learner
from hefspark.pipeline.nowcast.periods import Periods
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location
from hefspark.store.parquet import stored

BILINEAR = ("ben", "bgl")

_SIZES = {"1": [1], "2": [2], "hybrid": [1, 2]}
_WEIGHED_TERMS = 1000
_MAX_TERMS = {"linear": 5000, "bilinear": 2000}
_TUNING_CUTS = {"linear": 20, "bilinear": 8}


@dataclass(frozen=True)
class Nowcast:
    predictions: pd.DataFrame  # period, target, actual, predicted, text_only, mean, last_value
    estimates: pd.DataFrame  # the same less `actual`, after the target ends
    words: pd.DataFrame  # target, term, weight; of the model fitted to all known periods
    users: pd.DataFrame  # target, user_id, weight
    posts: pd.DataFrame  # target, period, id, weight, text
    chosen: dict[str, str]  # the settings that validation chose for each target


def estimate_series(
    periods: Periods,
    candidates: Sequence[str],
    aspect_shares: Mapping[str, Column],
    scratch: Location,
    settings: Settings,
) -> Nowcast:
    """`candidates` are the only terms to use, if there are any."""
    own, spark = NowcastSettings.of(settings), periods.posts.sparkSession
    is_bilinear, values = own.method in BILINEAR, periods.values.to_numpy()
    tuning_cuts = _TUNING_CUTS["bilinear" if is_bilinear else "linear"]
    plan = Plan.of(len(values), own.test_periods, own.step, tuning_cuts)
    sizes = sorted({term.count(" ") + 1 for term in candidates}) or _SIZES[own.ngrams]
    posts = periods.posts.select(
        "period", "id", "text", "user_id", utterance(), grams(sizes).alias("terms")
    )
    with spark_step(spark, "Counting terms"):
        cells, totals, terms, users = _count(posts, candidates, plan, scratch, settings)
        shares = _aspect_shares(periods.posts, aspect_shares)
    names = np.array([*terms.table["term"], *(f"aspect: {name}" for name in shares)], object)

    def learner(span: str) -> tuple[Learner, np.ndarray]:
        """On the terms and users of the `early` or `overall` periods; and its features' names."""
        is_term = terms.table[span].to_numpy()
        rows = cells[is_term[cells["term"]]]
        rows = rows[users.table[span].to_numpy()[rows["user_id"]]] if users else rows
        period, term = rows["period"].to_numpy(), (is_term.cumsum(dtype=np.int32) - 1)[rows["term"]]
        used = names[np.concatenate([is_term, np.ones(shares.shape[1], bool)])]
        if users:
            places = (period, rows["user_id"].to_numpy(), term)
            shape = (len(totals), len(users.table), len(used))
            tensor = Cells(places, rows["posts"].to_numpy() / totals[period], shape)
            return bilinear_learner(tensor, own.method == "bgl"), used
        counts = np.zeros((len(totals), len(used)))
        counts[period, term] = rows["posts"]
        if shares.shape[1]:
            counts[:, is_term.sum() :] = shares.to_numpy() * totals[:, None]
        kinds = np.array([name.count(" ") + 1 for name in used])
        kinds[is_term.sum() :] = 0
        arguments = (counts, totals, periods.times, kinds, bool(candidates), settings.seed)
        return linear_learner(own.method, *arguments), used

    (learn, _), (learn_finally, features) = learner("early"), learner("overall")
    result = validate(learn, learn_finally, values, plan, own.method == "bgl")
    targets = list(periods.values.columns)
    final, user_ids = result.final, users.table["user_id"].to_numpy() if users else names[:0]
    words = _weights(result, targets, "term", features, final.weights, final.post_weights)
    authors = _weights(result, targets, "user_id", user_ids, final.users)
    with spark_step(spark, "Weighing posts"):
        heaviest = heaviest_posts(posts, words.groupby("target").head(_WEIGHED_TERMS), authors)
    first, known = plan.test_cuts[0], len(values)
    predictions = _table(result.tested, periods.dates[first:known], targets, own.last_value)
    predictions.insert(2, "actual", values[first:].T.ravel())
    return Nowcast(
        predictions,
        _table(result.later, periods.dates[known:], targets, own.last_value),
        words.drop(columns="post_weight"),
        authors,
        heaviest.assign(period=periods.dates[heaviest["period"].to_numpy(int)]),
        {name: result.final.names[at] for name, at in zip(targets, result.chosen, strict=True)},
    )


def _count(
    posts: DataFrame, candidates: Sequence[str], plan: Plan, scratch: Location, settings: Settings
) -> tuple[pd.DataFrame, np.ndarray, Choice, Choice | None]:
    """The cells, each period's posts, and the terms and users that the cells' numbers mean."""
    own, spark, first_test = NowcastSettings.of(settings), posts.sparkSession, plan.test_cuts[0]
    is_bilinear = own.method in BILINEAR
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
    if not terms.table["early"].any():
        which = "none of the listed terms" if candidates else "no terms"
        raise InputError(f"The posts before the test periods have {which}. Check their spelling.")
    return (
        collect_cells(counts, terms),
        totals.sort_values("period")["posts"].to_numpy(),
        terms,
        users,
    )


def _aspect_shares(posts: DataFrame, shares: Mapping[str, Column]) -> pd.DataFrame:
    """(periods, aspects) means over the posts that could be scored."""
    if not shares:
        return pd.DataFrame()
    means = (F.round(F.avg(share), 9).alias(f"_{n}") for n, share in enumerate(shares.values()))
    table = to_pandas(posts.groupBy("period").agg(*means)).set_index("period").sort_index()
    return table.set_axis(list(shares), axis=1).fillna(0)


def _weights(
    result: Validation, targets: list[str], key: str, names: np.ndarray, *arrays: np.ndarray
) -> pd.DataFrame:
    """`weight` and perhaps `post_weight` where they are not zero, each target's heaviest first."""
    tables = []
    for at, (target, candidate) in enumerate(zip(targets, result.chosen, strict=True)):
        own = zip(("weight", "post_weight"), (a[candidate, :, at] for a in arrays), strict=False)
        table = pd.DataFrame({"target": target, key: names, **dict(own)}).query("weight != 0")
        tables.append(table.sort_values("weight", key=abs, ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)


def _table(
    forecast: Forecast, dates: pd.DatetimeIndex, targets: list[str], with_last_value: bool
) -> pd.DataFrame:
    columns = {
        "predicted": forecast.with_last_value if with_last_value else forecast.text,
        "text_only": forecast.text,
        "mean": forecast.mean,
        "last_value": forecast.last_value,
    }
    rows = pd.MultiIndex.from_product([targets, dates], names=["target", "period"])
    table = pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, rows)
    return table.swaplevel().reset_index()
