"""`prepare`: files to a tokenized corpus."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Observation
from pyspark.sql import functions as F

from hefspark.corpus.source import PostSource
from hefspark.corpus.stored import POSTS
from hefspark.corpus.tokenizing import tokenizer_from, with_terms
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.output import Output, Workspace
from hefspark.runtime.progress import spark_step
from hefspark.runtime.session import get_spark
from hefspark.runtime.storage import Place, locate
from hefspark.runtime.tables import write_table
from hefspark.settings import Settings

_COUNTS = {
    "posts": "count(*)",
    "japanese": "count_if(lang = 'ja')",
    "english": "count_if(lang = 'en')",
    "other_language": "count_if(lang NOT IN ('ja', 'en', 'und'))",
    "trainable_posts": "count_if(size(terms) > 0 AND NOT is_retweet)",
    "trainable_tokens": "coalesce(sum(if(is_retweet, 0, size(terms))), 0)",
}


def prepare(inputs: Sequence[str], out: Place, settings: Settings) -> Manifest:
    source, tokenizer = PostSource.find(inputs, settings), tokenizer_from(settings)

    def write(workspace: Workspace) -> dict[str, Any]:
        spark, counts = get_spark(settings), Observation()
        with spark_step(spark, "Reading and tokenizing"):
            posts = source.read(spark, workspace)
            measures = (F.expr(measure).alias(name) for name, measure in _COUNTS.items())
            tokenized = with_terms(posts.frame, tokenizer).observe(counts, *measures)
            write_table(tokenized, workspace.staging / POSTS)
            return {
                "input": posts.finish(),
                "counts": counts.get,
                "kept_columns": posts.kept_columns,
                "tokenizer": tokenizer.to_json(),
            }

    causes = (source.causes, tokenizer.to_json())
    return Output(locate(out), "corpus").produce(write, settings, causes, source.named)
