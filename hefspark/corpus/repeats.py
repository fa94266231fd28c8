"""When two posts say the same thing, as Spark columns. The rule is in text/same_post.py."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from hefspark.text.same_post import COMPARED_LETTERS, IGNORED, READ_CHARACTERS

_TERMS_THAT_MAKE_A_REPEAT = 5


def wording(text: Column | str = "text") -> Column:
    """Equals `same_post.wordings` for text in form NFKC, which Spark cannot make itself."""
    start = F.lower(F.substring(text, 1, READ_CHARACTERS))
    return F.substring(F.regexp_replace(start, IGNORED, ""), 1, COMPARED_LETTERS)


def repeat_key() -> Column:
    """One number for the copies of a tokenized post.

    A long post is known by its terms, which is quicker and also joins spam that changes a number.
    """
    is_long = F.size("terms") >= _TERMS_THAT_MAKE_A_REPEAT
    return F.xxhash64(F.when(is_long, F.array_join("terms", "\t")).otherwise(wording()))
