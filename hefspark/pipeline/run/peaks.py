"""The days and spans on which an aspect or a topic most exceeds its usual share.

A span's strength is the binomial log-likelihood ratio of its share against the share in the half
year on either side, over the dispersion of single posts, which is low where they have fractions
of an aspect. An author's n posts of one day count as 1 + ln n, so that one person's
busy afternoon does not outrank what happened to everyone.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import rel_entr

from hefspark.corpus.periods import local_hours
from hefspark.scores.measures import Measure
from hefspark.scores.questions import Question
from hefspark.scores.sums import AUTHOR, Sums, author_columns, authors, group_numbers
from hefspark.scores.table import Scores

_LENGTHS = (1, 2, 3, 5, 7, 10, 14)
_DAYS_AROUND = 183
_LEAST_POSTS = 5  # of the subject, beyond those expected
_LEAST_RATIO = 1.5
_PRIOR_POSTS = 200  # at the corpus's share, which steadies the usual share of a quiet year
_LEAST_USUAL_SHARE = 0.01  # else a topic that exists for one occasion would always lead
_FALSE_ALARMS = 0.05
_PEAKS_A_SUBJECT = 3


class Span(NamedTuple):
    """`subject` is a row of the counts. Days are counted from 1970, and both ends are included."""

    subject: int
    first: int
    last: int
    strength: float
    share: float
    usual_share: float
    posts: int


class DailyCounts(NamedTuple):
    """For each day that has posts, in order: the plain counts, and those weighted by author."""

    days: np.ndarray
    posts: np.ndarray  # (2, days)
    subjects: tuple[sparse.csr_array, sparse.csr_array]  # each (subjects, days)
    dispersion: np.ndarray  # (subjects,) a post's variance over that of an all-or-nothing post


def aspect_counts(scores: Scores, measure: Measure) -> DailyCounts:
    """Add up each aspect's shares by day."""
    sums = _ask(scores, measure)
    sums = sums.take(np.argsort(sums["day"]))
    plain, weighted = (sparse.csr_array(sums[name]) for name in ("shares", "weighted shares"))
    posts = np.array([sums["posts"], sums["weighted posts"]])
    mean, mean_square = (
        sums[name].sum(axis=1) / max(posts[0].sum(), 1) for name in ("shares", "squares")
    )
    dispersion = (mean_square - mean**2 + 1e-9) / (mean - mean**2 + 1e-9)
    return DailyCounts(sums["day"], posts, (plain, weighted), dispersion)


def topic_counts(scores: Scores, topic_count: int) -> DailyCounts:
    """Count the posts of each main topic by day."""
    sums = _ask(scores, None)
    days, places = np.unique(sums["day"], return_inverse=True)
    shape = (topic_count + 1, len(days))  # the last row is of the posts with no topic
    plain, weighted = (
        sparse.csr_array((sums[name], (sums["topic"] % shape[0], places)), shape=shape)
        for name in ("posts", "weighted posts")
    )
    posts = np.array([plain.sum(axis=0), weighted.sum(axis=0)])
    return DailyCounts(days, posts, (plain[:-1], weighted[:-1]), np.ones(topic_count))


def find_spans(counts: DailyCounts) -> list[Span]:
    """Find each subject's few strongest spans that chance would not give, strongest first."""
    days = counts.days
    firsts = np.repeat(np.arange(len(days)), len(_LENGTHS))
    ends = np.searchsorted(days, days[firsts] + np.tile(_LENGTHS, len(days)))
    firsts, ends = np.unique([firsts, ends], axis=1)
    around = (
        np.searchsorted(days, days[firsts] - _DAYS_AROUND),
        np.searchsorted(days, days[ends - 1] + _DAYS_AROUND, "right"),
    )
    windows = _Windows(days, (firsts, ends), around)
    tests = max(len(days) * counts.subjects[0].shape[0], 1)
    spans = windows.strongest(counts, least_evidence=np.log(tests / _FALSE_ALARMS))
    return sorted(spans, key=lambda span: -span.strength)


