"""Word clusters by NPMI and spectral clustering, and each author's use of the words."""

from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse
from sklearn.cluster import spectral_clustering
from threadpoolctl import threadpool_limits

from hefspark.corpus.account_names import without_account_names
from hefspark.model.term_tables import count_terms
from hefspark.spark.collect import reduce_batches
from hefspark.store.locations import Location
from hefspark.store.parquet import stored

_VOCABULARY = 3000
_LEAST_AUTHORS = 5  # of a term, so that no cluster is one account's template
_LEAST_PAIRS = 2  # NPMI is highest for two rare words that meet once
_NEIGHBOURS = 20
_TERMS_A_CLUSTER = 10


def cluster_terms(
    posts: DataFrame, scratch: Location, most: int, seed: int
) -> tuple[list[str], list[list[int]], DataFrame]:
    """Find the terms with the most authors, their clusters, and each author's use of them.

    The frame has `user_id` and `used`, a list of each `term` and its `uses` in so many posts.
    """
    terms = F.array_distinct("terms")
    each = posts.dropna(subset="user_id").select("user_id", F.explode(terms).alias("term"))
    uses = each.groupBy("user_id", "term").agg(F.count("*").cast("int").alias("uses"))
    uses = stored(uses, scratch / "uses")
    counted = uses.groupBy("term").agg(F.count("*").alias("authors"), F.sum("uses").alias("posts"))
    shared = counted.filter(F.col("authors") >= _LEAST_AUTHORS).orderBy(F.desc("authors"), "term")
    rows = shared.take(_VOCABULARY)
    commonest = pa.table({name: [row[name] for row in rows] for name in ("term", "posts")})
    vocabulary = without_account_names(commonest, posts)["term"].to_pylist() if rows else []
    # Each set of terms counts once, or retweets and templates would make their own clusters.
    count, pairs = reduce_batches(
        posts.select(F.sort_array(terms).alias("terms")).distinct(),
        partial(count_pairs, pa.array(vocabulary, pa.string())),
        lambda first, second: (first[0] + second[0], first[1] + second[1]),
        (0, sparse.csr_array((len(vocabulary),) * 2, dtype=np.int64)),
    )
    known = posts.sparkSession.createDataFrame([(term,) for term in vocabulary], "term string")
    by_author = uses.join(F.broadcast(known), "term", "semi").groupBy("user_id")
    used = by_author.agg(F.collect_list(F.struct("term", "uses")).alias("used"))
    return vocabulary, cluster_words(pairs, count, most, seed), stored(used, scratch / "used")


def count_pairs(vocabulary: pa.Array, batch: pa.RecordBatch) -> tuple[int, sparse.csr_array]:
    """The number of posts, and (terms, terms): how many hold both."""
    present = count_terms(batch["terms"], vocabulary).sign().astype(np.int64)
    return len(batch), sparse.triu(present.T @ present, format="csr")


def npmi(pairs: np.ndarray, posts: int) -> np.ndarray:
    """(terms, terms): ln(p(x, y) / (p(x) p(y))) / −ln p(x, y), which is −1 for no meeting."""
    joint = pairs / posts
    with np.errstate(divide="ignore", invalid="ignore"):
        alone = np.log(np.diag(joint))
        values = (alone[:, None] + alone) / np.log(joint) - 1
    return np.where(pairs == 0, -1, np.where(pairs == posts, 1, values))


def cluster_words(upper: sparse.csr_array, posts: int, most: int, seed: int) -> list[list[int]]:
    """Each cluster's terms by centrality, from `count_pairs`. A term with no tie is in none."""
    pairs = (upper + sparse.triu(upper, 1).T).toarray()
    ties = np.where(pairs >= _LEAST_PAIRS, npmi(pairs, max(posts, 1)), 0).clip(0)
    np.fill_diagonal(ties, 0)
    tied = np.flatnonzero(ties.any(axis=1))
    count = min(most, len(tied) // _TERMS_A_CLUSTER)
    if count < 2:
        return []
    ties = ties[np.ix_(tied, tied)]
    # Weak ties are many, and together they would drown the strong ones.
    weakest = np.sort(ties, axis=1)[:, -_NEIGHBOURS, None]
    strong = np.where(ties >= weakest, ties, 0)
    # The constant joins the parts of the graph, such as two languages.
    graph = np.maximum(strong, strong.T) + 0.01 / len(tied)
    with threadpool_limits(1):  # the same sums, and so the same clusters, on any number of cores
        labels = spectral_clustering(
            graph, n_clusters=count, random_state=seed % 2**32, assign_labels="cluster_qr"
        )
    clusters = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        centrality = ties[np.ix_(members, members)].sum(axis=1)
        clusters.append(tied[members[np.argsort(-centrality, kind="stable")]].tolist())
    return sorted(clusters, key=min)
