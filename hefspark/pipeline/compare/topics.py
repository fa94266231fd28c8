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

_MORE_CANDIDATES = 10


def differing_topics(scores: Scores, design: Design, count: int) -> pa.Table:
    """Test the topics with the largest log odds, and keep the `count` that differ most surely.

    One author's busy day can give a topic large log odds, but not a large t.
    """
    known, ranked = Topics({}, []), np.zeros(0, np.int32)
    if scores.has("topic"):
        known = Topics.of(scores)
        scores = known.comparable(scores)
        ranked = _by_log_odds(scores)
    tested = ranked[: count + _MORE_CANDIDATES].tolist()
    found = Differences(np.zeros((2, 0)), np.zeros(0), np.zeros(0))
    if tested:
        totals = add_up_sides(scores, Measure.of_topics(tested), design.unit)
        is_paired = design.is_paired and bool(totals.sides["weight"].all())
        found = differences(totals, Design(is_paired, design.unit))
    columns = {
        "topic": pa.array(tested, pa.int32()),
        "terms": pa.array(map(known.words, tested), pa.string()),
        **found.columns(max(len(ranked), 1)),
        "interval_covers": pa.repeat(SAMPLING, len(tested)),
    }
    return pa.table(columns).take(found.surest_first()[:count])


def _by_log_odds(scores: Scores) -> np.ndarray:
    """The topics, those that lean most first; none unless both sides have a post with one."""
    found = count_topics(scores, [SIDE])
    topics, places = np.unique(found["topic"], return_inverse=True)
    counts = np.zeros((2, len(topics)))
    counts[found[SIDE], places] = found["posts"]
    if not counts.any(axis=1).all():
        return topics[:0]
    return topics[np.argsort(-np.abs(log_odds_scores(counts)), kind="stable")]
