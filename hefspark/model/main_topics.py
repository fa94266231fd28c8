"""The main topics of each term, and from them the main topic of a post."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

_LEAST_SHARE = 0.1


def main_shares(
    counts: sparse.csr_array, terms: int, least: float = _LEAST_SHARE
) -> sparse.csr_array:
    """(terms, topics) p(t | w) where it is at least `least`. Terms past `counts` have no topic."""
    shares = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1e-9)) @ counts
    shares.data[shares.data < least] = 0
    shares.eliminate_zeros()
    shares.resize(terms, counts.shape[1])
    return shares.astype(np.float32)


def shares_to_table(shares: sparse.csr_array, terms: pa.Array) -> pa.Table:
    """A row for each `term`, `topic` and `share`."""
    cells = shares.tocoo()
    topics = cells.col.astype(np.int32)
    return pa.table({"term": terms.take(cells.row), "topic": topics, "share": cells.data})


def shares_from_table(table: pa.Table, terms: pa.Array) -> sparse.csr_array:
    """The inverse of `shares_to_table`."""
    rows = pc.index_in(table["term"], terms).to_numpy()
    topics = table["topic"].to_numpy()
    shape = (len(terms), topics.max(initial=0) + 1)
    return sparse.csr_array((table["share"].to_numpy(), (rows, topics)), shape=shape)


def main_topic(present: sparse.csr_array, shares: sparse.csr_array) -> pa.Array:
    """Equals `(present @ shares).argmax(axis=1)`, with null for a post that has no topic."""
    sums = present @ shares
    sizes = np.diff(sums.indptr)
    starts, best = sums.indptr[:-1][sizes > 0], np.zeros(len(sizes), np.int32)
    is_largest = sums.data == np.repeat(np.maximum.reduceat(sums.data, starts), sizes[sizes > 0])
    best[sizes > 0] = np.minimum.reduceat(np.where(is_largest, sums.indices, sums.shape[1]), starts)
    return pa.array(best, mask=sizes == 0)
