"""From a corpus to blocks of training posts and their vocabulary, on executors."""

import pickle
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from scipy import sparse

from hefspark.corpus.repeats import repeat_key
from hefspark.spark.connect import core_count
from hefspark.spark.sample import is_drawn, random_bucket
from hefspark.text.language import UNDETERMINED, main_languages
from hefspark.topics.documents import PostBlock
from hefspark.topics.parts import LocalParts, Parts, SparkParts
from hefspark.topics.plan import Plan

Blocks = Parts[tuple[int, PostBlock]]
"""Each with the number of its partition."""

_DRAWS_A_POOL = 20  # of a pool at the size limit, to estimate its size
_KEPT_POSTS = 100_000
_MAX_SPLIT_POOLS = 100_000


def in_main_languages(posts: DataFrame) -> DataFrame:
    """Leave out stray posts in other languages, which would get topics of their own."""
    counts = {row["lang"]: row["count"] for row in posts.groupBy("lang").count().collect()}
    return posts.where(F.col("lang").isin(*main_languages(counts), UNDETERMINED))


def training_posts(posts: DataFrame, plan: Plan, seed: int) -> DataFrame:
    """Draw the sample, whole pools at a time and without repeats, into the plan's partitions."""
    candidates = posts.where((F.size("terms") > 0) & ~F.col("is_retweet")).select(
        _pool_key(plan).alias("pool"),
        F.coalesce(F.unix_micros("created_at"), F.lit(0)).alias("time"),
        "id",
        "lang",
        repeat_key().alias("tie"),
        F.array_join("terms", "\t").alias("terms"),
    )
    if plan.pool_posts:
        candidates = _with_large_pools_split(candidates, plan.pool_posts, seed)
    repeats = Window.partitionBy("tie").orderBy("time", "id", "pool")
    chosen = (
        candidates.where(is_drawn(plan.sample_share, seed, "pool"))
        .withColumn("repeat", F.row_number().over(repeats))
        .where("repeat = 1")
        .drop("repeat")
    )
    return chosen.repartition(plan.partitions, "pool").withColumn(
        "partition", F.spark_partition_id()
    )


def training_blocks(posts: DataFrame, plan: Plan, seed: int, *, on_driver: bool) -> Blocks:
    """Pack each partition of the sample as one block, whatever the order of the input."""
    packed = training_posts(posts, plan, seed).mapInArrow(_pack, "block binary")
    if on_driver:
        blocks = [pickle.loads(row.block) for row in packed.collect()]
        return LocalParts(blocks, core_count(posts.sparkSession))
    return SparkParts(packed.rdd.map(lambda row: pickle.loads(row.block))).keep()


def count_terms(blocks: Blocks) -> tuple[int, pa.Table]:
    """Count the posts, and those with each term: `term` and `posts`, most frequent first."""
    nothing = pa.table({"term": pa.array([], pa.string()), "posts": pa.array([], pa.int64())})
    posts, terms = blocks.reduce(
        lambda part: (len(part[1].pools), part[1].post_counts()), _add_counts, (0, nothing)
    )
    return posts, terms.sort_by([("posts", "descending"), ("term", "ascending")])


def sample_posts(
    blocks: Blocks, terms: pa.Array, post_count: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """Bring about 100,000 posts to the driver: (posts, terms) of 0 and 1, and their languages."""
    every = -(-post_count // _KEPT_POSTS)

    def draw(part: tuple[int, PostBlock]) -> tuple[sparse.csr_array, list[str]]:
        present = part[1].known_words(terms).term_counts(len(terms))[::every].sign()
        return present, part[1].languages[::every].to_pylist()

    present, languages = zip(*blocks.gather(draw), strict=True)
    return sparse.vstack(present, format="csr"), np.concatenate(languages)


def choose_vocabulary(terms: pa.Table, min_posts: int, max_terms: int) -> pa.Table:
    kept = terms.slice(0, max_terms)
    return kept.filter(pc.field("posts") >= min_posts).combine_chunks()


def _pool_key(plan: Plan) -> Column:
    """Posts pool by conversation, else by hashtag and day, else by author and time."""
    alone = F.xxhash64("id", "text")
    if plan.pool_tokens == 1:
        return alone
    hour = F.floor(F.unix_seconds("created_at") / 3600)
    day, hashtag = F.floor(hour / 24), F.get(F.filter("terms", lambda t: t.startswith("#")), 0)
    sitting = F.floor(hour / plan.author_hours)
    # The API gives a post that answers nothing a conversation of its own.
    in_conversation = F.col("conversation_id") != F.col("id")
    return (
        F.when(in_conversation, F.xxhash64(F.lit("conversation"), "conversation_id", day))
        .when(hashtag.isNotNull(), F.xxhash64(hashtag, day))
        .when(F.col("user_id").isNotNull() & hour.isNotNull(), F.xxhash64("user_id", sitting))
        .otherwise(alone)
    )


def _with_large_pools_split(candidates: DataFrame, most: int, seed: int) -> DataFrame:
    """A collection made on one hashtag is one pool a day, which would be drawn whole or not at all.

    A pool of more than about `most` posts becomes several, each of a random part of them.
    """
    share = min(1.0, _DRAWS_A_POOL / most)
    counted = candidates.where(is_drawn(share, seed, "id", "time")).groupBy("pool").count()
    large = counted.select("pool", F.ceil(F.col("count") / (share * most)).alias("pieces"))
    largest = large.where("pieces > 1").orderBy(F.desc("pieces"), "pool").limit(_MAX_SPLIT_POOLS)
    piece = F.xxhash64("pool", random_bucket(F.col("pieces"), seed, "id", "tie"))
    pool = F.when(F.col("pieces").isNull(), F.col("pool")).otherwise(piece)
    joined = candidates.join(F.broadcast(largest), "pool", "left")
    return joined.withColumn("pool", pool).drop("pieces")


def _pack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    if gathered := [batch for batch in batches if len(batch)]:
        block = PostBlock.from_table(pa.Table.from_batches(gathered))
        number = gathered[0]["partition"][0].as_py()
        yield pa.record_batch([pa.array([pickle.dumps((number, block))])], ["block"])


def _add_counts(first: tuple[int, pa.Table], second: tuple[int, pa.Table]) -> tuple[int, pa.Table]:
    summed = pa.concat_tables([first[1], second[1]]).group_by("term").aggregate([("posts", "sum")])
    # Arrow's result is many slices of one buffer, and each slice would pickle all of it.
    return first[0] + second[0], summed.rename_columns({"posts_sum": "posts"}).combine_chunks()
