"""From a corpus to blocks of training posts and their vocabulary, on executors."""

import pickle
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import RDD, StorageLevel
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.repeats import repeat_key
from hefspark.topics.documents import PostBlock
from hefspark.topics.plan import Plan

_HASH_RANGE = 1 << 30


def training_blocks(posts: DataFrame, plan: Plan, seed: int) -> RDD[PostBlock]:
    """One cached block for each partition that gets posts, whatever the order of the input."""
    candidates = posts.where((F.size("terms") > 0) & ~F.col("is_retweet")).select(
        _pool_key(plan).alias("pool"),
        F.coalesce(F.unix_micros("created_at"), F.lit(0)).alias("time"),
        "id",
        repeat_key().alias("tie"),
        F.array_join("terms", "\t").alias("terms"),
    )
    draw = F.pmod(F.xxhash64("pool", F.lit(seed)), F.lit(_HASH_RANGE))
    repeats = Window.partitionBy("tie").orderBy("time", "id", "pool")
    chosen = (
        candidates.where(draw < plan.sample_share * _HASH_RANGE)
        .withColumn("repeat", F.row_number().over(repeats))
        .where("repeat = 1")
        .drop("repeat")
    )
    packed = chosen.repartition(plan.partitions, "pool").mapInArrow(_pack, "block binary")
    return packed.rdd.map(lambda row: pickle.loads(row.block)).persist(StorageLevel.DISK_ONLY)


def count_terms(blocks: RDD[PostBlock]) -> tuple[int, pa.Table]:
    """The number of posts, and a table of `term` and `posts`, most frequent first."""
    nothing = pa.table({"term": pa.array([], pa.string()), "posts": pa.array([], pa.int64())})
    counted = blocks.map(lambda block: (len(block.pools), block.post_counts()))
    posts, terms = counted.treeAggregate((0, nothing), _add_counts, _add_counts)
    return posts, terms.sort_by([("posts", "descending"), ("term", "ascending")])


def choose_vocabulary(terms: pa.Table, min_posts: int, max_terms: int) -> pa.Table:
    kept = terms.slice(0, max_terms)
    return kept.filter(pc.field("posts") >= min_posts).combine_chunks()


def _pool_key(plan: Plan) -> Column:
    """Posts pool by conversation, else by hashtag and day, else by author and hour."""
    alone = F.xxhash64("id", "text")
    if plan.pool_tokens == 1:
        return alone
    hour = F.floor(F.unix_seconds("created_at") / 3600)
    day, hashtag = F.floor(hour / 24), F.get(F.filter("terms", lambda t: t.startswith("#")), 0)
    # The API gives a post that answers nothing a conversation of its own.
    in_conversation = F.col("conversation_id") != F.col("id")
    return (
        F.when(in_conversation, F.xxhash64(F.lit("conversation"), "conversation_id", day))
        .when(hashtag.isNotNull(), F.xxhash64(hashtag, day))
        .when(F.col("user_id").isNotNull() & hour.isNotNull(), F.xxhash64("user_id", hour))
        .otherwise(alone)
    )


def _pack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    if gathered := [batch for batch in batches if len(batch)]:
        block = PostBlock.from_table(pa.Table.from_batches(gathered))
        yield pa.record_batch([pa.array([pickle.dumps(block)])], ["block"])


def _add_counts(first: tuple[int, pa.Table], second: tuple[int, pa.Table]) -> tuple[int, pa.Table]:
    summed = pa.concat_tables([first[1], second[1]]).group_by("term").aggregate([("posts", "sum")])
    # Arrow's result is many slices of one buffer, and each slice would pickle all of it.
    return first[0] + second[0], summed.rename_columns({"posts_sum": "posts"}).combine_chunks()
