"""Counting each entity's posts and voices by day.

Spark sorts the rows, and Arrow counts them: with nine entities and nouns a post, Spark's own
aggregation of the mentions cost more than reading the posts.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from hefspark.pipeline.events.snapshots import KEY, VOICES_AN_AUTHOR
from hefspark.pipeline.events.stored import DAY, TEXT, WHOLE

_ROWS_AT_ONCE = 50_000
_SUMMED = ["posts", "retweets", "different", "voices", "authors"]
_VOLUMES = pa.schema(
    {"entity": TEXT, "period": DAY, "is_noun": pa.bool_(), **dict.fromkeys(_SUMMED, WHOLE)}
)


def volumes(voiced: DataFrame) -> DataFrame:
    """Give `_VOLUMES` for the posts of `with_voices`. An entity's day may have several rows."""
    # Where the author is unknown, each voice is taken to have its own.
    turn = F.xxhash64("period", F.coalesce("speaker", F.col("voice").cast("string")))
    posts = voiced.select(
        "period", "is_retweet", "is_first", "entities", "nouns", turn.alias("turn")
    )

    def count(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in whole_groups(batches, "turn"):
            yield from count_mentions(table).to_batches()

    ordered = posts.repartitionByRange("period", "turn").sortWithinPartitions("period", "turn")
    return ordered.mapInArrow(count, from_arrow_schema(_VOLUMES))


def count_mentions(posts: pa.Table) -> pa.Table:
    """Count the mentions in all the posts of some `turn`s, each of which is a speaker's day."""
    entities, nouns = (posts[name].combine_chunks() for name in ("entities", "nouns"))
    names = pa.concat_arrays([entities.flatten(), nouns.flatten()]).dictionary_encode()
    rows = np.concatenate([pc.list_parent_indices(lists) for lists in (entities, nouns)])
    mentions = (
        posts.select(["period", "turn", "is_retweet", "is_first"])
        .take(rows)
        .append_column("entity", names.indices)
        .append_column("is_noun", pa.array(np.arange(len(rows)) >= len(entities.flatten())))
    )
    by_turn = _grouped(
        mentions,
        [*KEY, "turn"],
        is_noun=("is_noun", "all"),
        posts=("is_first", "count"),
        retweets=("is_retweet", "sum"),
        different=("is_first", "sum"),
    )
    for name, most in (("voices", VOICES_AN_AUTHOR), ("authors", 1)):
        capped = np.minimum(by_turn["different"].to_numpy(), most)
        by_turn = by_turn.append_column(name, pa.array(capped))
    days = _summed(by_turn)
    return days.set_column(0, "entity", names.dictionary.take(days["entity"])).cast(_VOLUMES)


def map_histories(
    counted: DataFrame, work: Callable[[pd.DataFrame], pd.DataFrame], schema: pa.Schema
) -> DataFrame:
    """Give `work` all the days of some entities at a time, one row a `day`, in order.

    `counted` has `_VOLUMES` and `news_buzz`.
    """

    def for_entities(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in whole_groups(batches, "entity"):
            days = _summed(table, news_buzz=("news_buzz", "max"))
            days = days.append_column("day", days["period"].cast(pa.int32()))
            rows = days.sort_by([(name, "ascending") for name in KEY]).to_pandas()
            yield pa.RecordBatch.from_pandas(work(rows), schema, preserve_index=False)

    ordered = counted.repartition("entity").sortWithinPartitions("entity")
    return ordered.mapInArrow(for_entities, from_arrow_schema(schema))


def whole_groups(
    batches: Iterable[pa.RecordBatch], key: str, rows: int = _ROWS_AT_ONCE
) -> Iterator[pa.Table]:
    """Join batches into tables of about `rows`, and never cut a run of equal keys."""
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        held.append(batch)
        last_run = pc.index(batch[key], batch[key][-1]).as_py()
        if last_run and sum(map(len, held)) >= rows:
            yield pa.Table.from_batches([*held[:-1], batch.slice(0, last_run)])
            held = [batch.slice(last_run)]
    if held:
        yield pa.Table.from_batches(held)


def _summed(table: pa.Table, **more: tuple[str, str]) -> pa.Table:
    sums = {name: (name, "sum") for name in _SUMMED}
    return _grouped(table, KEY, is_noun=("is_noun", "all"), **sums, **more)


def _grouped(table: pa.Table, keys: list[str], **results: tuple[str, str]) -> pa.Table:
    """The keys, then each result, which is given as a column and Arrow's name of a function."""
    found = table.group_by(keys, use_threads=False).aggregate(list(results.values()))
    columns = [*keys, *("_".join(result) for result in results.values())]
    return found.select(columns).rename_columns([*keys, *results])
