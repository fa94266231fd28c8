"""Handles that are written bare, which only the posts' authors and mentions can reveal."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import is_english_word
from hefspark.text.pieces import filtered


def could_be_handle(term: str) -> bool:
    """Whether a term that equals a handle names its account. "coffee" names nobody."""
    word = term.removeprefix("#")
    return word.isascii() and not is_english_word(word)


def without_own_name(terms: pa.ListArray, screen_names: pa.Array) -> pa.ListArray:
    """Each post's terms, less its author's screen name as a word or a hashtag."""
    if screen_names.null_count == len(screen_names):
        return terms
    # The part before a Mastodon server or a Bluesky domain.
    names = pc.replace_substring_regex(pc.ascii_lower(screen_names), r"^@|[.@].*", "")
    of_term = names.take(pc.list_parent_indices(terms))
    is_name = pc.equal(pc.ascii_ltrim(terms.values, "#"), of_term).fill_null(False)
    found = np.flatnonzero(is_name.to_numpy(False))
    kept = np.ones(len(is_name), bool)
    kept[found] = [not could_be_handle(term) for term in terms.values.take(found).to_pylist()]
    return filtered(terms, pa.array(kept))
