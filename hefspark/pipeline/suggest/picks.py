"""Which posts to label next. No Spark.

A label teaches the model about its post and about posts with the same terms and topics. Treat the
model's error as a Gaussian process over posts, large where the model is unsure. Each pick is the
post whose label would remove the most variance from all the candidates together, given the labels
and picks before it. So picks are uncertain, typical of the corpus, and unlike each other.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from hefspark.model.aspect_model import AspectModel
from hefspark.model.term_tables import count_terms, unit_idf
from hefspark.text.normal_form import as_text_array
from hefspark.text.tokenizer import open_tokenizer

_TERM_WEIGHT = 0.6  # of a shared term, beside a shared topic
_DOUBT_POWER = 0.25  # mild, so that picks stay typical of the corpus
_LABEL_NOISE = 1.0
_MAX_LABELLED, _MAX_CANDIDATES = 2000, 4000  # the covariance holds every pair


def choose_posts(
    model: AspectModel,
    term_topics: sparse.csr_array,
    candidates: Sequence[str],
    labelled: Sequence[str],
    count: int,
) -> list[int]:
    """Places in `candidates`, which are in random order, best first.

    Left out are posts that the model cannot score, and those with the terms of an earlier one.
    """
    texts = as_text_array([*labelled, *candidates])
    _, languages, terms = open_tokenizer(model.tokenizer)(texts)
    shares = model.predict_tokenized(texts, languages, terms).shares
    firsts: dict[frozenset[str], int] = {}
    for row, words in enumerate(terms.to_pylist()):
        if not np.isnan(shares[row, 0]):
            firsts.setdefault(frozenset(words), row)
    rows = np.array(list(firsts.values()), int)
    known = rows[rows < len(labelled)][:_MAX_LABELLED]
    new = rows[rows >= len(labelled)][:_MAX_CANDIDATES]
    if not len(new):
        return []
    rows = np.concatenate([known, new])
    present = count_terms(terms.take(rows), model.terms).sign()
    covariance = _covariance(unit_idf(present, model.tables.idf), term_topics, shares[rows])
    picks = most_informative(covariance, len(known), min(count, len(new)), _LABEL_NOISE)
    return (new[picks] - len(labelled)).tolist()


def _covariance(
    terms: sparse.csr_array, term_topics: sparse.csr_array, shares: np.ndarray
) -> np.ndarray:
    """(posts, posts): the terms and topics that two posts share, times the doubt about both."""
    gini = np.maximum(1 - (shares**2).sum(axis=1), 1e-6)
    doubt = sparse.diags_array((gini / gini.mean()) ** _DOUBT_POWER)
    features = doubt @ sparse.hstack([_TERM_WEIGHT * terms, terms @ term_topics.sqrt()])
    return (features @ features.T).astype(np.float32).toarray()


def most_informative(covariance: np.ndarray, known: int, count: int, noise: float) -> list[int]:
    """Greedy A-optimal design: picks among the rows after the first `known`, counted from there.

    With C the covariance given all that is known or picked, a pick is the argmax of
    `(C**2).sum(axis=0) / (C.diagonal() + noise)`. C is held as `left - factors.T @ factors`.
    """
    left = covariance[known:, known:]
    if known:
        root = linalg.cholesky(covariance[:known, :known] + noise * np.eye(known), lower=True)
        explained = linalg.solve_triangular(
            root.astype(left.dtype), covariance[:known, known:], lower=True
        )
        left = left - explained.T @ explained
    reach, variance = np.einsum("ij,ij->i", left, left).astype(float), left.diagonal().astype(float)
    factors, picks = np.zeros((count, len(left)), left.dtype), []
    for step in range(count):
        pick, earlier = int(np.argmax(reach / (variance + noise))), factors[:step]
        factors[step] = (left[pick] - earlier[:, pick] @ earlier) / np.sqrt(variance[pick] + noise)
        new = factors[step]
        reach += new**2 * (new @ new) - 2 * new * (left @ new - (earlier @ new) @ earlier)
        variance -= new**2
        reach[pick] = -np.inf
        picks.append(pick)
    return picks