class _Windows(NamedTuple):
    """Every candidate span, and the days around it, as ranges of places in `days`."""

    days: np.ndarray
    inside: tuple[np.ndarray, np.ndarray]
    around: tuple[np.ndarray, np.ndarray]

    def strongest(self, counts: DailyCounts, least_evidence: float) -> Iterator[Span]:
        (posts, posts_around), (weight, weight_around) = map(self._sums, counts.posts)
        everyone = counts.posts.sum(axis=1)
        for subject in np.flatnonzero(counts.subjects[0].sum(axis=1) >= _LEAST_POSTS).tolist():
            plain, weighted = (rows[[subject]].toarray()[0] for rows in counts.subjects)
            share, usual = self._shares(plain, posts, posts_around, everyone[0])
            level, base = self._shares(weighted, weight, weight_around, everyone[1])
            base = np.maximum(base, _LEAST_USUAL_SHARE)
            is_high = (level > _LEAST_RATIO * base) & (posts * (share - usual) >= _LEAST_POSTS)
            at = np.flatnonzero(is_high)
            dispersion = counts.dispersion[subject]
            strength = _likelihood_ratio(level[at], base[at], weight[at]) / dispersion
            # The weights only rank. They understate the evidence, so the plain counts test it too.
            sides = np.array([share[at], usual[at]])
            evidence = _g_test(sides, np.array([posts[at], posts_around[at]])) / dispersion
            strength[evidence < least_evidence] = 0
            first, last = self.days[self.inside[0][at]], self.days[self.inside[1][at] - 1]
            for _ in range(_PEAKS_A_SUBJECT):
                if strength.max(initial=0) < least_evidence / 2:
                    break
                best = strength.argmax()
                ends, span = (int(first[best]), int(last[best])), at[best]
                figures = (strength[best], share[span], usual[span], int(posts[span]))
                yield Span(subject, *ends, *figures)
                # What follows a happening within its own length again is its aftermath.
                margin = ends[1] - ends[0] + 1
                strength[(first <= ends[1] + margin) & (last >= ends[0] - 1)] = 0

    def _sums(self, by_day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum inside each span, and in the days around it."""
        running = np.concatenate([[0], np.cumsum(by_day)])
        inside, wide = (running[end] - running[start] for start, end in (self.inside, self.around))
        return inside, wide - inside

    def _shares(
        self, by_day: np.ndarray, posts: np.ndarray, posts_around: np.ndarray, all_posts: float
    ) -> tuple[np.ndarray, np.ndarray]:
        inside, around = self._sums(by_day)
        prior = _PRIOR_POSTS * by_day.sum() / all_posts
        return inside / posts, (around + prior) / (posts_around + _PRIOR_POSTS)


def _likelihood_ratio(share: np.ndarray, usual: np.ndarray, posts: np.ndarray) -> np.ndarray:
    share = share.clip(0, 1)
    return posts * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))


def _g_test(shares: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """Half of G for (2, spans) shares. The usual share is an estimate too."""
    pooled = (shares * posts).sum(axis=0) / posts.sum(axis=0)
    return _likelihood_ratio(shares, pooled, posts).sum(axis=0)


def _ask(scores: Scores, aspects: Measure | None) -> Sums:
    """Sums by day for the aspects or, without them, by day and topic."""
    columns = [*author_columns(scores.columns), "created_at"]
    columns += aspects.columns if aspects else ["topic"]
    by_author = partial(_by_author_and_day, aspects, scores.time_zone)
    return scores.ask(Question(columns, _weighted, Sums.combine, by_author))


def _by_author_and_day(aspects: Measure | None, zone: str, batch: pa.RecordBatch) -> Sums:
    batch = batch.filter(batch["created_at"].is_valid())
    days = pa.array(local_hours(batch["created_at"], zone).data // 24)
    keys, values = {AUTHOR: authors(batch), "day": days}, {"posts": np.ones(len(batch))}
    if aspects:
        values["shares"] = aspects.values(batch)
        values["squares"] = values["shares"] ** 2
    else:
        keys["topic"] = batch["topic"].fill_null(-1)
    return Sums(keys, values).by(*keys)


def _weighted(sums: Sums) -> Sums:
    groups, count = group_numbers([sums.keys[AUTHOR], sums.keys["day"]], len(sums))
    posts = np.bincount(groups, sums["posts"], count)[groups]
    weights = (1 + np.log(posts)) / posts
    weighted = {f"weighted {name}": values * weights for name, values in sums.values.items()}
    return Sums(sums.keys, {**sums.values, **weighted}).by(*(k for k in sums.keys if k != AUTHOR))
