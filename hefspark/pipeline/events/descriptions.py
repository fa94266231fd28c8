"""From each snapshot's drawn posts to its features and description, on executors."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby, islice
from operator import itemgetter

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from threadpoolctl import threadpool_limits

from hefspark.pipeline.events import features
from hefspark.pipeline.events.aboutness import Rarity, by_aboutness, by_tfidf, main_entities
from hefspark.pipeline.events.collector import collector_paused
from hefspark.pipeline.events.features import COUNTED, FEATURES, Post
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.post_reader import Reader
from hefspark.pipeline.events.stored import DAY, EXAMPLES, NAMES, REAL, TEXT, WHOLE, list_of
from hefspark.pipeline.events.word_lists import happenings
from hefspark.spark.connect import core_count
from hefspark.spark.sample import random_bucket
from hefspark.text.mask import mask
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

_POSTS_A_TASK = 50_000
_POSTS_A_SLICE = 5000
_SNAPSHOTS_A_BATCH = 1000
_RANKED = 10
_EXAMPLES = 3
_POST_COLUMNS = ["id", "text", "terms", "hour", "author", "is_reply"]

DESCRIBED = pa.schema(
    {
        "entity": TEXT,
        "period": DAY,
        **{name: REAL for name in FEATURES if name not in COUNTED},
        **dict.fromkeys(("main_entities", "by_aboutness", "by_tfidf"), NAMES),
        **dict.fromkeys(("drawn", "speakers", "key_terms"), NAMES),
        "term_weights": pa.list_(REAL),
        "actions": list_of(post=TEXT, entity=TEXT, verb=TEXT, object=TEXT),
        "opinions": list_of(post=TEXT, entity=TEXT, phrase=TEXT, sign=WHOLE, pattern=TEXT),
        "examples": EXAMPLES,
    }
)


@dataclass(frozen=True)
class Background:
    """What a snapshot is read against. It grows with the vocabulary and the days."""

    gazetteer: Gazetteer
    spec: TokenizerSpec
    own_words: Mapping[str, int]
    terms: Rarity
    entities: Rarity
    own_terms: Mapping[str, set[str]]  # of each entity that has a snapshot
    nouns: Mapping[date, set[str]]  # those that burst on each day
    ranking: str


def describe(
    drawn: DataFrame, posts: DataFrame, background: Background, posts_a_day: np.ndarray
) -> DataFrame:
    """Give a row of `DESCRIBED` for each snapshot of `drawn_voices`. Only its posts are tagged."""
    context = drawn.sparkSession.sparkContext
    shared, total = context.broadcast(background), int(posts_a_day.sum())
    # A day stays in one task, where its posts are tagged once, unless it is too much for one.
    tasks = max(core_count(drawn.sparkSession), total // (4 * _POSTS_A_TASK))
    fair_share = min(_POSTS_A_TASK, math.ceil(total / tasks))
    bucket = random_bucket(math.ceil(posts_a_day.max() / fair_share), 0, "entity")
    # A post travels once, with the draws that it is in.
    draws = drawn.groupBy("id", "period", bucket.alias("bucket")).agg(
        F.collect_list(F.struct("entity", "draw")).alias("draws")
    )
    read = posts.withColumn("terms", F.array_distinct("terms")).select(*_POST_COLUMNS, "lang")
    return (
        draws.join(read, "id")
        .repartition(tasks, "period", "bucket")
        .sortWithinPartitions("period", "bucket")
        .mapInArrow(lambda rows: describe_days(rows, shared.value), from_arrow_schema(DESCRIBED))
    )


def describe_days(
    batches: Iterable[pa.RecordBatch], background: Background
) -> Iterator[pa.RecordBatch]:
    """Describe the snapshots of posts that come in order of `period` and `bucket`."""
    reader = Reader(background.gazetteer, background.spec, background.own_words)

    def snapshots() -> Iterator[dict[str, object]]:
        for (day, _), rows in groupby(_read(batches, reader, background), itemgetter(0, 1)):
            draws = sorted((d["entity"], d["draw"], post) for *_, post, own in rows for d in own)
            for entity, own in groupby(draws, itemgetter(0)):
                yield _described(entity, day, [post for *_, post in own], background)

    with threadpool_limits(1), collector_paused():
        described = snapshots()
        while rows := list(islice(described, _SNAPSHOTS_A_BATCH)):
            *columns, examples = pa.RecordBatch.from_pylist(rows, DESCRIBED).columns
            ids, texts = examples.values.flatten()
            masked = pa.StructArray.from_arrays([ids, mask(texts)], ["id", "text"])
            examples = pa.ListArray.from_arrays(examples.offsets, masked)
            yield pa.record_batch([*columns, examples], DESCRIBED)


def _read(
    batches: Iterable[pa.RecordBatch], reader: Reader, background: Background
) -> Iterator[tuple[date, int, Post, list]]:
    """Yield each row's period, bucket, post and draws."""
    for whole in batches:
        for start in range(0, len(whole), _POSTS_A_SLICE):
            batch = whole.slice(start, _POSTS_A_SLICE)
            days, buckets, draws = (batch[n].to_pylist() for n in ("period", "bucket", "draws"))
            nouns = [background.nouns.get(day, ()) for day in days]
            readings = reader.read(batch["text"], batch["lang"], nouns)
            posts = map(Post, *(batch[name].to_pylist() for name in _POST_COLUMNS), readings)
            yield from zip(days, buckets, posts, draws, strict=True)


