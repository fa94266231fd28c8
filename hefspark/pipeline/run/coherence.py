"""Topic coherence: the mean NPMI of the pairs of a topic's top terms, over a sample of posts."""

import operator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from hefspark.model.term_tables import count_terms
from hefspark.spark.collect import reduce_batches

SAMPLE_POSTS = 100_000
_TOP = 10
_HASH_RANGE = 1 << 30


def topic_coherence(posts: DataFrame, post_count: int, top_terms: pa.ListArray) -> np.ndarray:
    """(topics,) from -1 to 1. `posts` has `id`, `terms` and `is_retweet`."""
    share = min(1.0, SAMPLE_POSTS / max(post_count, 1))
    is_drawn = F.pmod(F.xxhash64("id"), F.lit(_HASH_RANGE)) < share * _HASH_RANGE
    sample = posts.where(is_drawn & ~F.col("is_retweet") & (F.size("terms") > 0)).select("terms")
    count = partial(pair_counts, top_terms)
    nothing = count(pa.array([], pa.list_(pa.string())))
    counts = reduce_batches(sample, lambda batch: count(batch["terms"]), operator.add, nothing)
    return mean_npmi(counts)


def pair_counts(top_terms: pa.ListArray, posts: pa.ListArray) -> np.ndarray:
    """(topics, 11, 11): the posts with both a topic's ith and jth term. All hold term 10."""
    top_terms = pc.list_slice(top_terms, 0, _TOP)
    encoded = top_terms.flatten().dictionary_encode()
    topics = pc.list_parent_indices(top_terms).to_numpy()
    ranks = np.arange(len(topics)) - top_terms.offsets.to_numpy()[topics]
    shape = (len(encoded.dictionary), len(top_terms))
    bits = sparse.csr_array((2.0**ranks, (encoded.indices.to_numpy(), topics)), shape=shape)
    # For each post and topic, a bit for each top term that the post holds.
    held = count_terms(posts, encoded.dictionary).sign() @ bits
    cells = (np.ones(held.nnz), (held.indices, held.data.astype(int)))
    patterns = sparse.csr_array(cells, shape=(len(top_terms), 1 << _TOP))
    has = (np.arange(1 << _TOP)[:, None] | 1 << _TOP) >> np.arange(_TOP + 1) & 1
    counts = patterns @ (has[:, :, None] * has[:, None, :]).reshape(1 << _TOP, -1)
    counts[:, -1] = len(posts)
    return counts.reshape(-1, _TOP + 1, _TOP + 1).astype(np.int32)


def mean_npmi(counts: np.ndarray) -> np.ndarray:
    """A pair that never meets has -1. Terms in no post are left out; NaN if no pair is left."""
    first, second = np.triu_indices(_TOP, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = counts / counts[:, -1:, -1:]
        both, apart = shares[:, first, second], shares[:, first, -1] * shares[:, second, -1]
        npmi = np.select([both == 0, both == 1], [-1, 1], np.log(both / apart) / -np.log(both))
        return (npmi * (apart > 0)).sum(axis=1) / (apart > 0).sum(axis=1)
