"""Parenting posts and profiles on Spark, with their stated ages, and the examples among them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from hefspark.classify.examples import Example
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.pipeline.child_age.phrases import LABELS
from hefspark.pipeline.child_age.stated_ages import read_ages
from hefspark.pipeline.child_age.terms import Terms
from hefspark.spark.sample import random_order
from hefspark.text.normal_form import clean

SIDES = ("post", "profile")

_KEPT = ["id", "text", "created_at", "user_id", "screen_name"]
_READ_CHARACTERS = 3000
_POSTS_AN_AUTHOR = 20  # or a bot would be most of an age
_MAX_EXAMPLES = 50_000


def select_parenting(posts: DataFrame, terms: Terms) -> DataFrame:
    """Keep own posts where either side is about parenting. Elsewhere `<side>_masked` is null."""
    own = posts.where("NOT is_retweet").select(*_KEPT, "profile")
    kept = ", ".join(f"{name} {POST_COLUMNS[name]}" for name in _KEPT)
    added = ", ".join(f"{side}_masked string, {side}_ages array<int>" for side in SIDES)
    names = [*_KEPT, *(f"{side}_{name}" for side in SIDES for name in ("masked", "ages"))]

    def select(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            post, profile = (_read(batch[name], terms) for name in ("text", "profile"))
            read = pa.record_batch([*batch.select(_KEPT).columns, *post, *profile], names)
            yield read.filter(pc.or_(post[0].is_valid(), profile[0].is_valid()))

    return own.mapInArrow(select, f"{kept}, {added}")


def _read(texts: pa.Array, terms: Terms) -> tuple[pa.Array, pa.Array]:
    """Each distinct text is read once: a profile comes with every post of its author."""
    encoded = texts.dictionary_encode()
    cleaned = clean(pc.utf8_slice_codeunits(encoded.dictionary, 0, _READ_CHARACTERS))
    rows = np.flatnonzero(terms.found_in(cleaned))
    readings = [read_ages(text) for text in cleaned.take(rows).to_pylist()]
    kept = np.array([not reading.is_about_others for reading in readings], bool)
    places = pc.index_in(encoded.indices, pa.array(rows[kept], pa.int32()))
    masked = pa.array([reading.masked for reading in readings], pa.string())
    ages = pa.array([reading.ages for reading in readings], pa.list_(pa.int32()))
    return masked.filter(kept).take(places), ages.filter(kept).take(places)


def stated_examples(selected: DataFrame, side: str, seed: int) -> list[Example]:
    """Collect the masked texts that give one age alone. An author gives their latest profile."""
    text, ages = F.col(f"{side}_masked"), F.col(f"{side}_ages")
    draw = random_order(seed, text, "id")
    is_post = side == "post"
    order = [draw] if is_post else [F.desc("created_at"), draw]
    author = F.coalesce("user_id", text)
    turn = F.row_number().over(Window.partitionBy(author).orderBy(*order))
    chosen = (
        selected.where(F.size(ages) == 1)
        .withColumn("turn", turn)
        .where(F.col("turn") <= (_POSTS_AN_AUTHOR if is_post else 1))
        .orderBy(draw)
        .limit(_MAX_EXAMPLES)
    )
    rows = chosen.select("id", text, F.array_max(ages), "user_id").collect()
    return [
        Example(post_id if is_post else None, masked, (LABELS[age],), author_id)
        for post_id, masked, age, author_id in rows
    ]