def _described(
    entity: str, day: date, posts: list[Post], background: Background
) -> dict[str, object]:
    readings = [post.reading for post in posts]
    rankings = {
        "aboutness": by_aboutness(readings, background.entities),
        "tfidf": by_tfidf(readings, background.entities),
    }
    main = main_entities(rankings[background.ranking], entity)
    content = features.content_of(posts, background.own_terms[entity], background.terms)
    examples = _varied([posts[at] for at in np.argsort(-content.centrality, kind="stable")])
    return {
        "entity": entity,
        "period": day,
        **features.post_features(entity, posts),
        **content.features,
        **features.aboutness_features(entity, rankings["aboutness"]),
        "main_entities": main,
        **{f"by_{name}": [e for e, _ in ranking[:_RANKED]] for name, ranking in rankings.items()},
        "drawn": [post.id for post in posts],
        "speakers": sorted({post.author for post in posts if post.author}),
        "key_terms": list(content.key_terms),
        "term_weights": list(content.key_terms.values()),
        "actions": [
            (post.id, *action)
            for post in posts
            for action in post.reading.statements.actions
            if action.involves([*main, *happenings().intersection(post.terms)])
        ],
        "opinions": [
            (post.id, *opinion)
            for post in posts
            for opinion in post.reading.statements.opinions
            if opinion.entity in main
        ],
        "examples": [(post.id, post.text) for post in examples],
    }


def _varied(posts: list[Post]) -> list[Post]:
    """The first few posts that share under half of their terms."""
    chosen: list[Post] = []
    for post in posts:
        terms = set(post.terms)
        if all(2 * len(terms & {*one.terms}) < len(terms | {*one.terms}) for one in chosen):
            chosen.append(post)
            if len(chosen) == _EXAMPLES:
                break
    return chosen


def terms_of_entities(entities: list[str], spec: TokenizerSpec) -> dict[str, set[str]]:
    """Give the terms that a post has merely because it names each entity."""
    terms = open_tokenizer(spec)(entities).terms.to_pylist() if entities else []
    tags = ["".join(filter(str.isalnum, entity.lower())) for entity in entities]
    return {
        entity: {*own, tag, f"#{tag}"}
        for entity, own, tag in zip(entities, terms, tags, strict=True)
    }
