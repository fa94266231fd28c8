"""What `bursts` follows: keywords, hashtags, aspects or the whole stream."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.text_columns import keyword_numbers
from hefspark.errors import InputError
from hefspark.pipeline.author_words import author_words

ALL_POSTS = "all posts"


@dataclass(frozen=True)
class Topics:
    """The `keywords` in posts about the `aspects`. Without keywords, each aspect is a topic."""

    keywords: Sequence[str]
    aspects: Sequence[str]

    @property
    def names(self) -> list[str]:
        return list(self.keywords or self.aspects or [ALL_POSTS])

    def with_hashtags(self, posts: DataFrame, count: int) -> "Topics":
        """Add the hashtags that have most authors, which one busy account cannot raise."""
        tags = F.explode(F.filter("terms", lambda term: term.startswith("#"))).alias("tag")
        used = self._within(posts).select(tags, F.coalesce("user_id", "id")).distinct()
        ranked = used.groupBy("tag").count().orderBy(F.desc("count"), "tag")
        found = [row["tag"] for row in ranked.limit(2 * count).collect()]
        hidden = author_words(found, posts)
        keywords = [*self.keywords, *[tag for tag in found if tag not in hidden][:count]]
        if not keywords:
            raise InputError("The posts have no hashtag. Leave out --hashtags, or give --keyword.")
        return Topics(list(dict.fromkeys(keywords)), self.aspects)

    def of_posts(self, posts: DataFrame) -> DataFrame:
        """Give a row for each post and `topic`, which is a place in `names`."""
        if self.keywords:
            found = self._within(posts).withColumn("topic", keyword_numbers(self.keywords))
            return found.withColumn("topic", F.explode("topic"))
        if not self.aspects:
            return posts.withColumn("topic", F.lit(0))
        tests = (F.when(F.array_contains("aspects", a), at) for at, a in enumerate(self.aspects))
        return posts.withColumn("topic", F.explode(F.array_compact(F.array(*tests))))

    def _within(self, posts: DataFrame) -> DataFrame:
        if not self.aspects:
            return posts
        return posts.where(F.arrays_overlap("aspects", F.array(*map(F.lit, self.aspects))))
