"""When two tokenized posts say the same thing."""

from pyspark.sql import Column
from pyspark.sql import functions as F

_TERMS_THAT_MAKE_A_REPEAT = 5


def repeat_key() -> Column:
    """Spam repeats its words around a changing link. A short post repeats only if its text does."""
    is_long = F.size("terms") >= _TERMS_THAT_MAKE_A_REPEAT
    return F.xxhash64(F.when(is_long, F.array_join("terms", "\t")).otherwise(F.col("text")))
