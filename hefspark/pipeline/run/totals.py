"""All that the report shows of the scores, added up on executors in one pass."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from hefspark.corpus.local_time import local_hour
from hefspark.model.term_tables import count_terms
from hefspark.report.page import READ_CHARACTERS
from hefspark.scores.key import ScoreKey
from hefspark.spark.collect import reduce_batches

_EXAMPLES = 3
_HOURS_BEFORE_EPOCH_IN_ITS_WEEK = 3 * 24  # 1970-01-01 was a Thursday


class Example(NamedTuple):
    order: tuple[float, int]  # the lowest are kept
    share: float
    text: str


@dataclass(frozen=True)
class Totals:
    """Of scored posts. A row of sums holds each aspect's share, and then the number of posts."""

    overall: np.ndarray  # (aspects + 1,)
    together: np.ndarray  # (aspects, aspects) the posts about both
    by_day: pd.DataFrame  # sums by days since 1970-01-01
    by_week_hour: pd.DataFrame  # sums by hours since Monday 00:00
    unscored_languages: Counter[str] = field(default_factory=Counter)
    examples: dict[tuple[int, str], list[Example]] = field(default_factory=dict)  # aspect, kind

    @classmethod
    def none(cls, aspects: int) -> Totals:
        empty = pd.DataFrame(np.zeros((0, aspects + 1)))
        return cls(np.zeros(aspects + 1), np.zeros((aspects, aspects)), empty, empty)

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            self.overall + other.overall,
            self.together + other.together,
            self.by_day.add(other.by_day, fill_value=0),
            self.by_week_hour.add(other.by_week_hour, fill_value=0),
            self.unscored_languages + other.unscored_languages,
            {
                key: sorted({*self.examples.get(key, ()), *other.examples.get(key, ())})[:_EXAMPLES]
                for key in {*self.examples, *other.examples}
            },
        )


def add_up(scores: DataFrame, key: ScoreKey, *, with_examples: bool, seed: int) -> Totals:
    texts = [
        F.substring("text", 1, READ_CHARACTERS).alias("text"),
        F.xxhash64("text", F.lit(seed)).alias("draw"),
    ]
    needed = scores.select(
        "lang",
        "aspects",
        local_hour(F.col("created_at"), key.time_zone).alias("hour"),
        *(key.share(aspect).alias(str(number)) for number, aspect in enumerate(key.aspects)),
        *(texts if with_examples else ()),
    )
    summarize = partial(batch_totals, pa.array(key.aspects))
    return reduce_batches(needed, summarize, Totals.__add__, Totals.none(len(key.aspects)))


def batch_totals(aspects: pa.Array, batch: pa.RecordBatch) -> Totals:
    is_scored = pc.is_valid(batch["aspects"])
    unscored = Counter(batch["lang"].filter(pc.invert(is_scored)).to_pylist())
    batch = batch.filter(is_scored)
    shares = np.column_stack([batch[str(number)].to_numpy() for number in range(len(aspects))])
    sums = np.column_stack([shares, np.ones(len(batch))])
    about: sparse.csr_array = count_terms(batch["aspects"], aspects).astype(float)
    dated = pd.DataFrame(sums[batch["hour"].is_valid().to_numpy(zero_copy_only=False)])
    hours = batch["hour"].drop_null().to_numpy()
    return Totals(
        sums.sum(axis=0),
        (about.T @ about).toarray(),
        dated.groupby(hours // 24).sum(),
        dated.groupby((hours + _HOURS_BEFORE_EPOCH_IN_ITS_WEEK) % (7 * 24)).sum(),
        unscored,
        _examples(batch, shares) if "text" in batch.schema.names else {},
    )


def _examples(batch: pa.RecordBatch, shares: np.ndarray) -> dict[tuple[int, str], list[Example]]:
    """For each top aspect, its surest posts and some drawn at random. Equal texts count once."""
    draws, rows = np.unique(batch["draw"].to_numpy(), return_index=True)
    tops, strengths = shares[rows].argmax(axis=1), shares[rows].max(axis=1)
    examples = {}
    for aspect in np.unique(tops).tolist():
        own = np.flatnonzero(tops == aspect)
        for kind, order in (("surest", -strengths[own]), ("random", np.zeros(len(own)))):
            examples[aspect, kind] = [
                Example(
                    (float(order[at]), int(draws[own[at]])),
                    float(strengths[own[at]]),
                    batch["text"][rows[own[at]]].as_py(),
                )
                for at in np.argsort(order, kind="stable")[:_EXAMPLES]
            ]
    return examples
