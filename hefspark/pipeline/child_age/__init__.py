"""`child-age`: posts to parenting posts, each with the child's age where that is known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.classify.classifier import KIND, Classifier
from hefspark.classify.examples import Examples
from hefspark.corpus.readers import ReadAccount
from hefspark.corpus.source import PostInput, PostSource
from hefspark.corpus.text_columns import has_keyword
from hefspark.errors import InputError, LabelError
from hefspark.pipeline import classify
from hefspark.pipeline.child_age.age_posts import AgePost, surest, without_authors
from hefspark.pipeline.child_age.estimates import SOURCES, estimate_ages
from hefspark.pipeline.child_age.parenting_posts import SIDES, select_parenting, stated_examples
from hefspark.pipeline.child_age.phrases import AGES
from hefspark.pipeline.child_age.report import write_child_age_report
from hefspark.pipeline.child_age.result import ChildAgeResult, Training
from hefspark.pipeline.child_age.settings import DECLARED, TERMS, ChildAgeSettings
from hefspark.pipeline.child_age.terms import Terms
from hefspark.pipeline.result import out_folder
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import stored
from hefspark.tables import TableInput
from hefspark.text.tokenizer import TokenizerSpec

_KIND, _POSTS = "child-age", "posts"


def child_age(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    terms: TableInput | None = None,
) -> ChildAgeResult:
    """Find the posts about raising children, and the age of the child that each is about.

    Ages that a post or profile states are always given. Where there are enough of them, they
    also train classifiers for the other posts.
    """
    options = ChildAgeSettings.of(settings := settings or Settings())
    terms = options.terms if terms is None else terms
    source, parenting = PostSource.find(inputs, settings), Terms.read(terms, settings)
    tokenizer = classify.training_tokenizer(source)

    def write(workspace: Workspace) -> ChildAgeResult:
        spark = source.spark()
        with spark_step(spark, "Selecting"):
            posts = source.read(spark, workspace)
            selected = stored(
                select_parenting(posts.frame, parenting), workspace.scratch / "selected"
            )
            account = posts.finish()
        if selected.dropna(subset="post_masked").isEmpty():
            raise InputError(
                f"None of the {account.read:,} posts is about parenting; retweets do not count. "
                "Give other posts, or your own terms with --terms."
            )
        trained = {side: _train(selected, side, tokenizer, workspace, settings) for side in SIDES}
        classifiers = {
            side: Classifier.load(workspace.staging / f"{side}_classifier")
            for side, training in trained.items()
            if training.is_used
        }
        with spark_step(spark, "Estimating ages"):
            aged = estimate_ages(selected, classifiers, options.min_probability)
            aged = aged if options.authors else without_authors(aged)
            shown = stored(
                aged.drop("screen_name", *settings.scores.hidden), workspace.staging / _POSTS
            )
            result = _counted(shown, account, trained)
            write_child_age_report(workspace.staging, result, shown, settings)
        return result

    return DECLARED.produce(
        ChildAgeResult,
        Output(out_folder(out), _KIND),
        write,
        settings,
        files={TERMS: terms},
        cache_key=(source.cache_key, tokenizer.to_json(), asdict(parenting)),
        inputs=source.named,
    )


def posts_for_age(
    folder: Place,
    settings: Settings | None = None,
    *,
    age: int,
    keywords: Sequence[str] = (),
    limit: int = 20,
) -> list[AgePost]:
    """List the surest posts for an age from what `child_age` wrote, narrowed by `keywords`."""
    place = locate(folder)
    has_text = read_manifest(place, _KIND)["settings"]["scores"]["text_and_author"]
    if keywords and not has_text:
        raise InputError(f"{place} holds no text to search. Leave out --keyword.")
    posts = get_spark(settings or Settings()).read.parquet((place / _POSTS).pattern)
    posts = posts.where(F.array_contains("ages", age))
    found = surest(posts.where(has_keyword(keywords)) if keywords else posts, limit)
    return [post for post in found if post["age"] == age]


def _train(
    selected: DataFrame,
    side: str,
    tokenizer: TokenizerSpec,
    workspace: Workspace,
    settings: Settings,
) -> Training:
    """Stage a folder that `classify apply` takes too, if there are enough examples."""
    stated = stated_examples(selected, side, settings.seed)
    uses = Counter(label for label, _ in {(one.labels[0], one.group or one.text) for one in stated})
    authors = {age: uses[age] for age in AGES}
    # A profile is its author.
    is_shown = ChildAgeSettings.of(settings).authors and settings.scores.text_and_author
    scores = settings.scores.model_copy(update={"text_and_author": is_shown})
    report = settings.report.model_copy(update={"quotes": False})
    own = settings.model_copy(update={"scores": scores, "report": report})
    try:
        examples = Examples.of(stated, multi_label=False, least=2 * settings.classify.folds)
        grouped_by = "author" if any(example.group for example in stated) else None
        posts = classify.LabelledPosts(examples, len(stated), grouped_by=grouped_by)
        result = classify.DECLARED.produce(
            classify.TrainingResult,
            Output(workspace.staging / f"{side}_classifier", KIND),
            lambda inner: classify.write_classifiers(posts, tokenizer, inner.staging, own),
            own,
            cache_key=workspace.id,
        )
    except LabelError:  # too few examples, which stated ages do not need
        return Training(authors=authors, result=None)
    return Training(authors=authors, result=result)


def _counted(
    posts: DataFrame, account: ReadAccount, trained: dict[str, Training]
) -> ChildAgeResult:
    sources, by_age = Counter[str](), {age: Counter[str]() for age in AGES}
    for source, ages, count in posts.groupBy("source", "ages").count().collect():
        sources[source] += count
        for age in ages:
            by_age[str(age)][source] += count
    return ChildAgeResult(
        input=account,
        parenting_posts=sources.total(),
        sources={source: sources[source] for source in SOURCES},
        ages={age: {s: counts[s] for s in SOURCES[:3]} for age, counts in by_age.items()},
        classifiers=trained,
    )
