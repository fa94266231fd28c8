"""From each snapshot's sampled posts to its features and description, on executors."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from threadpoolctl import threadpool_limits

from hefspark.pipeline.events import features
from hefspark.pipeline.events.aboutness import Rarity, by_aboutness, by_tfidf, main_entities
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.post_reader import Reader
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.events.snapshots import KEY
from hefspark.pipeline.events.words import prose_of
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

_POSTS_A_TASK = 50_000
_POSTS_A_SLICE = 2000
_SNAPSHOTS_A_BATCH = 200
_RANKED = 10
_EXAMPLES = 3


def list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(list(fields.items())))


_TEXT, _WHOLE, _NAMES = pa.string(), pa.int64(), pa.list_(pa.string())
DESCRIBED = pa.schema(
    {
        "entity": _TEXT,
        "period": pa.date32(),
        "posts": _WHOLE,
        "voices": _WHOLE,
        "usual": pa.float64(),
        **dict.fromkeys(features.FEATURES, pa.float64()),
        "main_entities": _NAMES,
        "by_aboutness": _NAMES,
        "by_tfidf": _NAMES,
        "drawn": pa.list_(_WHOLE),
        "key_terms": list_of(term=_TEXT, weight=pa.float64()),
        "actions": list_of(voice=_WHOLE, entity=_TEXT, verb=_TEXT, object=_TEXT),
        "opinions": list_of(voice=_WHOLE, entity=_TEXT, phrase=_TEXT, sign=_WHOLE, pattern=_TEXT),
        "examples": list_of(id=_TEXT, text=_TEXT),
    }
)


@dataclass(frozen=True)
class Background:
    """What a snapshot is read against. It grows with the vocabulary alone."""

    gazetteer: Gazetteer
    spec: TokenizerSpec
    own_words: Mapping[str, int]
    terms: Rarity
    entities: Rarity
    settings: EventSettings


def describe(
    sampled: DataFrame, snapshots: DataFrame, background: Background, posts_a_day: list[int]
) -> DataFrame:
    """A row of `DESCRIBED` for each snapshot. Only the sampled posts are tagged."""
    spark = sampled.sparkSession
    shared = spark.sparkContext.broadcast(background)

    def describe_all(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        here: Background = shared.value
        reader = Reader(here.gazetteer, here.spec, here.own_words)
        groups = groupby(_rows(batches), itemgetter(*KEY))
        described = (describe_snapshot(list(posts), reader, here) for _, posts in groups)
        with threadpool_limits(1):
            while rows := list(islice(described, _SNAPSHOTS_A_BATCH)):
                yield pa.RecordBatch.from_pylist(rows, DESCRIBED)

    # A day stays in one task, where its posts are tagged once, unless it is too much for one.
    tasks = max(spark.sparkContext.defaultParallelism, sum(posts_a_day) // (4 * _POSTS_A_TASK))
    fair_share = min(_POSTS_A_TASK, math.ceil(sum(posts_a_day) / tasks))
    bucket = F.pmod(F.xxhash64("entity"), F.lit(math.ceil(max(posts_a_day) / fair_share)))
    counts = snapshots.select(*KEY, F.struct(*snapshots.drop(*KEY).columns).alias("counts"))
    return (
        sampled.join(counts, KEY)
        .withColumn("counts", F.when(F.col("draw") == 1, F.col("counts")))
        .repartition(tasks, "period", bucket)
        .sortWithinPartitions("period", "entity", "draw")
        .mapInArrow(describe_all, from_arrow_schema(DESCRIBED))
    )


def _rows(batches: Iterator[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        for start in range(0, len(batch), _POSTS_A_SLICE):
            part = batch.slice(start, _POSTS_A_SLICE)
            yield from part.append_column("prose", prose_of(part["text"])).to_pylist()


def describe_snapshot(
    posts: list[dict[str, Any]], reader: Reader, background: Background
) -> dict[str, Any]:
    """`posts` are rows of `sampled_posts` with their `prose`; the first has the `counts`."""
    entity, counts = posts[0]["entity"], posts[0]["counts"]
    readings = [reader.read(post["prose"], post["lang"]) for post in posts]
    rankings = {
        "aboutness": by_aboutness(readings, background.entities),
        "tfidf": by_tfidf(readings, background.entities),
    }
    main = main_entities(rankings[background.settings.ranking], entity)
    content = features.content_of(posts, _terms_of(entity, background.spec), background.terms)
    said = [(post["voice"], one.statements) for post, one in zip(posts, readings, strict=True)]
    examples = _varied([posts[at] for at in np.argsort(-content.centrality, kind="stable")])
    return {
        "entity": entity,
        "period": posts[0]["period"],
        **counts,
        **features.volume_features(counts),
        **features.post_features(entity, posts, readings),
        **content.features,
        **features.aboutness_features(entity, rankings["aboutness"]),
        "main_entities": main,
        **{f"by_{name}": [e for e, _ in ranking[:_RANKED]] for name, ranking in rankings.items()},
        "drawn": [post["voice"] for post in posts],
        "key_terms": list(content.key_terms.items()),
        "actions": [(v, *a) for v, one in said for a in one.actions if a.entity in main],
        "opinions": [(v, *o) for v, one in said for o in one.opinions if o.entity in main],
        "examples": [(post["id"], post["text"]) for post in examples],
    }


def _varied(posts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first few posts that share under half of their terms."""
    chosen: list[dict[str, Any]] = []
    for post in posts:
        terms = set(post["terms"])
        if all(2 * len(terms & {*one["terms"]}) < len(terms | {*one["terms"]}) for one in chosen):
            chosen.append(post)
            if len(chosen) == _EXAMPLES:
                break
    return chosen


@functools.lru_cache(1 << 14)
def _terms_of(entity: str, spec: TokenizerSpec) -> set[str]:
    as_tag = "#" + "".join(filter(str.isalnum, entity.lower()))
    return {*open_tokenizer(spec)([entity]).terms[0].as_py(), as_tag, as_tag[1:]}
