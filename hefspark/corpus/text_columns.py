"""The keyword matcher and the mask, as Spark columns."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BooleanType, DataType, IntegerType, StringType

from hefspark.text.keywords import Keywords
from hefspark.text.mask import HANDLE_MARK, mask


def has_keyword(keywords: Sequence[str], text: Column | str = "text") -> Column:
    """Whether the text has any of the keywords."""
    return _computed(Keywords(keywords).any_in, BooleanType(), text)


def keyword_numbers(keywords: Sequence[str], text: Column | str = "text") -> Column:
    """An array of the places in `keywords` of those that the text has."""
    matcher = Keywords(keywords)

    def numbers(texts: pa.Array) -> pa.Array:
        rows, places = np.nonzero(matcher.each_in(texts))
        starts = np.searchsorted(rows, np.arange(len(texts) + 1))
        return pa.ListArray.from_arrays(starts, places.astype(np.int32))

    return _computed(numbers, ArrayType(IntegerType()), text)


def masked(text: Column | str = "text") -> Column:
    """The text without handles, e-mail addresses or links."""
    return _computed(mask, StringType(), text)


def unsigned_text() -> Column:
    """A post's `text` without its own `screen_name`, which an app may write with no @."""
    name = F.regexp_replace("screen_name", r"^@|\\", "")
    # A mention or a link stays whole, so that masking still knows it for one.
    before = r"(?i)(?<![a-z0-9_\[@])(?<!://[!-~]{0,100})\Q"
    own = F.concat(F.lit(before), name, F.lit(r"\E(?![a-z0-9_])"))
    is_signed = (name != "") & F.contains(F.lower("text"), F.lower(name))
    return F.when(is_signed, F.regexp_replace("text", own, F.lit(HANDLE_MARK))).otherwise(
        F.col("text")
    )


def _computed(
    compute: Callable[[pa.Array], pa.Array], kind: DataType, text: Column | str
) -> Column:
    def on_batch(texts: pd.Series) -> pd.Series:
        return compute(pa.array(texts, pa.string())).to_pandas()

    return F.pandas_udf(on_batch, kind)(text)  # type: ignore[call-overload]
