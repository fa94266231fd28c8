"""Finding a corpus's entities on executors, and which posts name them."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField

from hefspark.pipeline.author_words import author_words
from hefspark.pipeline.events.gazetteer import Gazetteer, Uses, build_gazetteer
from hefspark.pipeline.events.nouns import find_nouns
from hefspark.pipeline.events.words import by_language, prose_of
from hefspark.spark.batches import add_columns
from hefspark.text.same_post import wordings
from hefspark.text.tokenizer import TokenizerSpec

_MAX_SPELLINGS = 300_000
_LEAST_USES = 2
_MAX_A_POST = 30  # of entities, and of nouns
_NAMES = pa.list_(pa.string())


def discover(posts: DataFrame, spec: TokenizerSpec, aliases: Mapping[str, str]) -> Gazetteer:
    """Make a gazetteer of the listed entities and those that the posts' `text` shows."""

    def count(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        uses = Uses.none()
        for batch in batches:
            for _, words in by_language(prose_of(batch["text"]), batch["lang"], spec):
                uses.add(words)
            if sum(map(len, uses)) > _MAX_SPELLINGS:
                yield from _as_batches(uses)
                uses = Uses.none()
        yield from _as_batches(uses)

    counted = (
        posts.select("text", "lang")
        .mapInArrow(count, "kind bigint, spelling string, n bigint")
        .groupBy("kind", "spelling")
        .agg(F.sum("n").alias("n"))
        .filter(F.col("n") >= _LEAST_USES)
        .orderBy(F.desc("n"), "spelling", "kind")
        .limit(_MAX_SPELLINGS)
    )
    uses = Uses.none()
    for kind, spelling, count_in_all in counted.collect():
        uses[kind][spelling] = count_in_all
    for spelling in author_words(uses.names, posts):
        del uses.names[spelling]
    return build_gazetteer(aliases, uses)


def _as_batches(uses: Uses) -> Iterator[pa.RecordBatch]:
    for kind, counts in enumerate(uses):
        if counts:
            columns = [[kind] * len(counts), list(counts), list(counts.values())]
            yield pa.record_batch(list(map(pa.array, columns)), ["kind", "spelling", "n"])


def subjects_of(
    batch: pa.RecordBatch, gazetteer: Gazetteer, spec: TokenizerSpec
) -> tuple[pa.Array, pa.Array]:
    """The entities and the common nouns in each `text`, as often as it has them."""
    prose = prose_of(batch["text"], gazetteer.listed_handles)
    places, entities, nouns = [np.zeros(0, int)], [pa.array([], _NAMES)], [pa.array([], _NAMES)]
    for rows, words in by_language(prose, batch["lang"], spec):
        names = gazetteer.find(words)
        places.append(rows)
        entities.append(words.by_post(names))
        nouns.append(words.by_post(find_nouns(words, names)))
    order = np.argsort(np.concatenate(places))
    return pa.concat_arrays(entities).take(order), pa.concat_arrays(nouns).take(order)


def with_subjects(posts: DataFrame, spec: TokenizerSpec, gazetteer: Broadcast) -> DataFrame:
    """Replace `text` by its `entities`, its `nouns`, and a `wording` that its copies share."""

    def find(batch: pa.RecordBatch) -> list[pa.Array]:
        return [*subjects_of(batch, gazetteer.value, spec), wordings(batch["text"])]

    lists = [StructField(name, ArrayType(StringType())) for name in ("entities", "nouns")]
    found = add_columns(posts, [*lists, StructField("wording", StringType())], find, ["text"])
    entities = F.slice(F.array_distinct("entities"), 1, _MAX_A_POST)
    nouns = F.slice(F.array_except("nouns", "entities"), 1, _MAX_A_POST)
    return found.withColumns(
        {"entities": entities, "nouns": nouns, "wording": F.xxhash64("wording")}
    )
