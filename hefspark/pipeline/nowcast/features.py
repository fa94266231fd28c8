"""The counts that `nowcast` learns from, and the posts behind its weights, on Spark."""

from __future__ import annotations

from typing import NamedTuple

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from hefspark.corpus.example_posts import example_text
from hefspark.corpus.term_counts import lookup, to_pandas
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables import TableInput, read_list
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

_HEADERS = ("term", "terms", "word", "words", "keyword", "keywords", "phrase", "keyphrase", "単語")
_MAX_CELLS = 30_000_000
_HEAVIEST_POSTS = 5


class Choice(NamedTuple):
    """The commonest values of a column. Tests may use only those that the first training shows."""

    table: pd.DataFrame  # the value, `cells`, `early`, `overall`; a value's number is its row

    @classmethod
    def of(cls, counts: DataFrame, name: str, first_test: int, most: int) -> Choice:
        early = F.sum(F.when(F.col("period") < first_test, F.col("posts")).otherwise(0))
        totals = counts.groupBy(name).agg(
            early.alias("early"), F.sum("posts").alias("overall"), F.count("*").alias("cells")
        )
        tops = [
            totals.where(F.col(span) > 0)
            .orderBy(F.desc(span), name)
            .limit(most)
            .select(name, "cells", F.lit(span).alias("span"))
            for span in ("early", "overall")
        ]
        found = to_pandas(tops[0].union(tops[1]))
        table = found.drop_duplicates(name).sort_values(name, ignore_index=True)
        spans = {s: table[name].isin(found[name][found["span"] == s]) for s in ("early", "overall")}
        return cls(table.drop(columns="span").assign(**spans))

    def numbered(self, counts: DataFrame) -> DataFrame:
        """`counts` with the chosen values only, each as its number."""
        name = self.table.columns[0]
        numbers = lookup(counts.sparkSession, **{name: self.table[name]}, number=self.table.index)
        joined = counts.join(numbers, name)
        return joined.withColumn(name, F.col("number").cast("int")).drop("number")


def read_candidates(given: TableInput, tokenizer: TokenizerSpec, settings: Settings) -> list[str]:
    """Read each listed word or phrase as its terms, with spaces between them."""
    phrases = read_list(given, settings, _HEADERS, "list of terms")
    tokenized = open_tokenizer(tokenizer)(phrases).terms.to_pylist()
    # A hashtag's terms are its words, and then itself.
    found = {terms[-1] if "#" in terms[-1] else " ".join(terms) for terms in tokenized if terms}
    if not found:
        raise InputError("--terms lists no words, or only stop words. Write one phrase a line.")
    return sorted(found)


def collect_cells(counts: DataFrame, terms: Choice) -> pd.DataFrame:
    """`period`, `term`, `posts` and perhaps `user_id`, as numbers."""
    if terms.table["cells"].sum() > _MAX_CELLS:
        raise InputError(
            f"The model would hold {terms.table['cells'].sum():,} counts, and the limit is "
            f"{_MAX_CELLS:,}. Lower nowcast.max_terms or nowcast.max_users, or shorten the target."
        )
    cells = terms.numbered(counts)
    return to_pandas(cells.select(*(F.col(name).cast("int") for name in cells.columns)))


def heaviest_posts(posts: DataFrame, words: pd.DataFrame, users: pd.DataFrame) -> pd.DataFrame:
    """The posts that raise and lower each target's estimate most.

    A post weighs the sum of its terms' `post_weight`, times its author's if there are `users`.
    """
    spark = posts.sparkSession
    by_word = lookup(spark, target=words["target"], term=words["term"], own=words["post_weight"])
    if len(users):
        authors = lookup(spark, target=users.target, user_id=users.user_id, author=users.weight)
        posts, keys = posts.join(authors, "user_id"), ["target", "term"]
    else:
        posts, keys = posts.withColumn("author", F.lit(1.0)), ["term"]
    found = posts.withColumn("term", F.explode(F.array_distinct("terms"))).join(by_word, keys)
    weight = F.round(F.sum(F.col("own") * F.col("author")), 9).alias("weight")
    weighed = found.groupBy("target", "period", "id", "utterance").agg(weight)
    sides = Window.partitionBy("target", F.col("weight") > 0).orderBy(-F.abs("weight"), "id")
    ranked = weighed.withColumn("rank", F.row_number().over(sides))
    # Posts of equal weight have the same telling words, so one stands for them all.
    top = to_pandas(ranked.where(F.col("rank") <= 10 * _HEAVIEST_POSTS))
    top = top.sort_values(["target", "rank", "weight"]).drop_duplicates(["target", "weight"])
    top = top.groupby(["target", top["weight"] > 0]).head(_HEAVIEST_POSTS)
    text = example_text()
    texts = posts.where(F.col("id").isin(list(top["id"]))).select("id", "utterance", text)
    top = top.merge(to_pandas(texts).sort_values("text").drop_duplicates(["id", "utterance"]))
    top = top.sort_values(["target", "weight"], ascending=[True, False], ignore_index=True)
    return top[["target", "period", "id", "weight", "text"]]
