"""The topics of the first LDA run as the report lists them: one by one, and grouped into themes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.cluster import hierarchy

from hefspark.topics.model import TopicModel

_TOP = 10
_THEMES, _LEAST_TOPICS_A_THEME, _MOST_GROUPED = 10, 4, 2000
_THEME_WORDS, _THEME_TOPICS = 10, 8


class Theme(NamedTuple):
    share: float
    words: str
    topics: str


def coherence(present: sparse.csr_array, top_terms: list[np.ndarray]) -> np.ndarray:
    """The mean NPMI of the pairs of each topic's terms in (posts, terms) of 0 and 1.

    A pair that never meets has -1. Terms in no post are left out; NaN if no pair is left.
    """
    terms = np.unique(np.concatenate(top_terms))
    holders = present[:, terms].tocsc()
    together = (holders.T @ holders).tocsr() / present.shape[0]
    alone, means = together.diagonal(), np.full(len(top_terms), np.nan)
    for topic, top in enumerate(top_terms):
        own = np.searchsorted(terms, top)
        first, second = (
            own[alone[own] > 0][at] for at in np.triu_indices((alone[own] > 0).sum(), 1)
        )
        if len(first):
            both, apart = together[first, second], alone[first] * alone[second]
            with np.errstate(divide="ignore", invalid="ignore"):
                npmi = np.log(both / apart) / -np.log(both)
            means[topic] = np.select([both == 0, both == 1], [-1, 1], npmi).mean()
    return means


def topic_table(topics: TopicModel, posts: np.ndarray) -> pd.DataFrame:
    """Give each topic its `words`, its `share` of the posts and its `coherence`."""
    tops = topics.runs[0].top_terms(_TOP)
    return pd.DataFrame(
        {
            "topic": range(len(tops)),
            "words": [" ".join(topics.terms.take(top).to_pylist()) for top in tops],
            "share": posts / max(posts.sum(), 1),
            "coherence": np.nan if topics.sample is None else coherence(topics.sample, tops),
        }
    )


def themes(topics: TopicModel, posts: np.ndarray) -> list[Theme]:
    """Group topics whose terms keep the same company, by Ward's method. Largest first.

    One subject, such as programming, is spread over many topics, and each of them is small.
    """
    used = np.argsort(-posts, kind="stable")[: min(np.count_nonzero(posts), _MOST_GROUPED)]
    count = min(_THEMES, len(used) // _LEAST_TOPICS_A_THEME)
    if count < 2 or not topics.word_vectors.shape[1]:
        return []
    tokens = topics.runs[0].counts[:, used]
    centres = _unit((tokens.T * topics.idf) @ topics.word_vectors.astype(np.float32))
    tree = hierarchy.ward(_unit(centres - centres.mean(axis=0)))
    groups = hierarchy.fcluster(tree, count, "maxclust")
    everywhere, found = tokens.sum(axis=1) + 1e-9, []
    for group in np.unique(groups):
        own, members = tokens @ (groups == group), used[groups == group]
        # Frequent terms that few other themes use.
        telling = strongest_words(topics.terms, own * (own / everywhere) ** 2, _THEME_WORDS)
        numbers = ", ".join(map(str, members[:_THEME_TOPICS])) + ", …" * (
            len(members) > _THEME_TOPICS
        )
        words = " ".join(telling.values())
        found.append(Theme(posts[members].sum() / posts.sum(), words, numbers))
    return sorted(found, reverse=True)


def strongest_words(terms: pa.Array, weights: np.ndarray, count: int) -> dict[int, str]:
    """Pick the terms of highest weight, by their places, without the parts of one another."""
    words: dict[int, str] = {}
    for at in np.argsort(-weights, kind="stable")[: 5 * count].tolist():
        word = terms[at].as_py()
        # A hashtag and a compound come with their parts.
        is_new = not any(word in other or other in word for other in words.values())
        if is_new and weights[at] > 0 and len(words) < count:
            words[at] = word
    return words


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
