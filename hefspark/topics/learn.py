"""From tokenized posts to a topic model, with either engine."""

from multiprocessing.pool import ThreadPool

import numpy as np
from pyspark.sql import DataFrame, SparkSession

from hefspark.corpus.account_names import without_account_names
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.connect import is_connect, is_local, require_classic
from hefspark.spark.progress import spark_step, step
from hefspark.store.output import Workspace
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.documents import Documents
from hefspark.topics.gibbs import train_gibbs
from hefspark.topics.model import LdaRun, TopicModel
from hefspark.topics.parts import Parts, SparkParts
from hefspark.topics.plan import Plan
from hefspark.topics.selection import (
    choose_vocabulary,
    count_terms,
    in_main_languages,
    sample_posts,
    training_blocks,
)
from hefspark.topics.word_vectors import train_word_vectors


def learn_topics(
    posts: DataFrame,
    tokenizer: TokenizerSpec,
    plan: Plan,
    settings: Settings,
    workspace: Workspace,
    corpus: str,
) -> TopicModel:
    """Train the plan's runs. `posts` has the post schema and `terms`; `corpus` says where it is."""
    spark, seed = posts.sparkSession, settings.seed
    with spark_step(spark, "Building the vocabulary"):
        posts = in_main_languages(posts)
        blocks = training_blocks(posts, plan, seed, on_driver=trains_on_driver(spark, settings))
        post_count, counted = count_terms(blocks)
        counted = without_account_names(counted, posts, plan.sample_share)
        vocabulary = choose_vocabulary(counted, plan.min_posts, settings.topics.max_terms)
    if len(vocabulary) < 2:
        raise InputError(
            f"{corpus} has {post_count:,} distinct posts with terms that are not "
            f"retweets, and {len(vocabulary)} terms in {plan.min_posts} or more of them. "
            "Topics need more posts, or a lower topics.min_posts."
        )
    terms = vocabulary["term"].chunk(0)
    shared_terms, pool_tokens = blocks.share(terms), plan.pool_tokens
    documents = blocks.map(
        lambda part: (part[0], part[1].documents(shared_terms.value, pool_tokens))
    ).keep()
    try:
        with ThreadPool(1) as beside:  # the runs differ in length, which leaves a core idle
            learn = train_word_vectors if plan.word_vectors else _no_word_vectors
            pending = beside.apply_async(learn, (documents, len(terms), seed))
            sample = sample_posts(blocks, terms, post_count)
            runs = _train_runs(spark, documents, len(terms), plan, settings, workspace)
            vectors = pending.get()
    finally:
        documents.release()
        blocks.release()
    term_posts = vocabulary["posts"].to_numpy()
    return TopicModel(
        workspace.id,
        terms,
        term_posts,
        post_count,
        tuple(runs),
        vectors,
        tokenizer,
        corpus,
        *sample,
    )


def trains_on_driver(spark: SparkSession, settings: Settings) -> bool:
    """Whether the sample comes to this process: in local mode, and over Spark Connect."""
    if settings.topics.engine == "mllib":
        require_classic(spark, "The MLlib engine")
        return False
    return is_connect(spark) or is_local(spark.sparkContext.master)


def _train_runs(
    spark: SparkSession,
    documents: Parts[tuple[int, Documents]],
    term_count: int,
    plan: Plan,
    settings: Settings,
    workspace: Workspace,
) -> list[LdaRun]:
    if settings.topics.engine == "gibbs":
        with step("Training LDA") as report:
            saving = (workspace.checkpoints, settings.topics.checkpoint_seconds)
            return train_gibbs(documents, term_count, plan, settings.seed, *saving, report)
    from hefspark.topics.mllib import expected_jobs, train_mllib

    assert isinstance(documents, SparkParts)
    jobs = sum(expected_jobs(lda, settings.mllib) for lda in plan.runs)
    with spark_step(spark, "Training LDA with MLlib", jobs):
        blocks, options = documents.rdd.values(), (settings.mllib, settings.seed, workspace.scratch)
        return [train_mllib(spark, blocks, term_count, lda, *options) for lda in plan.runs]


def _no_word_vectors(documents: object, term_count: int, seed: int) -> np.ndarray:
    return np.zeros((term_count, 0), np.float16)
