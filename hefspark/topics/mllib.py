"""The MLlib engine: Spark's own LDA, by EM or online variational Bayes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from pyspark import RDD, SparkContext, StorageLevel
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import SparseVector, VectorUDT
from pyspark.sql import SparkSession
from pyspark.sql.types import StructField, StructType
from scipy import sparse

from hefspark.errors import SettingsError
from hefspark.settings.model import MllibSettings
from hefspark.spark.connect import core_count
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.topics.documents import Documents
from hefspark.topics.model import LdaRun
from hefspark.topics.plan import LdaSpec

_MIN_EXPECTED_COUNT = 0.01  # smaller ones are dropped, so the stored matrix is sparse


def train_mllib(
    spark: SparkSession,
    documents: RDD[Documents],
    term_count: int,
    lda: LdaSpec,
    settings: MllibSettings,
    seed: int,
    checkpoints: Location,
) -> LdaRun:
    context = spark.sparkContext
    document_count = documents.map(lambda block: len(block.starts) - 1).sum()
    check_memory(context, settings.optimizer, document_count, term_count, lda.topic_count)
    rows = documents.flatMap(lambda block: _vectors(block, term_count))
    frame = spark.createDataFrame(rows, StructType([StructField("features", VectorUDT())]))
    # Hashing the vector itself, unlike a round robin, places it the same way on a retry.
    frame = frame.repartition(core_count(spark), "features")
    frame = frame.sortWithinPartitions("features").persist(StorageLevel.MEMORY_AND_DISK)
    is_em = settings.optimizer == "em"
    # EM finds the posterior's mode, where a prior of 1 + α adds α to each count.
    estimator = LDA(
        k=lda.topic_count,
        maxIter=lda.iterations,
        optimizer=settings.optimizer,
        docConcentration=[lda.alpha + is_em],
        topicConcentration=lda.beta + is_em,
        optimizeDocConcentration=False,
        subsamplingRate=min(1.0, settings.batch_documents / document_count),
        learningOffset=settings.learning_offset,
        learningDecay=settings.learning_decay,
        checkpointInterval=settings.checkpoint_interval,
        seed=seed,
    )
    with _checkpoint_folder(context, checkpoints):
        weights = estimator.fit(frame).topicsMatrix().toArray()
    frame.unpersist()
    counts = (weights if is_em else weights - lda.beta).astype(np.float32)  # online: λ = β + n_wk
    counts[counts < _MIN_EXPECTED_COUNT] = 0
    return LdaRun(lda, sparse.csr_array(counts))


def expected_jobs(lda: LdaSpec, settings: MllibSettings) -> int:
    """MLlib reports no progress, but each of its iterations is a Spark job or two."""
    if settings.optimizer == "online":
        return 2 * lda.iterations
    return lda.iterations + 2 * (lda.iterations // settings.checkpoint_interval)


def estimate_memory(
    optimizer: str, documents: int, terms: int, topics: int, cores: int
) -> tuple[int, int]:
    """Bytes that MLlib needs on the driver, and on all executors together."""
    matrix = 8 * terms * topics
    if optimizer == "online":  # λ, its expectation and their temporaries; a gradient a task
        return 6 * matrix, (1 + 2 * cores) * matrix
    # A vector for each document and term, in two generations, copied to the edges that use it.
    return 4 * matrix, 6 * 8 * topics * documents + (2 + 2 * cores) * matrix


def check_memory(
    context: SparkContext, optimizer: str, documents: int, terms: int, topics: int
) -> None:
    driver, executors = estimate_memory(
        optimizer, documents, terms, topics, context.defaultParallelism
    )
    log.info(
        "MLlib needs about %.2f GB on the driver and %.2f GB on executors",
        driver / 2**30,
        executors / 2**30,
    )
    heap = context._jvm.java.lang.Runtime.getRuntime().maxMemory()  # type: ignore[union-attr]
    needed = driver + executors if str(context.master).startswith("local") else driver
    if needed > heap:
        raise SettingsError(
            f"MLlib needs about {needed / 2**30:.1f} GB for {topics:,} topics, {terms:,} terms and "
            f"{documents:,} documents, but the driver has {heap / 2**30:.1f} GB. Lower --topics, "
            "topics.max_terms or topics.max_posts, raise spark.driver.memory, or use "
            "--engine gibbs."
        )


def _vectors(documents: Documents, term_count: int) -> Iterator[tuple[SparseVector]]:
    counts = documents.term_counts(term_count)
    for span in map(slice, counts.indptr[:-1], counts.indptr[1:]):
        yield (SparseVector(term_count, counts.indices[span], counts.data[span]),)


@contextmanager
def _checkpoint_folder(context: SparkContext, folder: Location) -> Iterator[None]:
    """Without one, EM's lineage overflows the stack. A caller's own folder is left in place."""
    if context.getCheckpointDir():
        yield
        return
    context.setCheckpointDir(folder.uri)
    try:
        yield
    finally:
        context._jsc.sc().setCheckpointDir(None)
