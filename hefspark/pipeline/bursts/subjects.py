"""What `bursts` follows: keywords, hashtags, aspects or the whole stream."""

import re
import unicodedata
from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

ALL_POSTS = "all posts"

_ONE_WORD = re.compile(r"#?[^\W_]+")


def has_keyword(keyword: str, tokenizer: TokenizerSpec) -> Column:
    """A word matches in any inflection, a phrase as written, and Japanese anywhere in a text."""
    plain = " ".join(unicodedata.normalize("NFKC", keyword).lower().split())
    terms = open_tokenizer(tokenizer)([plain]).terms.values.to_pylist()
    is_hashtag = plain.startswith("#") and plain in terms
    if is_hashtag:
        return F.array_contains("terms", plain)
    is_term = len(terms) == 1 and bool(_ONE_WORD.fullmatch(plain))
    if is_term and plain.isascii():
        return F.array_contains("terms", terms[0])
    in_text = F.col("text").rlike("|".join(map(_pattern, {plain, keyword.strip()})))
    return in_text | F.array_contains("terms", plain) if is_term else in_text


def top_hashtags(posts: DataFrame, count: int) -> list[str]:
    """By their number of authors, which one busy account cannot raise."""
    tags = F.explode(F.filter("terms", lambda term: term.startswith("#"))).alias("tag")
    used = posts.select(tags, F.coalesce("user_id", "id").alias("author")).distinct()
    ranked = used.groupBy("tag").count().orderBy(F.desc("count"), "tag")
    return [row["tag"] for row in ranked.limit(count).collect()]


def with_topic(posts: DataFrame, tests: Sequence[Column]) -> DataFrame:
    """A row for each post and `topic`: the place of a test that it passes."""
    passed = F.array(*(F.when(test, number) for number, test in enumerate(tests)))
    return posts.withColumn("topic", F.explode(passed)).where(F.col("topic").isNotNull())


def _pattern(phrase: str) -> str:
    """Java's regular expression. Latin letters at its ends must also end a word."""
    words = ("".join(f"\\x{{{ord(letter):x}}}" for letter in word) for word in phrase.split())
    left, right = (letter.isascii() and letter.isalnum() for letter in (phrase[0], phrase[-1]))
    return "(?iu)" + "(?<![a-z0-9])" * left + "[\\s\u3000]+".join(words) + "(?![a-z0-9])" * right
