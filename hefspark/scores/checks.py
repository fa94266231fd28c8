"""Shares corrected by labels of random posts: prediction-powered inference, with power tuning.

See Angelopoulos et al. (2023), "Prediction-powered inference" and "PPI++".
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.scores.grouping import memberships
from hefspark.scores.intervals import pooled_freedom, wilson
from hefspark.scores.questions import Question
from hefspark.scores.shares import Shares
from hefspark.scores.sums import group_numbers
from hefspark.scores.table import Scores

MIN_CHECKS = 20
SAMPLING, SAMPLING_AND_MODEL = "sampling only", "sampling and the model's errors"
"""What an interval can cover."""

_UNSEEN_POSTS = 1


@dataclass(frozen=True)
class Checks:
    """Labelled posts. `labels` holds each aspect's share in each of the posts `ids`."""

    ids: pa.Array
    labels: dict[str, np.ndarray]

    def among(
        self, scores: Scores, aspects: Sequence[str], columns: Sequence[str]
    ) -> tuple[pa.RecordBatch, np.ndarray]:
        """The rows of the posts that are checked, and their (aspects, rows) labels."""
        rows = rows_with_ids(scores, self.ids, columns)
        places = pc.index_in(rows["id"].cast(pa.string()), self.ids).to_numpy()
        return rows, np.array([self.labels[aspect][places] for aspect in aspects])


class Estimate(NamedTuple):
    """Corrected shares, their variances and the degrees of freedom of those: each (aspects,)."""

    share: np.ndarray
    variance: np.ndarray
    freedom: np.ndarray


class CorrectedShares(NamedTuple):
    """`checks` is (groups,), and the others are (aspects, groups)."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    checks: np.ndarray


def rows_with_ids(scores: Scores, ids: pa.Array, columns: Sequence[str]) -> pa.RecordBatch:
    """Fetch these columns, and `id`, of a few posts."""
    names = list(dict.fromkeys(["id", *columns]))

    def chosen(batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.select(names).filter(pc.is_in(batch["id"].cast(pa.string()), ids))

    def combine(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
        table = pa.Table.from_batches(batches)
        return pa.record_batch([column.combine_chunks() for column in table.columns], names)

    return scores.ask(Question(names, chosen, combine))


def prediction_powered(
    labels: np.ndarray,
    predictions: np.ndarray,
    share: np.ndarray,
    post_variance: np.ndarray,
    posts: float,
    weights: np.ndarray | None = None,
) -> Estimate:
    """Correct the model's `share` of all the `posts` by its errors on those that were checked.

    `labels` and `predictions` are (aspects, checks). `post_variance` is that of the predictions of
    all posts. With equal `weights`, the result is `ppi_mean_pointestimate` of ppi-python.
    """
    checks = labels.shape[1]
    weights = np.full(checks, 1 / checks) if weights is None else weights / weights.sum()
    usual_label = ((labels**2).sum() + 1) / (labels.sum() + 1)  # 1 if all are all or nothing
    labelled, predicted = labels @ weights, predictions @ weights
    labels, predictions = labels - labelled[:, None], predictions - predicted[:, None]
    unchecked = max(posts - checks, 1)
    slope = (labels * predictions) @ weights / np.maximum(post_variance, 1e-12) * (1 - 1 / posts)
    power = np.clip(slope * unchecked / posts, 0, 1)  # the paper's lambda
    errors = labels - power[:, None] * predictions
    variance = errors**2 @ weights**2 + power**2 * post_variance / unchecked
    # A few checks can miss a rare aspect, or every error in it, and would then show no variance.
    variance += _UNSEEN_POSTS * usual_label * (weights @ weights) ** 2
    corrected = labelled + power * posts / unchecked * (share - predicted)
    return Estimate(
        corrected.clip(0, 1), variance, np.full(len(share), 1 / (weights @ weights) - 2)
    )


def corrected_interval(estimate: Estimate, checks: int) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval, which unlike the paper's normal one holds for rare aspects too."""
    share, variance, freedom = estimate
    all_or_nothing = share * (1 - share) + _UNSEEN_POSTS / checks
    return wilson(share, all_or_nothing / variance, freedom)


def with_author_variance(estimate: Estimate, more: np.ndarray, freedom: np.ndarray) -> Estimate:
    """Add the variance that comes from posts of one author being alike."""
    parts = [estimate.variance, np.maximum(more, 0)]
    pooled = pooled_freedom(parts, np.broadcast_arrays(estimate.freedom, freedom))
    return Estimate(estimate.share, parts[0] + parts[1], pooled)


def corrected_shares(scores: Scores, shares: Shares, checks: Checks) -> CorrectedShares:
    """Correct each group by its own checks. One with under `MIN_CHECKS` stays as it is."""
    measure, groupings = shares.measure, shares.groupings
    columns = [*measure.columns, *(grouping.column for grouping in groupings)]
    batch, labels = checks.among(scores, list(map(str, measure.names)), columns)
    rows, keys = memberships(groupings, batch)
    labels, predictions = labels[:, rows], measure.values(batch)[:, rows].astype(float)
    count = len(shares.posts)
    stacked = [pa.concat_arrays([shares.sums.keys[name], key]) for name, key in keys.items()]
    groups = group_numbers(stacked, count + labels.shape[1])[0][count:]
    sizes = np.bincount(groups, minlength=count)
    share, (low, high) = shares.share, shares.interval()
    spread, more = shares.post_variance, shares.variance - shares.post_variance / shares.posts
    for at in np.flatnonzero(sizes >= MIN_CHECKS):
        own, posts = groups == at, shares.posts[at]
        found = prediction_powered(
            labels[:, own], predictions[:, own], share[:, at], spread[:, at], posts
        )
        interval = corrected_interval(
            with_author_variance(found, more[:, at], shares.authors[at] - 1), sizes[at]
        )
        share[:, at], (low[:, at], high[:, at]) = found.share, interval
    return CorrectedShares(share, low, high, sizes)
