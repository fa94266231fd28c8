"""An age for each parenting post: stated in it, stated in the profile, or predicted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, FloatType, IntegerType, StringType, StructField

from hefspark.classify.classifier import Classifier
from hefspark.classify.texts import Texts
from hefspark.pipeline.child_age.parenting_posts import SIDES
from hefspark.pipeline.child_age.phrases import LABELS, OLDEST
from hefspark.spark.batches import add_columns

SOURCES = ("stated", "profile", "predicted", "older", "unknown")
"""Where a post's ages come from, surest first. The last two have none."""


class Estimate(NamedTuple):
    ages: list[int]
    source: str
    probability: float | None = None


def estimate(
    stated: Sequence[int],
    in_profile: Sequence[int],
    by_post: np.ndarray,
    by_profile: np.ndarray,
    least_probability: float,
) -> Estimate:
    """Choose one post's ages from its surest source.

    `by_post` and `by_profile` are the classifiers' probabilities of LABELS, or NaN.
    """
    if stated:
        return _young(stated, "stated")
    if len(in_profile) > 1:
        # Siblings: the post may tell which, if the classifier knows all their ages.
        among = by_post[in_profile]
        if (among > 0).all() and among.max() >= 2 * np.sort(among)[-2]:
            return _young([in_profile[int(among.argmax())]], "profile", among.max() / among.sum())
    if in_profile:
        return _young(in_profile, "profile")
    known = [side for side in (by_post, by_profile) if not np.isnan(side[0])]
    if not known:
        return Estimate([], "unknown")
    joint = known[0].copy()
    if len(known) == 2:  # an age that the profiles could not teach is neither helped nor hurt
        joint *= np.where(by_profile > 0, by_profile, 1 / np.count_nonzero(by_profile))
    if (probability := joint.max() / joint.sum()) < least_probability:
        return Estimate([], "unknown")
    return _young([int(joint.argmax())], "predicted", probability)


def _young(ages: Sequence[int], source: str, probability: float | None = None) -> Estimate:
    young = [age for age in ages if age <= OLDEST]
    return Estimate(young, source if young else "older", probability)


def estimate_ages(
    selected: DataFrame, classifiers: Mapping[str, Classifier], least_probability: float
) -> DataFrame:
    """Add `ages`, `source` and `probability` to the parenting posts of `select_parenting`."""
    shared = selected.sparkSession.sparkContext.broadcast(classifiers)

    def compute(batch: pa.RecordBatch) -> list[pa.Array]:
        stated, in_profile = ([a or [] for a in batch[f"{s}_ages"].to_pylist()] for s in SIDES)
        is_open = np.array([not ages for ages in stated], bool)
        by_side = (_by_age(shared.value.get(s), batch[f"{s}_masked"], is_open) for s in SIDES)
        rows = zip(stated, in_profile, *by_side, strict=True)
        found = [
            estimate(ages, own, post, profile, least_probability)
            for ages, own, post, profile in rows
        ]
        kinds = (pa.list_(pa.int32()), pa.string(), pa.float32())
        return [pa.array([one[at] for one in found], kind) for at, kind in enumerate(kinds)]

    fields = [
        StructField("ages", ArrayType(IntegerType())),
        StructField("source", StringType()),
        StructField("probability", FloatType()),
    ]
    used = [f"{side}_{name}" for side in SIDES for name in ("masked", "ages")]
    return add_columns(selected.dropna(subset="post_masked"), fields, compute, used)


def _by_age(classifier: Classifier | None, texts: pa.Array, wanted: np.ndarray) -> np.ndarray:
    """(posts, LABELS), with 0 for an age that the classifier lacks."""
    shares = np.full((len(texts), len(LABELS)), np.nan)
    if classifier:
        rows = np.flatnonzero(wanted & np.array(texts.is_valid()))
        found = classifier.probabilities(Texts(texts.take(rows), classifier.tokenizer))
        placing = np.eye(len(LABELS))[[*map(LABELS.index, classifier.labels)]]
        shares[rows] = np.maximum(found, 1e-6) @ placing
    return shares
