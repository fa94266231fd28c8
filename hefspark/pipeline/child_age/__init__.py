"""`child-age`: posts to parenting posts with ages, by way of two classifiers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.classify.classifier import KIND, Classifier
from hefspark.classify.examples import Examples, TooFewExamplesError, listed
from hefspark.corpus.source import PostSource
from hefspark.errors import InputError
from hefspark.pipeline.child_age.age_posts import surest, with_keywords, without_authors
from hefspark.pipeline.child_age.estimates import SOURCES, estimate_ages, why_unused
from hefspark.pipeline.child_age.parenting_posts import SIDES, select_parenting, stated_examples
from hefspark.pipeline.child_age.phrases import LABELS
from hefspark.pipeline.child_age.report import QUOTED_POSTS, write_child_age_report
from hefspark.pipeline.child_age.settings import ChildAgeSettings
from hefspark.pipeline.child_age.terms import Terms
from hefspark.pipeline.classify import training_setup, write_classifiers
from hefspark.report.page import quotes_posts
from hefspark.settings import Settings
from hefspark.settings.results import ScoreSettings
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest, read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored
from hefspark.text.tokenizer import TokenizerSpec

_KIND, _POSTS = "child-age", "posts"
_AGES = LABELS[:-1]


def child_age(inputs: Sequence[str], out: Place, settings: Settings) -> Manifest:
    source, terms = PostSource.find(inputs, settings), Terms.read(settings)
    (tokenizer, cache_key), options = training_setup(source), ChildAgeSettings.of(settings)

    def write(workspace: Workspace) -> dict[str, Any]:
        spark, scratch = source.spark(), workspace.scratch / "selected"
        with spark_step(spark, "Selecting"):
            posts = source.read(spark, workspace)
            selected = stored(select_parenting(posts.frame, terms), scratch)
            account = posts.finish()
        if selected.dropna(subset="post_masked").isEmpty():
            raise InputError(
                f"None of the {account['read']:,} posts is about parenting; retweets do not count. "
                "Give other posts, or your own terms with --terms."
            )
        trained = {side: _train(selected, side, tokenizer, workspace, settings) for side in SIDES}
        _require_a_classifier(trained, settings)
        classifiers = {
            side: Classifier.load(workspace.staging / f"{side}_classifier")
            for side, details in trained.items()
            if "best" in details and not details["unused"]
        }
        with spark_step(spark, "Estimating ages"):
            aged = estimate_ages(selected, classifiers, options.min_probability)
            shown = stored(_as_shown(aged, settings), workspace.staging / _POSTS)
            details = {"input": account, **_counts(shown), "classifiers": trained}
            quoted = surest(shown, QUOTED_POSTS, by_source=True).drop("created_at")
            examples = [row.asDict() for row in quoted.collect()] if quotes_posts(settings) else []
        write_child_age_report(workspace.staging, details, examples, settings)
        return details

    deciding = (cache_key, asdict(terms), options.model_dump(exclude={"terms"}))
    read_from = [*source.named, *([locate(options.terms)] if options.terms else [])]
    return Output(locate(out), _KIND).produce(write, settings, deciding, read_from)


def posts_for_age(
    folder: Place, settings: Settings, age: int, keywords: Sequence[str] = (), limit: int = 20
) -> list[dict[str, Any]]:
    """From a folder that `child_age` wrote: the surest posts that have any of the keywords."""
    place = locate(folder)
    has_text = read_manifest(place, _KIND)["settings"]["scores"]["text_and_author"]
    if keywords and not has_text:
        raise InputError(f"{place} holds no text to search. Leave out --keyword.")
    posts = get_spark(settings).read.parquet((place / _POSTS).pattern)
    posts = posts.where(F.array_contains("ages", age))
    found = surest(with_keywords(posts, keywords) if keywords else posts, limit)
    rows = found.where(F.col("age") == age).drop("age", "created_at").collect()
    return [row.asDict() for row in rows]


def _train(
    selected: DataFrame,
    side: str,
    tokenizer: TokenizerSpec,
    workspace: Workspace,
    settings: Settings,
) -> dict[str, Any]:
    """Stage a folder that `classify apply` takes too. With too few examples, give only counts."""
    stated = stated_examples(selected, side, settings.seed)
    has_authors = any(example.group for example in stated)
    # A profile is its author, and masked posts still hold handles.
    is_shown = ChildAgeSettings.of(settings).authors and settings.scores.text_and_author
    own = settings.model_copy(update={"scores": ScoreSettings(text_and_author=is_shown)})
    try:
        examples = Examples.of(stated, multi_label=False, least=2 * settings.classify.folds)
        details = Output(workspace.staging / f"{side}_classifier", KIND).produce(
            lambda inner: write_classifiers(examples, tokenizer, inner.staging, own),
            own,
            workspace.id,
        )
    except TooFewExamplesError as error:
        return {"counts": {**dict.fromkeys(_AGES, 0), **error.counts}}
    rare = {age: examples.rare_labels.get(age, 0) for age in _AGES if age not in examples.labels}
    kept = ("labels", "multi_label", "posts", "folds", "best", "validation_f1", "test")
    return {
        **{name: details[name] for name in (*kept, "commonest_answer")},
        "rare_labels": rare,
        "is_split_by_author": has_authors,
        "unused": why_unused(details["labels"], details["beats_chance"]),
    }


def _require_a_classifier(trained: dict[str, dict[str, Any]], settings: Settings) -> None:
    if all("counts" in details for details in trained.values()):
        posts, profiles = (listed(trained[side]["counts"]) for side in SIDES)
        raise TooFewExamplesError(
            f"Too few examples: two ages need {2 * settings.classify.folds} authors each who state "
            f"that age alone. By age, posts have {posts}, and profiles have {profiles}. Give more "
            "posts, or lower classify.folds.",
            trained["post"]["counts"],
        )


def _as_shown(posts: DataFrame, settings: Settings) -> DataFrame:
    if not settings.scores.text_and_author:
        return posts.drop("text", "user_id")
    return posts if ChildAgeSettings.of(settings).authors else without_authors(posts)


def _counts(posts: DataFrame) -> dict[str, Any]:
    sources, by_age = Counter[str](), {age: Counter[str]() for age in _AGES}
    for source, ages, count in posts.groupBy("source", "ages").count().collect():
        sources[source] += count
        for age in ages:
            by_age[str(age)][source] += count
    return {
        "parenting_posts": sources.total(),
        "sources": {source: sources[source] for source in SOURCES},
        "ages": {age: {s: counts[s] for s in SOURCES[:3]} for age, counts in by_age.items()},
    }
