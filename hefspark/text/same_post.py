"""The one rule for the same post: "X", "x!" and "RT @bob: X https://t.co/1" are one.

Posts are compared by their first letters, digits and emoji, as a retweet may have lost its end.
"""

import hashlib
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.mask import LINK, MENTION, as_text_array, unescape
from hefspark.text.normal_form import nfkc

RETWEET_PREFIX = rf"^(?:\s*(?i:RT):? ?(?:{MENTION} ?:?|[A-Za-z0-9_]+:))+"
IGNORED = rf"{RETWEET_PREFIX}|{LINK}|{MENTION}|&(?:amp|lt|gt);|[^\p{{L}}\p{{M}}\p{{N}}\p{{So}}]"
"""What two copies of a post may differ in, besides case. It means the same to Java and Arrow."""
READ_CHARACTERS, COMPARED_LETTERS = 1000, 80

Texts: TypeAlias = pa.Array | Iterable[str | None]


def wordings(texts: Texts) -> pa.Array:
    """The string by which each post is compared. It is empty for one with no word or emoji."""
    whole = texts.cast(pa.string()) if isinstance(texts, pa.Array) else as_text_array(texts)
    starts = nfkc(unescape(pc.utf8_slice_codeunits(whole.fill_null(""), 0, READ_CHARACTERS)))
    letters = pc.replace_substring_regex(pc.utf8_lower(starts), IGNORED, "")
    return pc.utf8_slice_codeunits(letters, 0, COMPARED_LETTERS)


def post_numbers(texts: Texts) -> np.ndarray:
    """(posts,) numbers from 0 in the order of their wordings, equal for copies of one post."""
    return pc.rank(wordings(texts), tiebreaker="dense").to_numpy().astype(int) - 1


def post_hashes(texts: Texts) -> list[str]:
    """A hash of each post's wording, to store where its text must not be."""
    return [hashlib.sha256(text.encode()).hexdigest()[:16] for text in wordings(texts).to_pylist()]
