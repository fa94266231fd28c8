"""Adding each post's moods to a DataFrame."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, BooleanType, StringType, StructField

from hefspark.pipeline.mood.taggers import LearnedTagger, Tagger
from hefspark.spark.batches import add_columns

WORDS, HAS_NEGATION = "_mood_words", "_has_negation"
JOINT = "\t"
"""What stands between a mood and its word in `WORDS`."""


def with_moods(posts: DataFrame) -> DataFrame:
    """Add `moods`: those of `MOODS` that the shipped model finds in a post's `text`."""
    return with_tags(posts, LearnedTagger()).drop(WORDS, HAS_NEGATION)


def with_tags(posts: DataFrame, tagger: Tagger) -> DataFrame:
    """Add `moods`, the `WORDS` that show them, and `HAS_NEGATION`."""

    def tag(batch: pa.RecordBatch) -> list[pa.Array]:
        tags, names, rows = tagger(batch["text"]), pa.array(tagger.moods), np.arange(len(batch) + 1)
        posts, moods = np.nonzero(tags.shown(len(batch), len(names)))
        order = np.argsort(tags.post, kind="stable")
        words = pc.binary_join_element_wise(names.take(tags.mood), tags.word, JOINT).take(order)
        return [
            pa.ListArray.from_arrays(np.searchsorted(posts, rows), names.take(moods)),
            pa.ListArray.from_arrays(np.searchsorted(tags.post[order], rows), words),
            pa.array(np.isin(rows[:-1], tags.negated_posts)),
        ]

    lists = [StructField(name, ArrayType(StringType())) for name in ("moods", WORDS)]
    return add_columns(posts, [*lists, StructField(HAS_NEGATION, BooleanType())], tag)
