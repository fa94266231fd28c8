"""Tokenizing a DataFrame on executors."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StringType, StructField

from hefspark.settings import Settings
from hefspark.spark.batches import add_columns
from hefspark.tables import read_table
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

TOKEN_COLUMNS = ("lang", "terms")


def with_terms(posts: DataFrame, spec: TokenizerSpec) -> DataFrame:
    """`posts` with the `lang` and `terms` of its `text`."""

    def tokenize(batch: pa.RecordBatch) -> list[pa.Array]:
        tokenized = open_tokenizer(spec)(batch["text"])
        return [tokenized.language, tokenized.terms]

    fields = [StructField("lang", StringType()), StructField("terms", ArrayType(StringType()))]
    return add_columns(posts, fields, tokenize)


def tokenizer_from(settings: Settings) -> TokenizerSpec:
    text, own_words = settings.text, []
    if text.stop_words:
        table = read_table(text.stop_words, settings)
        # A word list has no header, so the first row is words too.
        rows = (table.columns, *(cells for _, cells in table.rows))
        own_words = [word for cells in rows for cell in cells for word in cell.split()]
    return TokenizerSpec.create(
        text.dictionary, text.user_dictionary, own_words, text.default_stop_words
    )
