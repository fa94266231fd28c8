"""log p(w, z) of LDA with θ and φ integrated out (Griffiths and Steyvers, equations 2 and 3)."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln


def word_log_likelihood(counts: sparse.csr_array, beta: float) -> float:
    """log p(w | z), from n_wk: (terms, topics)."""
    totals = np.asarray(counts.sum(axis=0), np.int64)
    return _rising(counts.data, beta) - _rising(totals, counts.shape[0] * beta)


def topic_log_likelihood(
    document_topic_counts: np.ndarray, lengths: np.ndarray, alpha: float, topic_count: int
) -> float:
    """log p(z), from the values of n_dk and the documents' lengths."""
    return _rising(document_topic_counts, alpha) - _rising(lengths, topic_count * alpha)


def _rising(counts: np.ndarray, prior: float) -> float:
    """Equals `(gammaln(counts + prior) - gammaln(prior)).sum()`."""
    occurrences = np.bincount(counts)
    values = np.flatnonzero(occurrences)
    return float(occurrences[values] @ (gammaln(values + prior) - gammaln(prior)))
