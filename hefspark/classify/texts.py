"""A batch of posts, cut into the pieces that classifiers count. Each cut is made on first use."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.classify.quantities import quantities
from hefspark.model.term_tables import count_terms
from hefspark.text.japanese import open_mecab
from hefspark.text.language import JAPANESE
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

# Stored classifiers were trained without exactly this, so it never changes.
_RETWEET_PREFIX = r"^\s*RT @\w+:?"
_READ_CHARACTERS = 10_000
_GRAM_SIZES = (2, 3, 4, 5)
_LONGEST_WORD = 40
# What makes each word, emoji, ! and ? stand between spaces.
_SPACING = (
    (r"n['’]t\b", " not"),
    (r"[:;]-?\)", "🙂"),
    (r":'?-?\(", "🙁"),
    (r"[^\pL\pN\pM\p{So}!? ]|\x{fe0f}", " "),
    (r"[\p{So}!?]", r" \0 "),
)


class Texts:
    def __init__(self, texts: pa.Array, tokenizer: TokenizerSpec) -> None:
        start = pc.utf8_slice_codeunits(texts.cast(pa.string()), 0, _READ_CHARACTERS)
        self._texts = pc.replace_substring_regex(start, _RETWEET_PREFIX, "")
        self._tokenizer = tokenizer

    def __len__(self) -> int:
        return len(self._texts)

    @cached_property
    def cleaned(self) -> pa.Array:
        return open_tokenizer(self._tokenizer).clean(self._texts)

    @cached_property
    def language(self) -> pa.Array:
        return open_tokenizer(self._tokenizer).detect(self.cleaned)

    @cached_property
    def terms(self) -> pa.ListArray:
        """The product's content terms, which lack stop words, and the quantities."""
        terms = open_tokenizer(self._tokenizer)(self._texts).terms
        return _split(pc.binary_join(terms, " "), self._quantities)

    @cached_property
    def words(self) -> pa.ListArray:
        """Every word as written, in any language, and the quantities."""
        return _split(self._spaced, self._quantities)

    @cached_property
    def pairs(self) -> pa.ListArray:
        """Neighbouring words."""
        words = _split(self._spaced)
        flat, post = words.flatten(), pc.list_parent_indices(words).to_numpy()
        firsts = np.flatnonzero(post[:-1] == post[1:])
        pairs = pc.binary_join_element_wise(flat.take(firsts), flat.take(firsts + 1), " ")
        starts = np.searchsorted(post[firsts], np.arange(len(self) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(starts, pairs)

    def count(
        self, block: str, vocabulary: pa.Array | None = None
    ) -> tuple[sparse.csr_array, pa.Array]:
        """(posts, vocabulary) counts of one kind of piece; by default, of all that occur."""
        if block != "characters":
            return _counted(getattr(self, block), vocabulary)
        # Each distinct word is cut up once, and a product sums its n-grams over the post.
        in_posts, words = _counted(self.words, None)
        grams = pa.array(map(_grams, words.to_pylist()), pa.list_(pa.string()))
        in_words, vocabulary = _counted(grams, vocabulary)
        return in_posts @ in_words, vocabulary

    @cached_property
    def _quantities(self) -> pa.Array:
        return quantities(pc.utf8_lower(self.cleaned))

    @cached_property
    def _spaced(self) -> pa.Array:
        texts, is_japanese = self.cleaned, pc.equal(self.language, JAPANESE)
        parse = open_mecab(self._tokenizer.dictionary, self._tokenizer.user_dictionary).parse
        lines = [*map(parse, texts.filter(is_japanese).to_pylist())]
        surfaces = pc.replace_substring_regex(pa.array(lines, pa.string()), r"\n?[^\t\n]*\t", " ")
        texts = pc.utf8_lower(pc.replace_with_mask(texts, is_japanese, surfaces))
        for pattern, replacement in _SPACING:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return texts


def _split(*parts: pa.Array) -> pa.ListArray:
    joined = pc.ascii_trim_whitespace(pc.binary_join_element_wise(*parts, " "))
    # Split as it is, an empty text would give one empty word.
    filled = pc.if_else(pc.equal(joined, ""), pa.scalar(None, pa.string()), joined)
    return pc.ascii_split_whitespace(filled)


def _counted(
    pieces: pa.ListArray, vocabulary: pa.Array | None
) -> tuple[sparse.csr_array, pa.Array]:
    if vocabulary is None:
        vocabulary = pieces.flatten().unique().sort()
    return count_terms(pieces, vocabulary), vocabulary


def _grams(word: str) -> list[str]:
    padded = f" {word[:_LONGEST_WORD]} "
    grams = [padded[at : at + n] for n in _GRAM_SIZES for at in range(len(padded) - n + 1)]
    return grams if word.isascii() else grams + [c for c in padded if c >= "\u3400"]  # kanji
