"""`topics`: a corpus to a topic model."""

from typing import Any

from hefspark.corpus.stored import Corpus
from hefspark.errors import InputError
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.output import Output, Workspace
from hefspark.runtime.session import get_spark
from hefspark.runtime.storage import Place, locate
from hefspark.settings import Settings
from hefspark.topics.plan import make_plan


def topics(corpus_folder: Place, out: Place, settings: Settings) -> Manifest:
    corpus = Corpus.open(locate(corpus_folder))
    counts = corpus.manifest["counts"]
    if not counts["trainable_posts"]:
        raise InputError(
            f"None of the {counts['posts']:,} posts in {corpus_folder} has a Japanese or English "
            "term, retweets aside. Check that input.columns.text names the text."
        )

    def write(workspace: Workspace) -> dict[str, Any]:
        from hefspark.topics.training import learn_topics  # Numba takes a while to import

        spark = get_spark(settings)
        size = (counts["trainable_posts"], counts["trainable_tokens"])
        plan = make_plan(settings.topics, *size, spark.sparkContext.defaultParallelism)
        posts = corpus.posts(spark)
        model = learn_topics(posts, corpus.tokenizer, plan, settings, workspace, str(corpus.folder))
        return {
            "engine": settings.topics.engine,
            "corpus_id": corpus.manifest["id"],
            "corpus_posts": counts["posts"],
            "sample_share": plan.sample_share,
            "partitions": plan.partitions,
            "terms": len(model.terms),
            **model.save(workspace.staging),
        }

    chosen = settings.topics.model_dump(exclude={"checkpoint_seconds"})
    causes = (corpus.manifest["id"], chosen, settings.mllib.model_dump(), settings.seed)
    return Output(locate(out), "topics").produce(write, settings, causes, [corpus.folder])
