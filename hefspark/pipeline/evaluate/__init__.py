"""`evaluate`: topics, a model or scores, and labels, to tables of their errors."""

from __future__ import annotations

from functools import partial

import pyarrow as pa

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import starter_version
from hefspark.errors import SettingsError
from hefspark.evaluation.cross_validation import cross_validate
from hefspark.evaluation.results import Evaluation
from hefspark.model.in_use import model_folder_of
from hefspark.pipeline.evaluate.report import write_evaluation_report
from hefspark.pipeline.evaluate.result import EvaluationResult
from hefspark.pipeline.evaluate.settings import DECLARED, LABELS
from hefspark.pipeline.evaluate.stored import evaluate_model, evaluate_scores, with_aspects
from hefspark.pipeline.evaluate.topic_counts import topic_trainer
from hefspark.pipeline.fit import check_overlap, load_labels
from hefspark.pipeline.result import out_folder
from hefspark.pipeline.score import SCORES
from hefspark.settings import Settings
from hefspark.spark.executors import on_spark
from hefspark.store.locations import Location, Place
from hefspark.store.manifest import Manifest, peek_manifest, read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_small_table
from hefspark.tables import TableInput
from hefspark.topics.model import TopicModel


def evaluate(
    source: Place, labels: TableInput, out: Place | None = None, settings: Settings | None = None
) -> EvaluationResult:
    """Measure how close predictions come to your labels.

    Given the folder of `topics`, it cross-validates the methods and their baselines. Given that
    of `fit` or `score`, it tests the stored model or scores.
    """
    settings, folder = settings or Settings(), model_folder_of(source)
    if folder.name == SCORES and not peek_manifest(folder):  # the table, not its folder
        folder = folder.parent
    kind = (peek_manifest(folder) or {}).get("kind")
    manifest = read_manifest(folder, kind if kind in ("model", "scores") else "topics")
    given = _read_labels(labels, manifest, settings)

    def write(workspace: Workspace) -> EvaluationResult:
        if kind == "model":
            evaluation = evaluate_model(folder, given, settings)
        elif kind == "scores":
            evaluation = evaluate_scores(folder, given, settings)
        else:
            evaluation = _cross_validate(folder, manifest, given, settings, workspace)
        tables = dict(evaluation.tables)
        if not settings.scores.text_and_author:
            posts = tables["predictions"]
            at, hidden = posts.column_names.index("text"), pa.nulls(len(posts), pa.string())
            tables["predictions"] = posts.set_column(at, "text", hidden)
        for name, table in tables.items():
            write_small_table(table, workspace.staging / name)
        result = EvaluationResult.of(evaluation, folder, manifest)
        if out is not None:
            write_evaluation_report(workspace.staging, tables, result, settings)
        return result

    output, files = Output(out_folder(out), "evaluation"), {LABELS: labels}
    return DECLARED.produce(
        EvaluationResult,
        output,
        write,
        settings,
        files=files,
        cache_key=(manifest["id"], starter_version()),
        inputs=[folder],
    )


def _read_labels(given: TableInput, manifest: Manifest, settings: Settings) -> Labels:
    if manifest["kind"] == "topics":
        labels = load_labels(given, settings)
        assert labels is not None
        return labels
    if settings.evaluate.compare:
        raise SettingsError(
            f"--compare trains models, so it needs topics, not {manifest['kind']}. "
            "Give the folder that `hefspark topics` wrote."
        )
    aspects, by_id = manifest["aspects"], manifest["kind"] == "scores"
    return with_aspects(read_labels(given, settings, aspects, by_id=by_id), aspects)


def _cross_validate(
    folder: Location, manifest: Manifest, labels: Labels, settings: Settings, workspace: Workspace
) -> Evaluation:
    topics, spread = TopicModel.load(folder), partial(on_spark, settings)
    check_overlap(labels, topics)
    is_compared = settings.evaluate.compares("topic_counts")
    trainer = topic_trainer(manifest, settings, workspace) if is_compared else None
    return cross_validate(topics, labels, settings, spread=spread, train_compared=trainer)
