"""`prepare`: files to a tokenized corpus."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Column, Observation
from pyspark.sql import functions as F

from hefspark.corpus.day_partitions import DayWriter, in_stored_zone, with_parts
from hefspark.corpus.days import Days
from hefspark.corpus.source import PostSource
from hefspark.corpus.stored import POSTS
from hefspark.corpus.term_columns import tokenizer_from, with_terms
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_table

_COUNTS = {
    "posts": "count(*)",
    "japanese": "count_if(lang = 'ja')",
    "english": "count_if(lang = 'en')",
    "other_language": "count_if(lang NOT IN ('ja', 'en', 'und'))",
    "trainable_posts": "count_if(size(terms) > 0 AND NOT is_retweet)",
    "trainable_tokens": "coalesce(sum(if(is_retweet, 0, size(terms))), 0)",
}


def corpus_counts() -> list[Column]:
    return [F.expr(measure).alias(name) for name, measure in _COUNTS.items()]


def prepare(
    inputs: Sequence[str], out: Place, settings: Settings, days: Days | None = None
) -> Manifest:
    """With `days`, write day partitions and leave the corpus's other days in place."""
    output = Output(locate(out), "corpus", by_day=days is not None)
    if days:
        settings = in_stored_zone(settings, output.latest_manifest())
    source, tokenizer = PostSource.find(inputs, settings), tokenizer_from(settings)

    def write(workspace: Workspace) -> dict[str, Any]:
        spark, counts = source.spark(), Observation()
        with spark_step(spark, "Reading and tokenizing"):
            posts = source.read(spark, workspace)
            tokenized = with_terms(posts.frame, tokenizer)
            fixed = {"kept_columns": posts.kept_columns, "tokenizer": tokenizer.to_json()}
            if days is None:
                write_table(tokenized.observe(counts, *corpus_counts()), workspace.staging / POSTS)
                return {"input": posts.finish(), "counts": counts.get, **fixed}
            zone = settings.time_zone
            writer = DayWriter(output, POSTS, days, workspace, {**fixed, "time_zone": zone})
            replaced = writer.write(with_parts(tokenized, days, zone))
            return {"input": posts.finish(), **writer.finish(spark, replaced, _COUNTS)}

    cache_key = (source.cache_key, tokenizer.to_json(), *([days] if days else []))
    return output.produce(write, settings, cache_key, source.named)
