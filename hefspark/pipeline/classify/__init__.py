"""`classify train` and `classify apply`."""

import functools
from collections.abc import Sequence
from dataclasses import asdict

from hefspark.classify.applying import label_posts
from hefspark.classify.bert import require_pretrained
from hefspark.classify.classifier import KIND, Classifier
from hefspark.classify.train import train_methods
from hefspark.corpus.source import PostInput, PostSource
from hefspark.model.encoder import require_encoder_extra
from hefspark.pipeline.classify.label_totals import label_totals
from hefspark.pipeline.classify.labelled_posts import (
    Columns,
    LabelledPosts,
    find_labelled_posts,
    read_labelled_posts,
)
from hefspark.pipeline.classify.report import write_labels_report, write_training_report
from hefspark.pipeline.classify.result import LabelsResult, TrainingResult
from hefspark.pipeline.classify.result_tables import result_tables
from hefspark.pipeline.classify.settings import DECLARED, DECLARED_FOR_APPLY
from hefspark.pipeline.result import out_folder
from hefspark.report.page import READ_CHARACTERS, quotes_posts
from hefspark.settings import Settings
from hefspark.settings.classify import BERT
from hefspark.spark.batches import column
from hefspark.spark.executors import on_spark
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored, write_small_table
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer


def train_classifier(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    labels: str | Sequence[str] = (),
    group: str | None = None,
    split: str | None = None,
) -> TrainingResult:
    """Train classifiers on labelled posts, and test each on posts that it has not seen.

    `labels`, `group` and `split` name columns of the inputs.
    """
    source = find_labelled_posts(inputs, settings := settings or Settings())
    columns = Columns([labels] if isinstance(labels, str) else labels, group, split)
    tokenizer = training_tokenizer(source)

    def write(workspace: Workspace) -> TrainingResult:
        posts = read_labelled_posts(source, columns, workspace.scratch)
        return write_classifiers(posts, tokenizer, workspace.staging, settings)

    output, cache_key = (
        Output(out_folder(out), KIND),
        (source.cache_key, tokenizer.to_json(), asdict(columns)),
    )
    return DECLARED.produce(
        TrainingResult, output, write, settings, cache_key=cache_key, inputs=source.named
    )


train = train_classifier


def apply_classifier(
    classifier: Place,
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    method: str | None = None,
) -> LabelsResult:
    """Label posts with a trained classifier: by default, with the method best in validation."""
    folder, settings = locate(classifier), settings or Settings()
    trained_id, model = read_manifest(folder, KIND)["id"], Classifier.load(folder, method)
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    if model.method == BERT:
        require_encoder_extra()
    source = PostSource.find(inputs, settings)

    def write(workspace: Workspace) -> LabelsResult:
        spark, table = get_spark(settings, light=True), workspace.staging / "predictions"
        with spark_step(spark, "Labelling"):
            posts = source.read(spark, workspace)
            names = dict.fromkeys(["id", "text", "created_at", "user_id", *posts.kept_columns])
            chosen = posts.frame.select(*map(column, names))
            labelled = stored(label_posts(chosen, model, settings.scores.hidden), table)
            account = posts.finish()
        totals, unlabelled = label_totals(labelled, model, READ_CHARACTERS * quotes_posts(settings))
        result = LabelsResult(
            input=account,
            classifier_id=trained_id,
            method=model.method,
            labels={total.label: total.posts for total in totals},
            unlabelled=unlabelled,
        )
        write_labels_report(workspace.staging, result, totals, folder, settings)
        return result

    return DECLARED_FOR_APPLY.produce(
        LabelsResult,
        Output(out_folder(out), "classified"),
        write,
        settings,
        cache_key=(trained_id, model.method, source.cache_key),
        inputs=[folder, *source.named],
    )


def training_tokenizer(source: PostSource) -> TokenizerSpec:
    """The tokenizer to train with. A BERT that cannot be had is refused here, before any work."""
    if BERT in source.settings.classify.chosen_methods:
        require_pretrained(source.settings.classify.pretrained)
    return source.tokenizer()


def write_classifiers(
    posts: LabelledPosts, tokenizer: TokenizerSpec, folder: Location, settings: Settings
) -> TrainingResult:
    """Train, and write the models, the tables and the report."""
    spread = functools.partial(on_spark, settings)
    trained = train_methods(posts.examples, tokenizer, settings, spread)
    for tested in trained.methods:
        tested.classifier.save(folder)
    tables = result_tables(trained, posts.screen_names, with_text=settings.scores.text_and_author)
    for name, table in tables.items():
        write_small_table(table, folder / name)
    result = TrainingResult.of(posts, trained)
    write_training_report(folder, tables, result, settings)
    return result
