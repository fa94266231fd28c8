"""`score`: a model and posts to a table of distributions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from hefspark.aspects.score_columns import score_posts
from hefspark.corpus.day_partitions import DayWriter, in_stored_zone, read_parts, with_parts
from hefspark.corpus.days import ARRIVAL, DAY, Days
from hefspark.corpus.source import Posts, PostSource
from hefspark.corpus.stored import POSTS, Corpus
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import model_folder_of
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_table
from hefspark.store.worker_writer import WorkerWriter
from hefspark.text.language import UNDETERMINED
from hefspark.text.tokenizer import open_tokenizer

SCORES = "scores"
STAGE_FOLDERS = ("corpus", "topics", "model")

_POST_COLUMNS = ("id", "text", "created_at", "user_id")


def scores_output(out: Place) -> Output:
    return Output(locate(out), "scores", beside=STAGE_FOLDERS)


def score(
    model_folder: Place,
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    days: Days | None = None,
) -> Manifest:
    """With `days`, write day partitions and leave the table's other days in place."""
    output = replace(scores_output(out), by_day=days is not None)
    if days:
        settings = in_stored_zone(settings, output.latest_manifest())
    model = AspectModel.load(model_folder_of(model_folder))
    source = PostSource.find(inputs, settings)
    if days and isinstance(source.found, Corpus) and source.found.parts:
        settings = in_stored_zone(settings, source.found.manifest)
        source = replace(source, found=source.found.window(days, with_added=True))

    def write(workspace: Workspace) -> dict[str, Any]:
        if days:
            return _write_days(model, source, workspace, settings, output, days)
        return write_scores(model, source, workspace, settings)

    cache_key = (
        model.id,
        source.cache_key,
        settings.scores.model_dump(),
        *([days] if days else []),
    )
    return output.produce(write, settings, cache_key, [locate(model_folder), *source.named])


def write_scores(
    model: AspectModel, source: PostSource, workspace: Workspace, settings: Settings
) -> dict[str, Any]:
    """Stage the table, and return what the manifest must hold."""
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    spark, observed = get_spark(settings, light=True), Observation()
    with spark_step(spark, "Scoring"):
        posts = source.read(spark, workspace, model.tokenizer)
        counts = (F.expr(measure).alias(name) for name, measure in _measures(model).items())
        writer = WorkerWriter.if_possible(spark, workspace.staging / SCORES, ("lang", "aspect"))
        scores = _scored(posts, model, settings, writer).observe(observed, *counts)
        if writer:
            scores.write.format("noop").mode("append").save()
        else:
            write_table(scores, workspace.staging / SCORES)
        return {"input": posts.finish(), **_details(model, observed.get)}


def _write_days(
    model: AspectModel,
    source: PostSource,
    workspace: Workspace,
    settings: Settings,
    output: Output,
    days: Days,
) -> dict[str, Any]:
    open_tokenizer(model.tokenizer)
    spark, corpus = get_spark(settings), source.found
    with spark_step(spark, "Scoring"):
        posts, is_settled = source.read(spark, workspace, model.tokenizer), False
        if isinstance(corpus, Corpus) and corpus.parts:  # its parts become those of the scores
            parts = read_parts(spark, corpus.folder / POSTS, corpus.parts)
            frame, is_settled = parts.select(*map(column, posts.frame.columns), DAY, ARRIVAL), True
        else:
            frame = with_parts(posts.frame, days, settings.time_zone)
        fixed = {
            "time_zone": settings.time_zone,
            "aspects": model.aspects,
            "kept_columns": posts.kept_columns,
            "text_and_author": settings.scores.text_and_author,
        }
        writer = DayWriter(output, SCORES, days, workspace, fixed)
        placed = replace(posts, frame=frame, kept_columns=[*posts.kept_columns, DAY, ARRIVAL])
        replaced = writer.write(_scored(placed, model, settings), is_settled=is_settled)
        account, stored = posts.finish(), writer.finish(spark, replaced, _measures(model))
    return {"input": account, **stored, **_details(model, stored["counts"])}


def _scored(
    posts: Posts, model: AspectModel, settings: Settings, writer: WorkerWriter | None = None
) -> DataFrame:
    kept = [name for name in posts.kept_columns if name not in _POST_COLUMNS]
    tokens = ["lang", "terms"] if "terms" in posts.frame.columns else []
    chosen = posts.frame.select(*map(column, [*_POST_COLUMNS, *kept, *tokens]))
    hidden = settings.scores.hidden
    return score_posts(chosen, model, tokenized=bool(tokens), hidden=hidden, writer=writer)


def _measures(model: AspectModel) -> dict[str, str]:
    covered = ", ".join(map(repr, (*model.languages, UNDETERMINED)))
    return {
        "posts": "count(*)",
        "scored": "count(aspect)",
        "uncovered": f"count_if(lang NOT IN ({covered}))",
    }


def _details(model: AspectModel, counts: Mapping[str, int]) -> dict[str, Any]:
    unscored = {
        "with_no_known_term": counts["posts"] - counts["scored"] - counts["uncovered"],
        "in_a_language_without_labels": counts["uncovered"],
    }
    return {
        "counts": {"posts": counts["posts"], "scored": counts["scored"], "unscored": unscored},
        "model_id": model.id,
        "aspects": model.aspects,
        "smoothing": model.smoothing,
    }
