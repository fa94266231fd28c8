"""Lists of terms, built so that Python sees each distinct piece of a batch once."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TERM_LIST = pa.list_(pa.string())
CACHED_PIECES = 1 << 18


def each(terms_of: Callable[[str], list[str]]) -> Callable[[list[str]], pa.ListArray]:
    """A function of one piece as a function of many."""
    return lambda pieces: pa.array(list(map(terms_of, pieces)), TERM_LIST)


def expand(pieces: pa.ListArray, terms_of: Callable[[list[str]], pa.ListArray]) -> pa.ListArray:
    """Equals `[[term for piece in row for term in terms_of([piece])[0]] for row in pieces]`."""
    encoded = pieces.values.dictionary_encode()
    terms = terms_of(encoded.dictionary.to_pylist()).take(encoded.indices)
    return pa.ListArray.from_arrays(terms.offsets.take(pieces.offsets), terms.values)


def joined(first: pa.ListArray, second: pa.ListArray) -> pa.ListArray:
    """Equals `[a + b for a, b in zip(first, second)]`."""
    if not len(first.values) or not len(second.values):
        return first if len(first.values) else second
    rows = len(first)
    alternating = pa.concat_arrays([first, second]).take(
        np.arange(2 * rows).reshape(2, -1).T.ravel()
    )
    return pa.ListArray.from_arrays(alternating.offsets.to_numpy()[::2], alternating.values)


def filtered(lists: pa.ListArray, kept: pa.Array) -> pa.ListArray:
    """The lists with only the values that are `kept`, which has an entry for each value."""
    kept_before = np.concatenate([[0], np.cumsum(kept.to_numpy(zero_copy_only=False))])
    return pa.ListArray.from_arrays(kept_before[lists.offsets], lists.values.filter(kept))


def sentences(texts: pa.Array) -> pa.ListArray:
    """The sentences of Japanese texts, which repeat more often than whole posts do."""
    return pc.split_pattern(pc.replace_substring_regex(texts, r"[。!?]+", "\n"), "\n")
