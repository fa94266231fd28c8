"""Tokenizing a DataFrame on executors."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StringType, StructField

from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.tables import read_list
from hefspark.text.handles import without_own_name
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

TOKEN_COLUMNS = ("lang", "terms")


def with_terms(posts: DataFrame, spec: TokenizerSpec) -> DataFrame:
    """`posts` with the `lang` and `terms` of its `text`, less each author's own screen name."""
    has_names = "screen_name" in posts.columns and spec.rules_version > 1

    def tokenize(batch: pa.RecordBatch) -> list[pa.Array]:
        _, language, terms = open_tokenizer(spec)(batch["text"])
        return [language, without_own_name(terms, batch["screen_name"]) if has_names else terms]

    fields = [StructField("lang", StringType()), StructField("terms", ArrayType(StringType()))]
    return add_columns(posts, fields, tokenize)


def tokenizer_from(settings: Settings) -> TokenizerSpec:
    """The tokenizer that the settings describe."""
    text = settings.text
    listed = read_list(text.stop_words, settings, what="stop word list") if text.stop_words else []
    own_words = [word for entry in listed for word in entry.split()]
    return TokenizerSpec.create(
        text.dictionary, text.user_dictionary, own_words, text.default_stop_words
    )
