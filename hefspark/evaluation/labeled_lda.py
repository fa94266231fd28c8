"""Labeled LDA: one topic for each aspect, and a post may use only those of its labels.

Each token holds the distribution that collapsed Gibbs sampling would draw its topic from (CVB0),
so the result has no sampling noise.
"""

import numpy as np
from scipy import sparse

from hefspark.aspects.associations import normalized

_ALPHA, _BETA, _ITERATIONS = 0.1, 0.1, 100


def term_distributions(counts: sparse.csr_array, allowed: np.ndarray) -> np.ndarray:
    """(terms, aspects) p(w | a), from (posts, terms) counts and (posts, aspects) labels."""
    posts, by_post, by_term = _tokens(counts)
    open_to, prior_total = allowed[posts], _BETA * counts.shape[1]
    topics = normalized(open_to.astype(float))
    for _ in range(_ITERATIONS):
        in_term = by_term @ topics
        fit = (in_term[counts.indices] - topics + _BETA) / (in_term.sum(0) - topics + prior_total)
        topics = normalized(open_to * fit * ((by_post @ topics)[posts] - topics + _ALPHA))
    return normalized((by_term @ topics + _BETA).T).T


def post_distributions(counts: sparse.csr_array, terms: np.ndarray) -> np.ndarray:
    """(posts, aspects) p(a | post) of unlabelled posts, with p(w | a) fixed."""
    posts, by_post, _ = _tokens(counts)
    fit = terms[counts.indices]
    topics = normalized(fit)
    for _ in range(_ITERATIONS):
        topics = normalized(fit * ((by_post @ topics)[posts] - topics + _ALPHA))
    return normalized(by_post @ topics + _ALPHA)


def _tokens(counts: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array, sparse.csr_array]:
    """The post of each stored count, and the matrices that sum those by post and by term."""
    posts = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    by_post, by_term = (
        sparse.csr_array((counts.data, (keys, np.arange(counts.nnz))), shape=(size, counts.nnz))
        for keys, size in zip((posts, counts.indices), counts.shape, strict=True)
    )
    return posts, by_post, by_term
