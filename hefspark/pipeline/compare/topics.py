"""The topics that differ most between two sides, tested as the aspects are."""

import numpy as np
import pyarrow as pa

from hefspark.pipeline.compare.differences import Design, Differences, differences
from hefspark.pipeline.compare.sides import SIDE
from hefspark.pipeline.compare.terms import log_odds_scores
from hefspark.pipeline.compare.totals import add_up_sides
from hefspark.scores.checks import SAMPLING
from hefspark.scores.measures import Measure
from hefspark.scores.table import Scores
from hefspark.scores.topics import Topics, count_topics


def differing_topics(scores: Scores, design: Design, count: int) -> pa.Table:
    """Choose `count` topics by their log odds, and test them allowing for all that there are."""
    known = Topics.of(scores) if scores.has("topic") else Topics({}, [])
    scores = known.comparable(scores)
    topics, score = (
        _scored_topics(scores) if scores.has("topic") else (np.zeros(0, int), np.zeros(0))
    )
    chosen = np.argsort(-np.abs(score), kind="stable")[:count]
    found = Differences(np.zeros((2, 0)), np.zeros(0), np.zeros(0))
    if len(chosen):
        totals = add_up_sides(scores, Measure.of_topics(topics[chosen].tolist()), design.unit)
        is_paired = design.is_paired and bool(totals.sides["weight"].all())
        found = differences(totals, Design(is_paired, design.unit))
    return pa.table(
        {
            "topic": pa.array(topics[chosen], pa.int32()),
            "terms": pa.array(map(known.words, topics[chosen].tolist()), pa.string()),
            **found.columns(max(len(topics), 1)),
            "interval_covers": pa.repeat(SAMPLING, len(chosen)),
            "score": score[chosen],
        }
    )


def _scored_topics(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """The topics and their log odds scores; none unless both sides have a post with a topic."""
    found = count_topics(scores, [SIDE])
    topics, places = np.unique(found["topic"], return_inverse=True)
    counts = np.zeros((2, len(topics)))
    counts[found[SIDE], places] = found["posts"]
    return (
        (topics, log_odds_scores(counts))
        if counts.any(axis=1).all()
        else (topics[:0], counts[0, :0])
    )
