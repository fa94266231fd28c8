"""`prepare`: posts to a tokenized corpus."""

import dataclasses
from collections import Counter

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F

from hefspark.corpus.day_columns import with_parts
from hefspark.corpus.day_partitions import DayTable, DayWriter, count_posts, in_stored_zone
from hefspark.corpus.days import ARRIVAL, DAY, POST_KEY, Days, by_language, total_counts
from hefspark.corpus.format_one import upgrade_posts
from hefspark.corpus.source import PostInput, PostSource
from hefspark.corpus.stored import POSTS
from hefspark.corpus.term_columns import tokenizer_from, with_terms
from hefspark.pipeline.daily import day_fields, require_days
from hefspark.pipeline.prepare.result import POST_DOCS, CorpusCounts, PrepareResult
from hefspark.pipeline.prepare.settings import DECLARED
from hefspark.pipeline.result import out_folder
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Place
from hefspark.store.manifest import Manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored

__all__ = ["POST_DOCS", "PrepareResult", "corpus_counts", "prepare"]

_COUNTS = {
    "posts": "count(*)",
    "trainable_posts": "count_if(size(terms) > 0 AND NOT is_retweet)",
    "trainable_tokens": "coalesce(sum(if(is_retweet, 0, size(terms))), 0)",
}
_BY_LANGUAGE = {"in {lang}": "count(*)"}


def corpus_counts() -> list[Column]:
    """The aggregates that give the fields of `CorpusCounts`, but for the languages."""
    return [F.expr(measure).alias(name) for name, measure in _COUNTS.items()]


def prepare(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    days: Days | None = None,
    *,
    replace: bool = False,
) -> PrepareResult:
    """Read and tokenize posts into a corpus.

    With `days`, add them to a corpus in day partitions. `replace` then also removes the stored
    posts of those days that `inputs` lacks.
    """
    require_days(days, replace)
    output = Output(out_folder(out), "corpus", by_day=days is not None)
    chosen = settings or Settings()
    chosen = in_stored_zone(chosen, output.latest_manifest()) if days else chosen
    source, tokenizer = PostSource.find(inputs, chosen), tokenizer_from(chosen)

    def upgrade(rows: DataFrame, manifest: Manifest) -> DataFrame:
        return with_terms(upgrade_posts(rows, manifest), tokenizer)

    def write(workspace: Workspace) -> PrepareResult:
        spark, observed, daily = source.spark(), Observation(), {}
        with spark_step(spark, "Reading and tokenizing"):
            posts = source.read(spark, workspace, is_daily=days is not None)
            tokenized = with_terms(posts.frame, tokenizer)
            if days is None:
                counted = tokenized.observe(observed, *corpus_counts())
                written = stored(counted, workspace.staging / POSTS)
                counts = Counter(observed.get) + count_posts(written, _BY_LANGUAGE)[()]
            else:
                table = DayTable(POSTS, "0", _COUNTS | _BY_LANGUAGE, upgrade)
                writer = DayWriter(spark, output.folder, table, days, workspace, replace)
                writer.require_same(kept_columns=posts.kept_columns)
                _require_same_tokenizer(writer, tokenizer.to_json())
                if POST_KEY in tokenized.columns:  # the input is itself a corpus in days
                    tokenized = tokenized.drop(DAY, ARRIVAL, POST_KEY)
                placed = with_parts(tokenized, days, chosen.time_zone)
                parts, run = writer.add(dataclasses.replace(posts, frame=placed))
                counts, daily = total_counts(parts), day_fields(parts, run)
            return PrepareResult(
                input=posts.finish(),
                counts=CorpusCounts(**counts, languages=by_language(counts, "in")),
                kept_columns=posts.kept_columns,
                tokenizer=tokenizer.to_json(),
                time_zone=chosen.time_zone,
                **daily,
            )

    cache_key = (source.cache_key, tokenizer.to_json(), days, replace)
    return DECLARED.produce(
        PrepareResult, output, write, chosen, cache_key=cache_key, inputs=source.named
    )


def _require_same_tokenizer(writer: DayWriter, tokenizer: dict[str, object]) -> None:
    """Days of format 1 are tokenized again by today's rules, so only their dictionary counts."""
    if writer.earlier.get("format_version") == 1:
        tokenizer = writer.earlier["tokenizer"] | {"dictionary": tokenizer["dictionary"]}
    writer.require_same(tokenizer=tokenizer)
