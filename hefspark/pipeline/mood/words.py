"""Every word of a text in order. Terms will not do for moods: they lack negation and emoji."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import CAMEL_JOINT
from hefspark.text.japanese import Mecab
from hefspark.text.normal_form import as_text_array, clean

Word = tuple[str, str]
"""As written, in lower case, and its base form."""

OTHER_WORD, PUNCTUATION = 0, 1
JAPANESE = re.compile("[ぁ-ゖァ-ヺ\u3400-\u9fffｦ-ﾟ]")

_FACE = r">?[:;=]'?-?(?:\)+|\(+|[Dd]+)$|</?3+$"
_WORD = re.compile(rf"{_FACE}|[^\W_]+(?:'[^\W\d_]+)*|[^\s#'\"“”*\ufe0f\u200d-]")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_THREE_ALIKE = "|".join(3 * letter for letter in string.ascii_lowercase)
_REPEATED_END = re.compile(r"(.)\1+$")
_SENTENCE_LENGTH = 250  # MeCab's time and memory blow up on long runs of kana
_CACHED_PIECES = 1 << 18


class Coded(NamedTuple):
    """The words of a batch, end to end."""

    post: np.ndarray  # (words,) the row that each is in
    written: np.ndarray  # (words,) codes
    base: np.ndarray  # (words,) codes


class WordReader:
    """Gives each word its code, or `OTHER_WORD` or `PUNCTUATION`.

    `bases` has the base form of each English inflection that matters. A Japanese text is passed
    over unless the regular expression `stems` is found in it.
    """

    def __init__(
        self, mecab: Mecab, codes: Mapping[str, int], bases: Mapping[str, str], stems: str
    ) -> None:
        self._mecab, self._codes, self._bases, self._stems = mecab, codes, bases, stems
        self._forms = pa.array([*codes, *bases])
        self._cache: dict[str, list[int]] = {}

    def __call__(self, texts: pa.Array) -> Coded:
        texts = texts.cast(pa.string())
        is_japanese = _where(pc.match_substring_regex(texts, JAPANESE.pattern))
        japanese, others = np.flatnonzero(is_japanese), np.flatnonzero(~is_japanese)
        cleaned = clean(texts.take(japanese))
        has_stem = _where(pc.match_substring_regex(cleaned, self._stems))
        parsed = [_parse(self._mecab, text) for text in cleaned.filter(has_stem).to_pylist()]
        lines = pc.split_pattern(pa.array(parsed, pa.large_string()), "\n")
        chunks = pc.ascii_split_whitespace(texts.take(others))
        parts = (
            _coded(lines, japanese[has_stem], self._line_codes),
            _coded(chunks, others, self._chunk_codes),
        )
        return Coded(*map(np.concatenate, zip(*parts, strict=True)))

    def _line_codes(self, lines: pa.Array) -> pa.ListArray:
        return self._cached(lines, lambda new: [_token_words(self._mecab, line) for line in new])

    def _chunk_codes(self, chunks: pa.Array) -> pa.ListArray:
        """Most chunks are links, or plain words of no interest. Python sees none of those."""
        lower = pc.ascii_lower(chunks)
        bare = pc.ascii_rtrim(lower, ".,!?:")
        matters = pc.or_(pc.is_in(bare, self._forms), pc.match_substring_regex(bare, _THREE_ALIKE))
        stand_in = pc.if_else(pc.equal(bare, lower), "0", "0.")
        chunks = pc.if_else(pc.and_not(pc.ascii_is_alpha(bare), matters), stand_in, chunks)
        is_link = pc.match_substring_regex(lower, r"^(?:https?://[!-~]*|@\w+)$")
        encoded = pc.if_else(is_link, "", chunks).dictionary_encode()

        def words_of(new: list[str]) -> list[list[Word]]:
            return list(map(chunk_words, clean(as_text_array(new)).to_pylist()))

        return self._cached(encoded.dictionary, words_of).take(encoded.indices)

    def _cached(
        self, pieces: pa.Array, words_of: Callable[[list[str]], list[list[Word]]]
    ) -> pa.ListArray:
        if len(self._cache) > _CACHED_PIECES:
            self._cache.clear()
        listed, codes, bases = pieces.to_pylist(), self._codes, self._bases
        new = [piece for piece in listed if piece not in self._cache]
        for piece, words in zip(new, words_of(new), strict=True):
            self._cache[piece] = [
                codes.get(form, OTHER_WORD if form.isalnum() else PUNCTUATION)
                for written, base in words
                for form in (written, bases.get(base, base))
            ]
        return pa.array([self._cache[piece] for piece in listed], pa.list_(pa.int32()))


def entry_words(mecab: Mecab, entry: str) -> list[str]:
    """The words of a lexicon's entry as they are written."""
    if JAPANESE.search(entry):
        words = [w for line in _parse(mecab, entry).split("\n") for w in _token_words(mecab, line)]
    else:
        words = [word for chunk in entry.split() for word in chunk_words(chunk)]
    return [written for written, _ in words]


def inflections(word: str) -> Iterator[str]:
    """What the regular endings make of an English word, some of which are not words."""
    stem = word.removesuffix("e")
    yield from (f"{word}s", f"{stem}ed", f"{stem}ing")
    if re.search("(?:s|x|z|ch|sh|o)$", word):
        yield f"{word}es"
    if word.endswith("y"):
        yield from (f"{word[:-1]}ies", f"{word[:-1]}ied")
    if re.search("[^aeiou][aeiou][bdglmnprt]$", word):
        yield from (f"{word}{word[-1]}ed", f"{word}{word[-1]}ing")


def chunk_words(chunk: str) -> list[Word]:
    """Words, faces such as :) and single symbols. A hashtag gives the words it is made of."""
    if "#" in chunk:
        chunk = CAMEL_JOINT.sub(" ", chunk)
    return [_word(found.lower()) for found in _WORD.findall(chunk.replace("’", "'"))]


def _word(found: str) -> Word:
    if not found[0].isalnum():
        face = _REPEATED_END.sub(r"\1", found).replace("-", "") if len(found) > 1 else found
        return face, face
    word = found.replace("'", "")
    if _STRETCHED.search(word):  # "goood" is written with two, and "saaad" with one
        return _STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)
    return word, word


def _parse(mecab: Mecab, text: str) -> str:
    starts = range(0, len(text), _SENTENCE_LENGTH)
    return "\n".join([mecab.parse(text[at : at + _SENTENCE_LENGTH]) for at in starts])


def _token_words(mecab: Mecab, line: str) -> list[Word]:
    surface, _, base = mecab.morpheme(line)
    if not JAPANESE.search(surface):  # MeCab joins a run of emoji into one token
        return chunk_words(surface)
    return [(surface, base or surface)]


def _coded(
    pieces: pa.ListArray, rows: np.ndarray, codes_of: Callable[[pa.Array], pa.ListArray]
) -> Coded:
    """`codes_of` sees each distinct piece once, and gives two codes for each word of it."""
    encoded = pieces.values.dictionary_encode()
    codes = codes_of(encoded.dictionary).take(encoded.indices)
    sizes = np.diff(codes.offsets.to_numpy()[pieces.offsets.to_numpy()]) // 2
    flat = codes.values.to_numpy()
    return Coded(np.repeat(rows, sizes), flat[::2], flat[1::2])


def _where(mask: pa.Array) -> np.ndarray:
    return mask.to_numpy(zero_copy_only=False)
