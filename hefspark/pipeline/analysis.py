"""What the analyses share: tokenized posts from any INPUT, filtered as asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pyspark.sql import DataFrame, SparkSession

from hefspark.aspects.score_columns import score_posts
from hefspark.corpus.readers import ReadAccount
from hefspark.corpus.source import PostInput, PostSource
from hefspark.corpus.term_columns import with_terms
from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import load_model
from hefspark.pipeline.declaration import Declaration, GivenFiles
from hefspark.pipeline.result import Lines, Result, out_folder
from hefspark.scores.filters import Filters, several
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

SHOWN = ("scores", "report", "time_zone", "seed")
"""The settings that every analysis declares beside its own."""


class AnalysisResult(Result):
    """The base of an analysis's result. `Analysis.run` fills in these fields."""

    input: ReadAccount = ReadAccount()
    model_id: str | None = None
    limited_to: tuple[str, ...] = ()
    filters: str = ""

    def findings(self) -> Lines:
        yield from self.input.lines()
        if self.filters:
            yield "Filters", self.filters


R = TypeVar("R", bound=AnalysisResult)


@dataclass(frozen=True)
class AnalysedPosts:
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
    filters: Filters
    read_from: list[Location]

    @classmethod
    def of(
        cls,
        inputs: PostInput,
        settings: Settings,
        model_folder: Place | None = None,
        aspects: Sequence[str] = (),
        filters: Filters | None = None,
    ) -> Analysis:
        """Check the inputs. `aspects` adds to those of `filters`."""
        filters = filters or Filters()
        filters = replace(filters, aspects=(*filters.aspects, *several(aspects)))
        filters.times(settings.time_zone)
        if filters.aspects and model_folder is None:
            raise InputError("--aspect needs an aspect model. Add --model, such as results/model.")
        source = PostSource.find(inputs, settings)
        tokenizer = source.tokenizer()
        if model_folder is None:
            return cls(source, tokenizer, None, filters, source.named)
        model = load_model(model_folder)
        open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
        read_from = [*source.named, locate(model_folder)]
        return cls(source, tokenizer, model, filters.for_model(model.aspects), read_from)

    def beside(self, inputs: PostInput) -> Analysis | None:
        """A second input, such as news, with the same terms, model and dates. None if empty."""
        if isinstance(inputs, list | tuple) and not inputs:
            return None
        source = PostSource.find(inputs, self.source.settings)
        dates = Filters(self.filters.since, self.filters.until)
        return replace(self, source=source, filters=dates, read_from=source.named)

    @property
    def aspects(self) -> list[str]:
        """The aspects that the posts are limited to, as the model names them."""
        return list(self.filters.aspects)

    def run(
        self,
        declared: Declaration,
        result: type[R],
        kind: str,
        out: Place | None,
        write: Callable[[AnalysedPosts], R],
        *,
        files: GivenFiles | None = None,
        cache_key: object = None,
    ) -> R:
        """Read the posts, call `write` and commit what it stages, unless `out` is up to date."""
        model_id = self.model.id if self.model else None

        def analyse(workspace: Workspace) -> R:
            analysed, account = self.read(workspace)
            scope = {"input": account, "model_id": model_id, "limited_to": tuple(self.aspects)}
            return write(analysed).model_copy(update={**scope, "filters": str(self.filters)})

        posts = (self.source.cache_key, self.tokenizer.to_json(), model_id, str(self.filters))
        return declared.produce(
            result,
            Output(out_folder(out), kind),
            analyse,
            self.source.settings,
            files=files,
            cache_key=(posts, cache_key),
            inputs=self.read_from,
        )

    def read(self, workspace: Workspace) -> tuple[AnalysedPosts, ReadAccount]:
        """Read, tokenize, score and filter the posts. Also give the account of what was read."""
        spark, zone = self.source.spark(), self.source.settings.time_zone
        with spark_step(spark, "Reading posts"):
            read = self.source.read(spark, workspace, self.tokenizer)
            # What needs neither terms nor scores goes first, so that fewer posts get them.
            early = Filters(self.filters.since, self.filters.until, self.filters.keywords)
            posts = early.apply(read.frame, zone)
            if "terms" not in posts.columns:
                posts = with_terms(posts, self.tokenizer)
            if self.model:
                posts = self._scored(posts, self.model)
            posts = replace(self.filters, since=None, until=None, keywords=()).apply(posts, zone)
            if posts is not read.frame:
                posts = stored(posts, workspace.scratch / "posts")
            account = read.finish()
        if self.filters and posts.isEmpty():
            raise InputError(f"No post passes {self.filters}. Loosen the filters.")
        return AnalysedPosts(spark, posts, read.kept_columns, workspace), account

    def _scored(self, posts: DataFrame, model: AspectModel) -> DataFrame:
        # Scoring uses up `terms`, and the analyses still need them.
        posts = posts.withColumn("_terms", column("terms"))
        scored = score_posts(posts, model, tokenized=model.tokenizer == self.tokenizer)
        return scored.drop("terms").withColumnRenamed("_terms", "terms")
