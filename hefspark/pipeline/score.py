"""`score`: a model and posts to a table of distributions."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Observation
from pyspark.sql import functions as F

from hefspark.aspects.scoring import score_posts
from hefspark.corpus.source import PostSource
from hefspark.model.aspect_model import AspectModel
from hefspark.runtime.batches import column
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.output import Output, Workspace
from hefspark.runtime.progress import spark_step
from hefspark.runtime.session import get_spark
from hefspark.runtime.storage import Place, locate
from hefspark.runtime.tables import write_table
from hefspark.settings import Settings
from hefspark.text.language import UNDETERMINED
from hefspark.text.tokenizer import open_tokenizer

SCORES = "scores"
STAGE_FOLDERS = ("corpus", "topics", "model")

_POST_COLUMNS = ("id", "text", "created_at", "user_id")
_PERSONAL_COLUMNS = ("text", "user_id", "screen_name", "profile")


def scores_output(out: Place) -> Output:
    return Output(locate(out), "scores", beside=STAGE_FOLDERS)


def score(model_folder: Place, inputs: Sequence[str], out: Place, settings: Settings) -> Manifest:
    model, source = AspectModel.load(model_folder), PostSource.find(inputs, settings)
    causes = (model.id, source.causes, settings.scores.model_dump())
    read = [locate(model_folder), *source.named]
    return scores_output(out).produce(
        lambda workspace: write_scores(model, source, workspace, settings), settings, causes, read
    )


def write_scores(
    model: AspectModel, source: PostSource, workspace: Workspace, settings: Settings
) -> dict[str, Any]:
    """Stage the table, and return what the manifest must hold."""
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    spark, observed = get_spark(settings), Observation()
    with spark_step(spark, "Scoring"):
        posts = source.read(spark, workspace, model.tokenizer)
        kept = [name for name in posts.kept_columns if name not in _POST_COLUMNS]
        tokens = ["lang", "terms"] if "terms" in posts.frame.columns else []
        chosen = posts.frame.select(*map(column, [*_POST_COLUMNS, *kept, *tokens]))
        is_covered = F.col("lang").isin(*model.languages, UNDETERMINED)
        scores = score_posts(chosen, model, tokenized=bool(tokens)).observe(
            observed,
            F.count("*").alias("posts"),
            F.count("aspect").alias("scored"),
            F.count_if(~is_covered).alias("uncovered"),
        )
        hidden = () if settings.scores.text_and_author else _PERSONAL_COLUMNS
        write_table(scores.drop(*hidden), workspace.staging / SCORES)
        account, counts = posts.finish(), observed.get
    unscored = {
        "with_no_known_term": counts["posts"] - counts["scored"] - counts["uncovered"],
        "in_a_language_without_labels": counts["uncovered"],
    }
    return {
        "input": account,
        "counts": {"posts": counts["posts"], "scored": counts["scored"], "unscored": unscored},
        "model_id": model.id,
        "aspects": model.aspects,
        "smoothing": model.smoothing,
    }
