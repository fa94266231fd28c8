"""Word vectors: the leading singular vectors of positive PMI between terms of one document."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hefspark.topics.documents import Documents
from hefspark.topics.parts import Parts

DIMENSIONS = 100

# The most frequent terms only, which bounds the matrix that the driver holds.
_MAX_TERMS, _CONTEXT_TERMS = 50_000, 5_000
_TERMS_A_PIECE = 5_000
_WINDOW = 64  # terms; pairs grow with its square, and only long posts reach it


def train_word_vectors(
    documents: Parts[tuple[int, Documents]], term_count: int, seed: int
) -> np.ndarray:
    """Learn (terms, dimensions) vectors. A row has length 1, or 0 where the term has no vector."""
    pieces = -(-min(term_count, _MAX_TERMS) // _TERMS_A_PIECE)

    def in_pieces(part: tuple[int, Documents]) -> Iterator[sparse.csr_array]:
        together = count_pairs(part[1], term_count)
        return (together[piece::pieces] for piece in range(pieces))

    rows = np.argsort(np.argsort(np.arange(term_count) % pieces, kind="stable"))
    together = sparse.vstack(documents.add_up(in_pieces, pieces), format="csr")[rows]
    return vectors_from_pairs(together, seed)


def count_pairs(documents: Documents, term_count: int) -> sparse.csr_array:
    """(terms, context terms): the documents that hold both."""
    present = documents.cut(_WINDOW).term_counts(term_count)[:, :_MAX_TERMS].sign()
    together = present.T.tocsr() @ present[:, :_CONTEXT_TERMS]
    together.resize(term_count, together.shape[1])
    return together


def vectors_from_pairs(together: sparse.csr_array, seed: int) -> np.ndarray:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    pairs = together.sorted_indices().tocoo()
    pairs.data[pairs.row == pairs.col] = 0
    pairs.eliminate_zeros()
    if not pairs.nnz:
        return np.zeros((together.shape[0], 0), np.float16)
    # The power of 0.75 keeps rare contexts from dominating (Levy, Goldberg and Dagan, 2015).
    context = pairs.sum(axis=0) ** 0.75
    expected = pairs.sum(axis=1)[pairs.row] * (context / context.sum())[pairs.col]
    pairs.data = np.log(np.maximum(pairs.data / expected, 1))
    pairs.eliminate_zeros()
    dimensions = min(DIMENSIONS, *together.shape)
    left, values, _ = randomized_svd(pairs.tocsr(), dimensions, n_iter=2, random_state=seed)
    return normalize(left * np.sqrt(values)).astype(np.float16)
