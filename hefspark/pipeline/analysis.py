"""What the analyses share: tokenized posts from any INPUT, limited to aspects if asked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from hefspark.aspects.scoring import score_posts
from hefspark.corpus.source import PostSource
from hefspark.corpus.tokenizing import with_terms
from hefspark.errors import InputError
from hefspark.explore.scores import ScoreKey
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import model_folder_of
from hefspark.runtime.batches import column
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.output import Output, Workspace
from hefspark.runtime.progress import spark_step
from hefspark.runtime.storage import Location, Place, locate
from hefspark.runtime.tables import stored
from hefspark.settings import Settings
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer


@dataclass(frozen=True)
class Material:
    """What an analysis works on. `posts` is stored Parquet, so it may be read many times.

    Its columns are the post schema, `lang`, `terms`, `kept_columns` and, with a model, the scores.
    """

    spark: SparkSession
    posts: DataFrame
    kept_columns: list[str]
    workspace: Workspace


@dataclass(frozen=True)
class Analysis:
    """The inputs of an analysis, checked. For local paths that needs no JVM."""

    source: PostSource
    tokenizer: TokenizerSpec
    model: AspectModel | None
    aspects: list[str]  # only posts about one of these are kept; none keeps all
    read_from: list[Location]

    @classmethod
    def of(
        cls,
        inputs: Sequence[str],
        settings: Settings,
        model_folder: Place | None = None,
        aspects: Sequence[str] = (),
    ) -> Analysis:
        if aspects and model_folder is None:
            raise InputError("--aspect needs an aspect model. Add --model, such as results/model.")
        source = PostSource.find(inputs, settings)
        tokenizer = source.tokenizer()
        if model_folder is None:
            return cls(source, tokenizer, None, [], source.named)
        model = AspectModel.load(model_folder_of(model_folder))
        open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
        named = ScoreKey(model.aspects, model.smoothing, settings.time_zone).named(aspects)
        return cls(source, tokenizer, model, named, [*source.named, locate(model_folder)])

    def produce(
        self,
        kind: str,
        out: Place,
        write: Callable[[Material], dict[str, Any]],
        causes: object,
        other_inputs: Iterable[Location] = (),
    ) -> Manifest:
        """As `Output.produce`. `causes` is what else decides the result: settings, other files."""
        settings, model_id = self.source.settings, self.model.id if self.model else None

        def analyse(workspace: Workspace) -> dict[str, Any]:
            material, account = self.read(workspace)
            limited = {"model_id": model_id, "limited_to": self.aspects}
            return {"input": account, **limited, **write(material)}

        shown = settings.model_dump(include={"scores", "report", "time_zone", "seed"})
        ours = (self.source.causes, self.tokenizer.to_json(), model_id, self.aspects, shown)
        inputs = [*self.read_from, *other_inputs]
        return Output(locate(out), kind).produce(analyse, settings, (ours, causes), inputs)

    def read(self, workspace: Workspace) -> tuple[Material, dict[str, Any]]:
        """The material, and the account of what was read."""
        spark = self.source.spark()
        with spark_step(spark, "Reading posts"):
            read = self.source.read(spark, workspace, self.tokenizer)
            posts = read.frame
            if "terms" not in posts.columns:
                posts = with_terms(posts, self.tokenizer)
            if self.model:
                posts = self._scored(posts, self.model)
            if posts is not read.frame:
                posts = stored(posts, workspace.scratch / "posts")
            account = read.finish()
        if self.aspects and posts.isEmpty():
            raise InputError(f"No post is about {' or '.join(self.aspects)}. Choose other aspects.")
        return Material(spark, posts, read.kept_columns, workspace), account

    def _scored(self, posts: DataFrame, model: AspectModel) -> DataFrame:
        # Scoring uses up `terms`, and the analyses still need them.
        posts = posts.withColumn("_terms", column("terms"))
        scored = score_posts(posts, model, tokenized=model.tokenizer == self.tokenizer)
        scored = scored.drop("terms").withColumnRenamed("_terms", "terms")
        if not self.aspects:
            return scored
        return scored.filter(F.arrays_overlap("aspects", F.array(*map(F.lit, self.aspects))))
