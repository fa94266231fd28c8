"""`score`: a model and posts to a table of each post's shares of the aspects."""

import dataclasses
from collections import Counter
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

from hefspark.aspects.score_columns import score_posts
from hefspark.corpus.day_columns import with_parts
from hefspark.corpus.day_partitions import DayTable, DayWriter, count_posts, in_stored_zone
from hefspark.corpus.days import ARRIVAL, DAY, POST_KEY, Days, total_counts
from hefspark.corpus.source import PostInput, Posts, PostSource
from hefspark.corpus.stored import Corpus
from hefspark.corpus.term_columns import TOKEN_COLUMNS
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import load_model
from hefspark.pipeline.daily import day_fields, require_days
from hefspark.pipeline.result import out_folder
from hefspark.pipeline.score.format_one import upgrade_scores
from hefspark.pipeline.score.result import (
    FROM_THE_POST,
    SCORES,
    TOPIC_TERMS,
    TRAINING_POSTS,
    ScoreCounts,
    ScoreResult,
)
from hefspark.pipeline.score.settings import DECLARED
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, locate
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored, write_small_table
from hefspark.store.worker_writer import WorkerWriter
from hefspark.text.language import UNDETERMINED
from hefspark.text.tokenizer import open_tokenizer

STAGE_FOLDERS = ("corpus", "topics", "model")


def score(
    model: AspectModel | Place,
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    days: Days | None = None,
    *,
    replace: bool = False,
) -> ScoreResult:
    """Store each post's shares of the aspects.

    With `days`, add them to a table in day partitions. `replace` then also removes the stored
    posts of those days that `inputs` lacks.
    """
    require_days(days, replace)
    output = dataclasses.replace(scores_output(out_folder(out)), by_day=days is not None)
    chosen = settings or Settings()
    chosen = in_stored_zone(chosen, output.latest_manifest()) if days else chosen
    loaded = load_model(model)
    source = PostSource.find(inputs, chosen)
    if isinstance(corpus := source.found, Corpus):
        if days and corpus.is_daily:
            chosen = in_stored_zone(chosen, corpus.manifest)
            corpus = corpus.window(days, with_added=True)
        chosen = _in_zone_of(corpus, chosen)
        source = PostSource(source.named, corpus, chosen)

    def write(workspace: Workspace) -> ScoreResult:
        if days is None:
            return stage_scores(loaded, source, workspace)
        return _stage_days(loaded, source, workspace, output.folder, days, replace)

    cache_key = (loaded.id, source.cache_key, days, replace)
    read = [*source.named, *([] if isinstance(model, AspectModel) else [locate(model)])]
    return DECLARED.produce(ScoreResult, output, write, chosen, cache_key=cache_key, inputs=read)


def scores_output(out: Place) -> Output:
    """The folder of the scores, which `run` shares with the earlier stages."""
    return Output(locate(out), "scores", beside=STAGE_FOLDERS)


def stage_scores(model: AspectModel, source: PostSource, workspace: Workspace) -> ScoreResult:
    """Write the scores of all the posts into a workspace."""
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    spark, table = get_spark(source.settings, light=True), workspace.staging / SCORES
    with spark_step(spark, "Scoring"):
        posts = source.read(spark, workspace, model.tokenizer)
        writer = WorkerWriter.if_possible(spark, table, ("lang", "aspect"))
        scores = _scored(posts, model, source.settings, writer)
        counts = count_posts(scores if writer else stored(scores, table), _measures(model))[()]
        return _finish(model, source, workspace, posts, counts)


def _stage_days(
    model: AspectModel,
    source: PostSource,
    workspace: Workspace,
    out: Location,
    days: Days,
    replace: bool,
) -> ScoreResult:
    open_tokenizer(model.tokenizer)
    spark, settings = source.spark(), source.settings
    table = DayTable(SCORES, "model_id", _measures(model), partial(upgrade_scores, out))
    with spark_step(spark, "Scoring"):
        posts = source.read(spark, workspace, model.tokenizer, is_daily=True)
        writer = DayWriter(spark, out, table, days, workspace, replace)
        writer.require_same(
            time_zone=settings.time_zone,
            aspects=model.aspects,
            kept_columns=posts.kept_columns,
            text_and_author=settings.scores.text_and_author,
        )
        frame = posts.frame
        if POST_KEY not in frame.columns:  # a corpus in days has placed its posts already
            frame = with_parts(frame, days, settings.time_zone)
        placed = Posts(frame, [*posts.kept_columns, POST_KEY, DAY, ARRIVAL], posts.finish)
        parts, run = writer.add(dataclasses.replace(posts, frame=_scored(placed, model, settings)))
        result = _finish(model, source, workspace, posts, total_counts(parts))
    return result.model_copy(update=day_fields(parts, run))


def _scored(
    posts: Posts, model: AspectModel, settings: Settings, writer: WorkerWriter | None = None
) -> DataFrame:
    tokens = TOKEN_COLUMNS if "terms" in posts.frame.columns else ()
    names = dict.fromkeys((*FROM_THE_POST, *posts.kept_columns, *tokens))
    chosen, hidden = posts.frame.select(*map(column, names)), settings.scores.hidden
    return score_posts(chosen, model, tokenized=bool(tokens), hidden=hidden, writer=writer)


def _measures(model: AspectModel) -> dict[str, str]:
    covered = ", ".join(map(repr, (*model.languages, UNDETERMINED)))
    return {
        "posts": "count(*)",
        "scored": "count(aspect)",
        "uncovered {lang}": f"count_if(aspect IS NULL AND lang NOT IN ({covered}))",
    }


def _finish(
    model: AspectModel,
    source: PostSource,
    workspace: Workspace,
    posts: Posts,
    counts: Counter[str],
) -> ScoreResult:
    """Stage what readers of the scores need from the model, and describe the result."""
    tables = {}
    if model.topic_terms is not None:
        tables[TOPIC_TERMS] = model.topic_terms.select(["topic", "terms"])
    if model.training_posts is not None:
        tables[TRAINING_POSTS] = pa.table({"hash": model.training_posts})
    for name, table in tables.items():
        table = table.add_column(0, "model_id", pa.repeat(model.id, len(table)))
        write_small_table(table, workspace.staging / name, part=model.id)
    return ScoreResult(
        input=posts.finish(),
        counts=ScoreCounts.of(counts),
        kept_columns=posts.kept_columns,
        time_zone=source.settings.time_zone,
        model_id=model.id,
        aspects=model.aspects,
        text_and_author=source.settings.scores.text_and_author,
        tokenizer=model.tokenizer.to_json(),
        corpus=str(source.found.folder) if isinstance(source.found, Corpus) else None,
    )


def _in_zone_of(corpus: Corpus, settings: Settings) -> Settings:
    """Scores take the time zone that their corpus was prepared with, unless one is set."""
    if "time_zone" in settings.model_fields_set:
        return settings
    return settings.model_copy(update={"time_zone": corpus.manifest["settings"]["time_zone"]})
