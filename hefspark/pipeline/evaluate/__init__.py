"""`evaluate`: topics, a model or scores, and labels, to tables of their errors."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import starter_labels
from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import SettingsError, StoredFormatError
from hefspark.evaluation.cross_validation import cross_validate
from hefspark.evaluation.id_labels import read_labels_by_id
from hefspark.evaluation.results import Evaluation
from hefspark.evaluation.stored import evaluate_model, evaluate_scores, with_aspects
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import model_folder_of
from hefspark.pipeline.evaluate.report import write_evaluation_report
from hefspark.pipeline.fit import check_overlap, load_labels
from hefspark.pipeline.score import SCORES
from hefspark.settings import Settings
from hefspark.spark.cluster import require_shared
from hefspark.spark.executors import on_spark
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest, fingerprint, peek_manifest, read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import read_small_table, write_small_table
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel
from hefspark.topics.plan import make_plan

_MODES = {"topics": "cross-validation", "model": "model", "scores": "scores"}


def evaluate(
    source: Place, labels_file: Place, out: Place | None, settings: Settings
) -> Evaluation:
    """`source` is a folder that `topics`, `fit` or `score` wrote. `out` keeps the tables."""
    folder = model_folder_of(source)
    if folder.name == SCORES and not peek_manifest(folder):  # the table, not its folder
        folder = folder.parent
    kind = (peek_manifest(folder) or {}).get("kind")
    manifest = read_manifest(folder, kind if kind in ("model", "scores") else "topics")
    labels = _read_labels(labels_file, manifest, settings)

    def measure(workspace: Workspace) -> Evaluation:
        details, tables = _measure(folder, manifest, labels, settings, workspace)
        if not settings.scores.text_and_author:
            table = tables["predictions"]
            hidden = pa.nulls(len(table), pa.string())
            tables["predictions"] = table.set_column(
                table.column_names.index("text"), "text", hidden
            )
        named = {"mode": _MODES[manifest["kind"]], "source": str(folder)}
        return Evaluation({**named, "source_id": manifest["id"], **details}, tables)

    def write(workspace: Workspace) -> dict[str, Any]:
        details, tables = measure(workspace)
        for name, table in tables.items():
            write_small_table(table, workspace.staging / name)
        write_evaluation_report(workspace.staging, details, settings)
        return details

    if out is None:
        with tempfile.TemporaryDirectory(prefix="hefspark-") as work:
            places = (locate(work) / name for name in ("staging", "scratch", "checkpoints"))
            return measure(Workspace("", *places))
    used = [fingerprint(part.posts, part.choices) for part in (labels, starter_labels())]
    chosen = settings.model_dump(include={"seed", "fit", "evaluate", "scores", "report"})
    written = Output(locate(out), "evaluation").produce(
        write, settings, (manifest["id"], used, chosen), [folder, locate(labels_file)]
    )
    names = (name for name in written["contents"] if not name.endswith(".html"))
    return Evaluation(written, {name: read_small_table(locate(out) / name) for name in names})


def _read_labels(path: Place, manifest: Manifest, settings: Settings) -> Labels:
    if manifest["kind"] == "topics":
        labels = load_labels(path, settings)
        assert labels is not None
        return labels
    if settings.evaluate.compare:
        raise SettingsError(
            f"--compare trains models, so it needs topics, not {manifest['kind']}. "
            "Give the folder that `hefspark topics` wrote."
        )
    read = read_labels if manifest["kind"] == "model" else read_labels_by_id
    return with_aspects(read(path, settings, manifest["aspects"]), manifest["aspects"])


def _measure(
    folder: Location,
    manifest: Manifest,
    labels: Labels,
    settings: Settings,
    workspace: Workspace,
) -> Evaluation:
    spread = partial(on_spark, settings)
    if manifest["kind"] == "model":
        model = AspectModel.load(folder)
        open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
        return evaluate_model(model, labels, spread)
    if manifest["kind"] == "scores":
        spark = get_spark(settings)
        with spark_step(spark, "Joining the labels to the scores"):
            scores = spark.read.parquet((folder / SCORES).pattern)
            return evaluate_scores(scores, labels, manifest["smoothing"])
    topics = TopicModel.load(folder)
    check_overlap(labels, topics)
    is_compared = settings.evaluate.compares("topic_counts")
    trainer = _topic_trainer(manifest, settings, workspace) if is_compared else None
    return cross_validate(topics, labels, settings, spread=spread, train_compared=trainer)


def _topic_trainer(
    manifest: Manifest, settings: Settings, workspace: Workspace
) -> Callable[[], TopicModel]:
    """What trains an LDA run for each topic count, the way the given topics were trained."""
    place, days = locate(manifest["corpus"]), manifest.get("days")
    corpus = Corpus.open(place) if peek_manifest(place) else None
    corpus = corpus.window(Days(**days)) if corpus and days else corpus
    if corpus is None or corpus.manifest["id"] != manifest.get("corpus_id"):
        raise StoredFormatError(
            f"Comparing topic counts needs the corpus of these topics, and {place} is gone or has "
            "changed. Run `hefspark topics` again, or set "
            "evaluate.comparisons=training_sets,selections."
        )
    trained = Settings(**{name: manifest["settings"][name] for name in ("topics", "mllib", "seed")})

    def train() -> TopicModel:
        from hefspark.topics.learn import learn_topics  # Numba takes a while to import

        spark, counts = get_spark(settings), corpus.manifest["counts"]
        require_shared(spark, workspace.scratch)
        # Largest first, as in any plan.
        sizes = sorted(set(settings.evaluate.topic_counts), reverse=True)
        plan = make_plan(
            trained.topics.model_copy(update={"count": sizes[0]}),
            counts["trainable_posts"],
            counts["trainable_tokens"],
            spark.sparkContext.defaultParallelism,
        )
        # The paper holds the sum of α fixed as the number of topics changes.
        alpha_sum = manifest["runs"][0]["alpha"] * manifest["runs"][0]["topic_count"]
        runs = tuple(replace(plan.runs[0], topic_count=n, alpha=alpha_sum / n) for n in sizes)
        plan = replace(plan, runs=runs)
        posts = corpus.posts(spark)
        return learn_topics(posts, corpus.tokenizer, plan, trained, workspace, str(place))

    return train
