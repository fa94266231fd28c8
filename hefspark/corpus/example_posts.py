"""The few posts that stand for a peak or a flagged period."""

import pandas as pd
from pyspark.sql import Column

from hefspark.corpus.text_columns import unsigned_text

_EXAMPLE_CHARACTERS = 1200
EXAMPLES = 3


def example_text() -> Column:
    """The start of a post's text, without its author's name."""
    return unsigned_text().substr(1, _EXAMPLE_CHARACTERS).alias("text")


def best_examples(posts: pd.DataFrame) -> list[dict[str, str]]:
    """The `id` and `text` of the posts with most `merit`, and no text twice."""
    ordered = posts.sort_values(["merit", "id"], ascending=[False, True])
    return ordered.drop_duplicates("text").head(EXAMPLES)[["id", "text"]].to_dict("records")
