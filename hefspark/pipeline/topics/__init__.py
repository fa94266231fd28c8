"""`topics`: a corpus to a topic model."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import InputError
from hefspark.pipeline.prepare import corpus_counts
from hefspark.pipeline.result import out_folder
from hefspark.pipeline.topics.result import TopicsResult
from hefspark.pipeline.topics.settings import DECLARED
from hefspark.settings import Settings
from hefspark.spark.connect import core_count
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import require_shared
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.plan import make_plan

__all__ = ["DECLARED", "TopicsResult", "topics", "topics_of_frame"]


def topics(
    corpus: Place,
    out: Place | None = None,
    settings: Settings | None = None,
    days: Days | None = None,
) -> TopicsResult:
    """Learn topics from a stored corpus or, with `days`, from that window of its day partitions."""
    chosen, stored = settings or Settings(), Corpus.open(locate(corpus))
    stored = stored.window(days) if days else stored
    counts, place = stored.manifest["counts"], str(stored.folder)
    _require_trainable(counts, place)

    def write(workspace: Workspace) -> TopicsResult:
        posts = stored.posts(get_spark(chosen))
        result = _train(posts, counts, stored.tokenizer, place, workspace, chosen)
        source = {"corpus_id": stored.manifest["id"], "days": days and asdict(days)}
        return result.model_copy(update=source)

    output, corpus_id = Output(out_folder(out), "topics"), stored.manifest["id"]
    return DECLARED.produce(
        TopicsResult, output, write, chosen, cache_key=corpus_id, inputs=[stored.folder]
    )


def topics_of_frame(
    posts: DataFrame, tokenizer: TokenizerSpec, out: Place | None, settings: Settings
) -> TopicsResult:
    """Learn topics from a Spark DataFrame that has the post schema and `tokenizer`'s terms."""
    # A plan of our own, so that releasing it leaves the caller's cache alone.
    cached = posts.withColumn("_cached", F.lit(uuid.uuid4().hex)).persist(StorageLevel.DISK_ONLY)

    def write(workspace: Workspace) -> TopicsResult:
        counts = cached.agg(*corpus_counts()).collect()[0].asDict()
        _require_trainable(counts, "the DataFrame")
        return _train(cached, counts, tokenizer, "the DataFrame", workspace, settings)

    try:
        # Nothing tells whether two DataFrames hold the same rows, so no result is reused.
        output = Output(out_folder(out), "topics")
        return DECLARED.produce(TopicsResult, output, write, settings, cache_key=uuid.uuid4())
    finally:
        cached.unpersist()


def _require_trainable(counts: Mapping[str, int], place: str) -> None:
    if not counts["trainable_posts"]:
        raise InputError(
            f"None of the {counts['posts']:,} posts in {place} has a term, retweets aside. "
            "Check that input.columns.text names the text."
        )


def _train(
    posts: DataFrame,
    counts: Mapping[str, int],
    tokenizer: TokenizerSpec,
    place: str,
    workspace: Workspace,
    settings: Settings,
) -> TopicsResult:
    from hefspark.topics.learn import learn_topics, trains_on_driver  # Numba is slow to import

    spark = posts.sparkSession
    if not trains_on_driver(spark, settings):
        require_shared(spark, workspace.scratch)
    size = (counts["trainable_posts"], counts["trainable_tokens"])
    plan = make_plan(settings.topics, *size, core_count(spark))
    model = learn_topics(posts, tokenizer, plan, settings, workspace, place)
    return TopicsResult(
        engine=settings.topics.engine,
        corpus_posts=counts["posts"],
        sample_share=plan.sample_share,
        partitions=plan.partitions,
        terms=len(model.terms),
        **model.save(workspace.staging),
    )
