"""`run`: every stage in turn. A stage whose output is up to date is not repeated."""

from collections.abc import Sequence
from typing import Any

from hefspark.corpus.source import PostSource
from hefspark.corpus.stored import Corpus
from hefspark.model.aspect_model import AspectModel
from hefspark.pipeline.fit import fit, load_labels
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.run.report import write_run_report
from hefspark.pipeline.score import SCORES, STAGE_FOLDERS, scores_output, write_scores
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest
from hefspark.store.output import Workspace


def run(
    inputs: Sequence[str], labels_file: Place | None, out: Place, settings: Settings
) -> list[Manifest]:
    """The manifests of the corpus, the topics, the model and the scores."""
    corpus_folder, topics_folder, model_folder = (locate(out) / name for name in STAGE_FOLDERS)
    labels = load_labels(labels_file, settings)
    with scores_output(out).held(map(locate, [*inputs, *filter(None, [labels_file])])):
        stages = {
            "corpus": prepare(inputs, corpus_folder, settings),
            "topics": topics(corpus_folder, topics_folder, settings),
            "model": fit(topics_folder, labels, model_folder, settings),
        }

    def score_and_report(workspace: Workspace) -> dict[str, Any]:
        source = PostSource.find([corpus_folder.path], settings)
        details = write_scores(AspectModel.load(model_folder), source, workspace, settings)
        spark, manifests = get_spark(settings), {**stages, "scores": details}
        with spark_step(spark, "Writing the report"):
            scores = spark.read.parquet((workspace.staging / SCORES).pattern)
            posts = Corpus.open(corpus_folder).posts(spark)
            write_run_report(workspace.staging, scores, posts, model_folder, manifests, settings)
        return details

    shown = settings.model_dump(include={"scores", "report", "time_zone", "seed"})
    cache_key = ([stage["id"] for stage in stages.values()], shown)
    return [*stages.values(), scores_output(out).produce(score_and_report, settings, cache_key)]
