"""Finding a corpus's entities on executors, and which posts name them."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField

from hefspark.pipeline.events.gazetteer import Gazetteer, Uses, build_gazetteer
from hefspark.pipeline.events.words import count_spellings, open_splitter, prose_of
from hefspark.spark.batches import add_columns
from hefspark.text.normal_form import MENTION
from hefspark.text.tokenizer import TokenizerSpec

_MAX_SPELLINGS = 300_000
_LEAST_USES = 2
_MAX_ENTITIES_A_POST = 30
_COMPARED_LETTERS = 80  # a retweet may be cut short


def discover(posts: DataFrame, spec: TokenizerSpec, aliases: Mapping[str, str]) -> Gazetteer:
    """The listed entities and those that the posts' `text` shows."""

    def count(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            texts, languages = prose_of(batch["text"]).to_pylist(), batch["lang"].to_pylist()
            uses = count_spellings(texts, languages, open_splitter(spec))
            rows = [(kind, *row) for kind, counts in enumerate(uses) for row in counts.items()]
            if rows:
                columns = list(map(pa.array, zip(*rows, strict=True)))
                yield pa.record_batch(columns, ["kind", "spelling", "n"])

    counted = (
        posts.select("text", "lang")
        .mapInArrow(count, "kind bigint, spelling string, n bigint")
        .groupBy("kind", "spelling")
        .agg(F.sum("n").alias("n"))
        .filter(F.col("n") >= _LEAST_USES)
        .orderBy(F.desc("n"), "spelling", "kind")
        .limit(_MAX_SPELLINGS)
    )
    uses = Uses(Counter(), Counter(), Counter())
    for kind, spelling, count_in_all in counted.collect():
        uses[kind][spelling] = count_in_all
    return build_gazetteer(aliases, uses)


def with_entities(posts: DataFrame, spec: TokenizerSpec, shared: Broadcast) -> DataFrame:
    """`posts` with their `entities`, and a `wording` that a post shares with its copies."""

    def find(batch: pa.RecordBatch) -> list[pa.Array]:
        gazetteer: Gazetteer = shared.value
        split, prose = open_splitter(spec), prose_of(batch["text"])
        entities = [
            list(dict.fromkeys(m.entity for m in gazetteer.find(split.surfaces(text, language))))
            for text, language in zip(prose.to_pylist(), batch["lang"].to_pylist(), strict=True)
        ]
        kept = [found[:_MAX_ENTITIES_A_POST] for found in entities]
        letters = pc.replace_substring_regex(prose, rf"^RT\b|{MENTION}|[^\pL\pN@]+", "")
        wording = pc.utf8_lower(pc.utf8_slice_codeunits(letters, 0, _COMPARED_LETTERS))
        return [pa.array(kept, pa.list_(pa.string())), wording]

    fields = [
        StructField("entities", ArrayType(StringType())),
        StructField("wording", StringType()),
    ]
    return add_columns(posts, fields, find).withColumn("wording", F.xxhash64("wording"))
