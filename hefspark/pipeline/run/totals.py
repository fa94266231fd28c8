"""Sums of the scored posts by hour, weekday, pair of aspects and topic, and their charts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hefspark.corpus.periods import WEEKDAYS, local_hours, weekdays
from hefspark.model.term_tables import count_terms
from hefspark.report import charts
from hefspark.report.wording import Wording
from hefspark.scores.measures import Measure
from hefspark.scores.questions import Question
from hefspark.scores.sums import add_up
from hefspark.scores.table import Scores

_PRIOR_POSTS = 4  # pales the cells where an aspect has few posts
_RATIO_COLOURS = {
    "colorscale": [[0, charts.BLUE], [0.5, "#f7f7f5"], [1, charts.ORANGE]],
    "zmin": -1,
    "zmax": 1,
}
_LISTED_PAIRS, _LEAST_PAIR_POSTS, _STANDARD_ERRORS = 8, 10, 3


class Totals(NamedTuple):
    """In `by_hour` and `by_weekday`, a row holds an aspect's shares and the last row the posts."""

    by_hour: np.ndarray  # (aspects + 1, 24)
    by_weekday: np.ndarray  # (aspects + 1, 7)
    together: np.ndarray  # (aspects, aspects) the posts about both
    by_topic: np.ndarray  # (topics,) the posts that have it as their main topic


class Pair(NamedTuple):
    pair: str
    posts: float
    lift: float


def add_totals(scores: Scores, measure: Measure, topic_count: int) -> Totals:
    """Add up the totals in one pass."""

    def combine(parts: Sequence[Totals]) -> Totals:
        return Totals(*(np.sum(arrays, axis=0) for arrays in zip(*parts, strict=True)))

    columns = ["created_at", "has_time", "aspects", "topic", *measure.columns]
    answer = partial(_batch_totals, measure, topic_count, scores.time_zone)
    return scores.ask(Question(columns, answer, combine))


def rhythm(
    sums: np.ndarray, names: Sequence[str], shown: Sequence[int], _: Wording
) -> charts.Figure | None:
    """Chart `by_hour` or `by_weekday` against each aspect's usual share, if there is a rhythm."""
    if np.count_nonzero(sums[-1]) < 2:
        return None
    is_weekly = sums.shape[1] == len(WEEKDAYS)
    slots = list(map(_.name, WEEKDAYS)) if is_weekly else [f"{hour}:00" for hour in range(24)]
    posts = np.where(sums[-1] > 0, sums[-1], np.nan)
    expected = posts * sums[shown].sum(axis=1, keepdims=True) / sums[-1].sum()
    ratios = (sums[shown] + _PRIOR_POSTS) / (expected + _PRIOR_POSTS)
    notes = [
        [
            _("{share:.1%} of {posts:,.0f} posts", share=share, posts=count)
            for share, count in zip(row, sums[-1], strict=True)
        ]
        for row in np.nan_to_num(sums[shown] / posts)
    ]
    key = {"tickvals": [-1, 0, 1], "ticktext": ["½×", _("usual"), "2×"]}
    rows, every = [names[aspect] for aspect in shown], 1 if is_weekly else 6
    return charts.heatmap(rows, slots, np.log2(ratios), notes, _RATIO_COLOURS, key, every=every)


def overlap(together: np.ndarray, names: Sequence[str]) -> charts.Figure | None:
    """Chart the share of each aspect's posts that are also about another, if any are."""
    if not np.triu(together, 1).any():
        return None
    posts = np.maximum(together.diagonal(), 1)
    given = np.where(np.eye(len(names)), np.nan, together / posts[:, None])
    notes = [[f"{share:.1%}" for share in row] for row in np.nan_to_num(given)]
    return charts.heatmap(names, names, given, notes, charts.SEQUENTIAL, {"tickformat": "~%"})


def pairs_above_chance(together: np.ndarray, names: Sequence[str], posts: float) -> list[Pair]:
    """List the pairs of aspects that clearly meet more often than independent ones would."""
    by_chance = np.outer(together.diagonal(), together.diagonal()) / max(posts, 1)
    least = np.maximum(_LEAST_PAIR_POSTS, by_chance + _STANDARD_ERRORS * np.sqrt(by_chance))
    pairs = [
        Pair(f"{names[a]} + {names[b]}", together[a, b], together[a, b] / by_chance[a, b])
        for a, b in zip(*np.nonzero(np.triu(together >= least, 1)), strict=True)
    ]
    return sorted(pairs, key=lambda pair: -pair.lift)[:_LISTED_PAIRS]


def _batch_totals(measure: Measure, topic_count: int, zone: str, batch: pa.RecordBatch) -> Totals:
    sums = np.vstack([measure.values(batch), np.ones(len(batch))])
    hours = local_hours(batch["created_at"], zone)
    dated = ~np.ma.getmaskarray(hours)
    timed = dated & batch["has_time"].fill_null(True).to_numpy(zero_copy_only=False)
    about = count_terms(batch["aspects"], pa.array(measure.names)).astype(float)
    return Totals(
        add_up(sums[:, timed], hours.data[timed] % 24, 24),
        add_up(sums[:, dated], weekdays(hours.data[dated]), len(WEEKDAYS)),
        (about.T @ about).toarray(),
        np.bincount(batch["topic"].drop_null().to_numpy(), minlength=topic_count),
    )
