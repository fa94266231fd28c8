"""Differences that allow for the model's errors, by labels of random posts on each side."""

import numpy as np
import pyarrow as pa

from hefspark.errors import InputError
from hefspark.pipeline.compare.differences import Design, Differences
from hefspark.pipeline.compare.sides import SIDE
from hefspark.pipeline.compare.totals import Totals, authors_by_side
from hefspark.scores.checks import MIN_CHECKS, Estimate, prediction_powered, with_author_variance
from hefspark.scores.intervals import pooled_freedom
from hefspark.scores.measures import Measure
from hefspark.scores.sums import AUTHOR


def check_weights(checked: pa.RecordBatch, totals: Totals, design: Design) -> np.ndarray:
    """What each checked post weighs in its side's share."""
    if not design.is_paired:
        return np.ones(len(checked))
    known = totals.checked
    weights = dict(zip(zip(known[AUTHOR], known[SIDE], strict=True), known["weight"], strict=True))
    posts = zip(authors_by_side(checked), checked[SIDE].to_numpy(), strict=True)
    return np.array([weights[post] for post in posts])


def corrected_differences(
    found: Differences,
    totals: Totals,
    measure: Measure,
    checked: pa.RecordBatch,
    labels: np.ndarray,
    weights: np.ndarray,
) -> Differences:
    """Correct each side by its own checks, as the model may err differently on each."""
    predictions, posts = measure.values(checked).astype(float), totals.sides["posts"]
    spread = totals.sides["squares"] / posts - (totals.sides["shares"] / posts) ** 2
    estimates = []
    for side, name in enumerate(("first", "second")):
        own = (checked[SIDE].to_numpy() == side) & (weights > 0)
        if own.sum() < MIN_CHECKS:
            raise InputError(
                f"The {name} side has {own.sum()} checked posts, and a correction needs "
                f"{MIN_CHECKS} on each. Draw more with `hefspark suggest --random` and the same "
                "filters, and label them."
            )
        model = (found.shares[side], spread[:, side], posts[side])
        estimates.append(
            prediction_powered(labels[:, own], predictions[:, own], *model, weights[own])
        )
    shares, variances, freedoms = map(np.array, zip(*estimates, strict=True))
    both = Estimate(shares, variances.sum(axis=0), pooled_freedom(variances, freedoms))
    beyond_posts = found.variance - (spread / posts).sum(axis=1)
    return Differences(*with_author_variance(both, beyond_posts, found.freedom))
