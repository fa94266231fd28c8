"""What the learned model sees of a post: its words, their pairs, and the lexicon's entries."""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.model.term_tables import rows_of
from hefspark.pipeline.mood.lexicon import NO_MOOD, seed_lexicon
from hefspark.pipeline.mood.matcher import open_matcher
from hefspark.text.tokenizer import TokenizerSpec

ENTRY, NEGATED = "= ", "¬ "
"""What stands before an entry of the lexicon, and before the mood of a negated one."""

JOINT, END = "\t", "$"
"""What stands between the two cues of a pair, and after the last word of a post."""


class Cues(NamedTuple):
    """The cues of a batch, in no order."""

    posts: int
    post: np.ndarray  # (cues,) the row that each is in
    place: np.ndarray  # (cues,) places in `names`
    names: pa.Array

    def present(self, vocabulary: pa.Array) -> sparse.csr_array:
        """(posts, vocabulary) of 0 and 1."""
        columns = rows_of(self.names, vocabulary)[self.place]
        cells = (self.post[columns >= 0], columns[columns >= 0])
        ones = np.ones(len(cells[0]), np.float32)
        return sparse.csr_array((ones, cells), shape=(self.posts, len(vocabulary))).sign()

    def distinct(self) -> pa.Array:
        return self.names.take(np.unique(self.place)).unique()


def find_cues(texts: pa.Array, language: str) -> Cues:
    """Find the cues of texts in one language. A word counts by its base form.

    An entry stands in for its words, so that "not scared" and "happy hour" are no cues of fear
    and joy.
    """
    lexicon = seed_lexicon(language)
    words, matches = open_matcher(lexicon, _shipped_tokenizer())(texts)
    entries = [ENTRY + term for term in lexicon.terms]
    entries += [NEGATED + (moods or [NO_MOOD])[0] for moods in lexicon.term_moods]
    names = pa.concat_arrays([words.forms, pa.array([*entries, END])])
    units, depth = words.base.astype(np.int64), np.zeros(len(words.post) + 1, int)
    units[matches.start] = len(words.forms) + matches.entry + len(lexicon.terms) * matches.negated
    depth[matches.start + 1] += 1
    depth[matches.end] -= 1
    is_kept = depth.cumsum()[:-1] == 0
    units, post = units[is_kept], words.post[is_kept]

    following = np.where(np.diff(post, append=-1) != 0, len(names) - 1, np.roll(units, -1))
    pairs = pa.array(units * len(names) + following).dictionary_encode()
    first, second = np.divmod(pairs.dictionary.to_numpy(), len(names))
    pair_names = pc.binary_join_element_wise(names.take(first), names.take(second), JOINT)
    places = np.concatenate([units, len(names) + pairs.indices.to_numpy()])
    return Cues(len(texts), np.tile(post, 2), places, pa.concat_arrays([names, pair_names]))


@functools.cache
def _shipped_tokenizer() -> TokenizerSpec:
    """The shipped cues are IPADIC's words, whichever dictionary gave the corpus its terms."""
    return TokenizerSpec.create()
