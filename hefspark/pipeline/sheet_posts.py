"""What `suggest` and `label` share: a random draw of posts, and a result that is one sheet."""

from __future__ import annotations

import html
import uuid
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pyspark.sql import functions as F

from hefspark.corpus.source import PostSource
from hefspark.corpus.term_columns import with_terms
from hefspark.errors import InputError, OutputError
from hefspark.pipeline.result import Record
from hefspark.scores.filters import OWN_WORDS, Filters
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.spark.sample import random_order
from hefspark.store.locations import Location
from hefspark.store.output import WORK_FOLDER, Workspace
from hefspark.tables import read_table

if TYPE_CHECKING:
    import pandas as pd

_MAX_CHARACTERS = 4000


class DrawnPost(NamedTuple):
    id: str
    text: str
    screen_name: str | None


class SheetResult(Record):
    """A sheet that a command wrote. It stands for its file, as `labels=` for example."""

    file: str

    def __fspath__(self) -> str:
        return self.file

    def to_pandas(self) -> pd.DataFrame:
        """Read the sheet, with every cell as text."""
        import pandas as pd

        table = read_table(self.file, Settings())
        return pd.DataFrame([cells for _, cells in table.rows], columns=list(table.columns))

    def _repr_html_(self) -> str:
        return (
            f"<pre>{html.escape(str(self))}</pre>{self.to_pandas().head(10).to_html(index=False)}"
        )


def require_outside(source: PostSource, sheet: Location) -> None:
    """Refuse a sheet that a later run would read as posts."""
    if holder := next((place for place in source.named if place.contains(sheet)), None):
        raise OutputError(f"--out {sheet} is inside the input {holder}. Name a file elsewhere.")


def draw_posts(
    source: PostSource, filters: Filters, count: int, purpose: str, sheet: Location
) -> list[DrawnPost]:
    """Draw posts in a random order that depends on their ids, the seed and the `purpose`.

    Unless the filters name kinds, retweets and automatic posts come after all the others.
    """
    settings = source.settings
    filters.times(settings.time_zone)
    spark, work = source.spark(), sheet.parent / f"{WORK_FOLDER}-{uuid.uuid4().hex}"
    tokenizer = source.tokenizer() if filters.languages else None
    try:
        with spark_step(spark, "Drawing posts"):
            read = source.read(spark, Workspace("", work, work / "scratch", work), tokenizer)
            posts = read.frame
            if tokenizer and "lang" not in posts.columns:
                posts = with_terms(posts, tokenizer)
            # Kinds are chosen natively, so that the usual draw needs no Python workers.
            posts = replace(filters, kinds=()).apply(posts, settings.time_zone)
            is_wanted = F.col("kind").isin(*(filters.kinds or OWN_WORDS))
            candidates = (posts.where(is_wanted) if filters.kinds else posts).select(
                "id",
                F.substring("text", 1, _MAX_CHARACTERS).alias("text"),
                "screen_name",
                (~is_wanted).alias("is_last"),
                random_order(settings.seed, "id", F.lit(purpose)).alias("order"),
            )
            rows = candidates.orderBy("is_last", "order", "text").limit(count).collect()
            read.finish()
    finally:
        work.delete()
    if not rows:
        raise InputError(f"No post passes {filters}. Loosen the filters, or add --kind all.")
    return [DrawnPost(*row[:3]) for row in rows]
