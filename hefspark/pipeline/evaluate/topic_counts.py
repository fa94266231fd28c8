"""LDA runs of several sizes, for the comparison of topic counts."""

from collections.abc import Callable
from dataclasses import replace

from hefspark.corpus.days import Days
from hefspark.corpus.stored import Corpus
from hefspark.errors import StoredFormatError
from hefspark.settings import Settings
from hefspark.spark.connect import core_count
from hefspark.spark.session import get_spark
from hefspark.store.locations import locate
from hefspark.store.manifest import Manifest, peek_manifest
from hefspark.store.output import Workspace
from hefspark.store.parquet import require_shared
from hefspark.topics.model import TopicModel
from hefspark.topics.plan import make_plan


def topic_trainer(
    manifest: Manifest, settings: Settings, workspace: Workspace
) -> Callable[[], TopicModel]:
    """Give a function that trains a run for each topic count, as the given topics were trained."""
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
            core_count(spark),
        )
        # The paper holds the sum of α fixed as the number of topics changes.
        alpha_sum = manifest["runs"][0]["alpha"] * manifest["runs"][0]["topic_count"]
        runs = tuple(replace(plan.runs[0], topic_count=n, alpha=alpha_sum / n) for n in sizes)
        plan = replace(plan, runs=runs)
        posts = corpus.posts(spark)
        return learn_topics(posts, corpus.tokenizer, plan, trained, workspace, str(place))

    return train
