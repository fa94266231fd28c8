"""`classify train` and `classify apply`."""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hefspark.classify.applying import label_posts, label_totals
from hefspark.classify.bert import require_pretrained
from hefspark.classify.classifier import KIND, Classifier
from hefspark.classify.examples import Examples
from hefspark.classify.label_file import Columns, read_examples
from hefspark.classify.results import result_tables, summary
from hefspark.classify.train import train as train_classifiers
from hefspark.corpus.source import PostSource
from hefspark.model.encoder import require_encoder_extra
from hefspark.pipeline.classify.report import write_applied_report, write_training_report
from hefspark.report.page import READ_CHARACTERS, quotes_posts
from hefspark.settings import Settings
from hefspark.settings.classify import BERT
from hefspark.spark.batches import column
from hefspark.spark.executors import on_spark
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest, read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored, write_small_table
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

PREDICTIONS = "predictions"


def train(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    labels: Sequence[str] = (),
    group: str | None = None,
    split: str | None = None,
) -> Manifest:
    """`labels`, `group` and `split` name columns of the inputs."""
    source, columns = PostSource.find(inputs, settings), Columns(labels, group, split)
    tokenizer, cache_key = training_setup(source)

    def write(workspace: Workspace) -> dict[str, Any]:
        examples, account = read_examples(source, columns)
        details = account | write_classifiers(examples, tokenizer, workspace.staging, settings)
        write_training_report(workspace.staging, details, settings)
        return details

    return Output(locate(out), KIND).produce(
        write, settings, (cache_key, asdict(columns)), source.named
    )


def training_setup(source: PostSource) -> tuple[TokenizerSpec, object]:
    """The tokenizer, and all that decides what is learned from the source. BERT is checked."""
    settings = source.settings
    if BERT in settings.classify.chosen_methods:
        require_pretrained(settings.classify.pretrained)
    tokenizer = source.tokenizer()
    deciding = settings.model_dump(include={"classify", "scores", "report", "seed"})
    return tokenizer, (source.cache_key, tokenizer.to_json(), deciding)


def write_classifiers(
    examples: Examples, tokenizer: TokenizerSpec, folder: Location, settings: Settings
) -> dict[str, Any]:
    """Train, write the models and the tables, and return what the manifest must hold."""
    trained = train_classifiers(
        examples, tokenizer, settings, functools.partial(on_spark, settings)
    )
    for tested in trained.methods:
        tested.classifier.save(folder)
    for name, table in result_tables(trained, with_text=settings.scores.text_and_author).items():
        write_small_table(table, folder / name)
    return summary(trained)


def apply(
    classifier_folder: Place,
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    method: str | None = None,
) -> Manifest:
    """Label posts with one of the folder's methods; by default, the best in validation."""
    folder = locate(classifier_folder)
    trained, classifier = read_manifest(folder, KIND), Classifier.load(folder, method)
    open_tokenizer(classifier.tokenizer)  # a missing dictionary fails here, before Spark starts
    if classifier.method == BERT:
        require_encoder_extra()
    source = PostSource.find(inputs, settings)

    def write(workspace: Workspace) -> dict[str, Any]:
        spark, table = get_spark(settings, light=True), workspace.staging / PREDICTIONS
        with spark_step(spark, "Labelling"):
            posts = source.read(spark, workspace)
            names = dict.fromkeys(["id", "text", "created_at", "user_id", *posts.kept_columns])
            chosen = posts.frame.select(*map(column, names))
            labelled = stored(label_posts(chosen, classifier, settings.scores.hidden), table)
            account = posts.finish()
        quoted = READ_CHARACTERS * quotes_posts(settings)
        totals, unlabelled = label_totals(labelled, classifier, quoted)
        details = {
            "input": account,
            "classifier_id": trained["id"],
            "method": classifier.method,
            "labels": {total["label"]: total["posts"] for total in totals},
            "unlabelled": unlabelled,
        }
        write_applied_report(workspace.staging, details, totals, folder, settings)
        return details

    shown = settings.model_dump(include={"scores", "report"})
    cache_key = (trained["id"], classifier.method, source.cache_key, shown)
    return Output(locate(out), "classified").produce(
        write, settings, cache_key, [folder, *source.named]
    )
