"""`topics`: a corpus to a topic model."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.cluster import require_shared
from hefspark.spark.session import get_spark
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest
from hefspark.store.output import Output, Workspace
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.plan import make_plan


def topics(
    corpus_folder: Place, out: Place, settings: Settings, days: Days | None = None
) -> Manifest:
    """With `days`, train on that window of a corpus in day partitions."""
    corpus = Corpus.open(locate(corpus_folder))
    corpus = corpus.window(days) if days else corpus
    counts, place = corpus.manifest["counts"], str(corpus.folder)
    require_trainable(counts, place)

    def write(workspace: Workspace) -> dict[str, Any]:
        posts = corpus.posts(get_spark(settings))
        return {
            "corpus_id": corpus.manifest["id"],
            **({"days": vars(days)} if days else {}),
            **write_topics(posts, counts, corpus.tokenizer, place, workspace, settings),
        }

    chosen = settings.topics.model_dump(exclude={"checkpoint_seconds"})
    cache_key = (corpus.manifest["id"], chosen, settings.mllib.model_dump(), settings.seed)
    return Output(locate(out), "topics").produce(write, settings, cache_key, [corpus.folder])


def require_trainable(counts: Mapping[str, int], place: str) -> None:
    if not counts["trainable_posts"]:
        raise InputError(
            f"None of the {counts['posts']:,} posts in {place} has a Japanese or English "
            "term, retweets aside. Check that input.columns.text names the text."
        )


def write_topics(
    posts: DataFrame,
    counts: Mapping[str, int],
    tokenizer: TokenizerSpec,
    place: str,
    workspace: Workspace,
    settings: Settings,
) -> dict[str, Any]:
    """Train on tokenized posts, stage the model, and return what the manifest must hold."""
    from hefspark.topics.learn import learn_topics  # Numba takes a while to import

    require_shared(posts.sparkSession, workspace.scratch)
    size = (counts["trainable_posts"], counts["trainable_tokens"])
    plan = make_plan(settings.topics, *size, posts.sparkSession.sparkContext.defaultParallelism)
    model = learn_topics(posts, tokenizer, plan, settings, workspace, place)
    return {
        "engine": settings.topics.engine,
        "corpus_posts": counts["posts"],
        "sample_share": plan.sample_share,
        "partitions": plan.partitions,
        "terms": len(model.terms),
        **model.save(workspace.staging),
    }
