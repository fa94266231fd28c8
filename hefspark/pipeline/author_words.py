"""The words that must not be shown because they are the screen name of an author."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.account_names import without_account_names


def author_words(words: Iterable[str], posts: DataFrame) -> set[str]:
    """Find those of the words that name an author of the posts. This runs a small Spark job.

    An account that is only mentioned stays, as it may be what an event is about.
    """
    distinct = set(words)
    terms = pa.array([word.lower() for word in distinct], pa.string())
    counted = pa.table({"term": terms, "posts": [1] * len(terms)})
    authors = posts.select("screen_name", F.lit("").alias("text"))
    kept = set(without_account_names(counted, authors)["term"].to_pylist())
    return {word for word in distinct if word.lower() not in kept}
