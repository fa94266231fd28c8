"""From tokenized posts to a topic model, with either engine."""

import numpy as np
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step, step
from hefspark.store.output import Workspace
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.gibbs import train_gibbs
from hefspark.topics.model import TopicModel
from hefspark.topics.plan import Plan
from hefspark.topics.selection import choose_vocabulary, count_terms, training_blocks
from hefspark.topics.word_vectors import train_word_vectors


def learn_topics(
    posts: DataFrame,
    tokenizer: TokenizerSpec,
    plan: Plan,
    settings: Settings,
    workspace: Workspace,
    corpus: str,
) -> TopicModel:
    """`posts` has the post schema and `terms`; `corpus` says where it is stored."""
    spark, seed = posts.sparkSession, settings.seed
    with spark_step(spark, "Building the vocabulary"):
        blocks = training_blocks(posts, plan, seed)
        post_count, counted = count_terms(blocks)
        vocabulary = choose_vocabulary(counted, plan.min_posts, settings.topics.max_terms)
    if len(vocabulary) < 2:
        raise InputError(
            f"{corpus} has {post_count:,} distinct Japanese or English posts that are not "
            f"retweets, and {len(vocabulary)} terms in {plan.min_posts} or more of them. "
            "Topics need more posts, or a lower topics.min_posts."
        )
    terms = vocabulary["term"].chunk(0)
    shared_terms, pool_tokens = spark.sparkContext.broadcast(terms), plan.pool_tokens
    documents = blocks.map(lambda block: block.documents(shared_terms.value, pool_tokens))
    documents.persist(StorageLevel.DISK_ONLY)
    try:
        if settings.topics.engine == "mllib":
            from hefspark.topics.mllib import expected_jobs, train_mllib

            jobs = sum(expected_jobs(lda, settings.mllib) for lda in plan.runs)
            with spark_step(spark, "Training LDA with MLlib", jobs):
                options = (settings.mllib, seed, workspace.scratch)
                runs = [
                    train_mllib(spark, documents, len(terms), lda, *options) for lda in plan.runs
                ]
        else:
            with step("Training LDA") as report:
                saving = (workspace.checkpoints, settings.topics.checkpoint_seconds)
                runs = train_gibbs(documents, len(terms), plan, seed, *saving, report)
        vectors = np.zeros((len(terms), 0), np.float16)
        if plan.word_vectors:
            with step("Learning word vectors"):
                vectors = train_word_vectors(documents, len(terms), seed)
    finally:
        documents.unpersist()
        blocks.unpersist()
    term_posts = vocabulary["posts"].to_numpy()
    return TopicModel(
        workspace.id, terms, term_posts, post_count, tuple(runs), vectors, tokenizer, corpus
    )
