"""The paper's associations between topics and aspects: equations 1 to 8.

Arrays are (aspects, topics) unless stated. docs/methods/aspects.md lists the departures.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from hefspark.model.columns import is_about

Selection = Literal["t-test", "top", "top ten", "all"]

_TOKENS_OF_DOUBT = 20  # a topic this small is half pulled toward the corpus's mean
_LEAST_LIFT = 1.5


@dataclass(frozen=True)
class TermTopics:
    """A (terms, topics) matrix, held as `row_scale · (counts + smoothing) · column_scale`."""

    counts: sparse.csr_array
    smoothing: float
    row_scale: np.ndarray
    column_scale: np.ndarray

    @classmethod
    def word_given_topic(cls, counts: sparse.csr_array, beta: float) -> "TermTopics":
        """p(w | t): each column sums to 1."""
        totals = counts.sum(axis=0, dtype=float) + counts.shape[0] * beta
        return cls(counts, beta, np.ones(counts.shape[0]), 1 / totals)

    @classmethod
    def topic_given_word(cls, counts: sparse.csr_array) -> "TermTopics":
        """p(t | w): each row sums to 1, so frequent words do not decide."""
        smoothing = 0.01 / counts.shape[1]  # only to keep logarithms finite
        totals = counts.sum(axis=1, dtype=float) + counts.shape[1] * smoothing
        return cls(counts, smoothing, 1 / totals, np.ones(counts.shape[1]))

    def sum_over_terms(self, weights: np.ndarray) -> np.ndarray:
        """Equals `weights @ matrix`, for (n, terms) weights."""
        scaled = weights * self.row_scale
        smoothed = scaled @ self.counts + self.smoothing * scaled.sum(axis=1, keepdims=True)
        return smoothed * self.column_scale

    def sum_over_topics(self, weights: np.ndarray) -> np.ndarray:
        """Equals `matrix @ weights.T`, for (n, topics) weights."""
        scaled = (weights * self.column_scale).T
        smoothed = self.counts @ scaled + self.smoothing * scaled.sum(axis=0)
        return smoothed * self.row_scale[:, None]


@dataclass(frozen=True)
class Associations:
    relevance: np.ndarray  # p(a, t)
    rank: np.ndarray  # 1 for the aspect's most relevant topic
    t_value: np.ndarray  # of the cut just below the topic; NaN for the last topic
    kept: np.ndarray  # whether t is in T_a
    within_aspect: np.ndarray  # relevance over its sum on T_a, which the paper names p(a | t)
    within_topic: np.ndarray  # relevance over its sum on all aspects, named p(t | a)

    @property
    def weights(self) -> np.ndarray:
        """What equation 8 multiplies p(w | t) by; 0 outside T_a."""
        return self.within_aspect * self.within_topic


def associate(
    aspect_terms: np.ndarray,
    term_topics: TermTopics,
    *,
    on_logarithms: bool,
    min_group_share: float,
    selection: Selection = "t-test",
) -> Associations:
    """aspect_terms: (aspects, terms) n_wa, how often each term occurs under each aspect."""
    relevance = term_topics.sum_over_terms(normalized(aspect_terms))
    rank, t_values = _ranks_and_cuts(relevance, on_logarithms)
    sizes = {"top": 1, "top ten": 10, "all": relevance.shape[1]}
    size = sizes.get(selection) or best_cuts(t_values, min_group_share)[:, None]
    return _associations(relevance, rank, t_values, rank <= size)


def associate_by_shares(shares: np.ndarray, tokens: np.ndarray) -> Associations:
    """Take each aspect's share of a topic as its relevance, so that size does not raise it.

    A topic is kept for an aspect that it is about, by the rule for posts, and has more of than the
    corpus has. shares: (topics, aspects), rows summing to 1. tokens: (topics,) their sizes.
    """
    usual = normalized(tokens[None] @ shares).T
    relevance = (tokens * shares.T + _TOKENS_OF_DOUBT * usual) / (tokens + _TOKENS_OF_DOUBT)
    rank, t_values = _ranks_and_cuts(relevance, True)
    stands_out = relevance >= np.minimum(_LEAST_LIFT * usual, (1 + usual) / 2)
    return _associations(
        relevance, rank, t_values, (is_about(relevance.T).T & stands_out) | (rank == 1)
    )


def _ranks_and_cuts(relevance: np.ndarray, on_logarithms: bool) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-relevance, axis=1, kind="stable")
    descending = np.take_along_axis(relevance, order, axis=1)
    if on_logarithms:
        descending = np.log(np.maximum(descending, np.finfo(float).tiny))
    return order.argsort(axis=1) + 1, cut_t_values(descending, welch=on_logarithms)


def _associations(
    relevance: np.ndarray, rank: np.ndarray, t_values: np.ndarray, kept: np.ndarray
) -> Associations:
    padded = np.pad(t_values, ((0, 0), (0, 1)), constant_values=np.nan)
    return Associations(
        relevance=relevance,
        rank=rank,
        t_value=np.take_along_axis(padded, rank - 1, axis=1),
        kept=kept,
        within_aspect=normalized(relevance * kept),
        within_topic=normalized(relevance.T).T,
    )


def cut_t_values(descending: np.ndarray, *, welch: bool) -> np.ndarray:
    """(aspects, topics - 1): t between the first 1, 2, ... values of each row and the rest.

    With `welch` it equals `scipy.stats.ttest_ind(high, low, equal_var=False)`. Without, it is
    equation 4 as printed, which has standard deviations where Welch has variances. A side with
    one value has no spread.
    """
    centred = descending - descending.mean(axis=1, keepdims=True)  # keeps the squares precise
    sizes = np.arange(1, centred.shape[1])

    def mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = values.cumsum(axis=1)[:, :-1] / sizes
        variance = np.maximum((values**2).cumsum(axis=1)[:, :-1] / sizes - mean**2, 0)
        return mean, variance / np.maximum(sizes - 1, 1) if welch else np.sqrt(variance) / sizes

    high_mean, high_error = mean_and_error(centred)
    low_mean, low_error = (array[:, ::-1] for array in mean_and_error(centred[:, ::-1]))
    error = np.sqrt(high_error + low_error)
    return np.divide(high_mean - low_mean, error, out=np.zeros_like(error), where=error > 0)


def best_cuts(t_values: np.ndarray, min_group_share: float) -> np.ndarray:
    """|T_a| for each aspect. Unchecked, t peaks where one side is too small to have any spread."""
    topic_count = t_values.shape[1] + 1
    least = min(max(1, int(np.ceil(min_group_share * topic_count))), topic_count // 2)
    return least + t_values[:, least - 1 : topic_count - least].argmax(axis=1)


def term_scores(associations: Associations, term_topics: TermTopics) -> np.ndarray:
    """(terms, aspects). Equation 8 is the sum of a post's rows, normalised."""
    return term_topics.sum_over_topics(associations.weights)


def normalized(rows: np.ndarray) -> np.ndarray:
    """Rows that sum to 1, or stay 0."""
    totals = rows.sum(axis=1, keepdims=True)
    return np.divide(rows, totals, out=np.zeros(rows.shape), where=totals > 0)
