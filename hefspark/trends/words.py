"""Every word of a text in order. Terms will not do for moods: they lack negation and emoji."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.cleaning import as_text_array, clean
from hefspark.text.english import _CAMEL_JOINT, _lemma
from hefspark.text.japanese import _split, open_mecab
from hefspark.text.tokenizer import TokenizerSpec

Word = tuple[str, str]
"""As written, in lower case, and its base form."""

_JAPANESE = "[ぁ-ゖァ-ヺ\u3400-\u9fffｦ-ﾟ]"
_HAS_JAPANESE = re.compile(_JAPANESE)
_FACE = r">?[:;=]'?-?(?:\)+|\(+|D+)$|</?3+$"
_WORD = re.compile(rf"{_FACE}|[^\W_]+(?:'[^\W\d_]+)*|[^\s#'\"“”*\ufe0f\u200d-]")
_REPEATED_END = re.compile(r"(.)\1+$")
_SENTENCE_LENGTH = 250  # MeCab's time and memory blow up on long runs of kana
_CACHED_PIECES = 1 << 18


class Coded(NamedTuple):
    """The words of a batch, end to end."""

    post: np.ndarray  # (words,) the row that each is in
    written: np.ndarray  # (words,) codes
    base: np.ndarray  # (words,) codes


class WordReader:
    """Gives each word a code. `code` takes a word as written or in its base form."""

    def __init__(self, tokenizer: TokenizerSpec, code: Callable[[str], int]) -> None:
        self._mecab = open_mecab(tokenizer.dictionary, tokenizer.user_dictionary)
        self._code = code
        self._known: dict[str, list[int]] = {}

    def __call__(self, texts: pa.Array) -> Coded:
        texts = texts.cast(pa.string())
        is_japanese = pc.match_substring_regex(texts, _JAPANESE).to_numpy(zero_copy_only=False)
        japanese, others = np.flatnonzero(is_japanese), np.flatnonzero(~is_japanese)
        parsed = [self._parse(text) for text in clean(texts.take(japanese)).to_pylist()]
        lines = pc.split_pattern(pa.array(parsed, pa.large_string()), "\n")
        chunks = pc.ascii_split_whitespace(texts.take(others))
        parts = (self._coded(lines, japanese, False), self._coded(chunks, others, True))
        return Coded(*map(np.concatenate, zip(*parts, strict=True)))

    def _parse(self, text: str) -> str:
        starts = range(0, len(text), _SENTENCE_LENGTH)
        return "\n".join(self._mecab.parse(text[at : at + _SENTENCE_LENGTH]) for at in starts)

    def _coded(self, pieces: pa.ListArray, rows: np.ndarray, are_chunks: bool) -> Coded:
        """Python sees each distinct piece once, and only those are cleaned."""
        encoded = pieces.values.dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        if len(self._known) > _CACHED_PIECES:
            self._known.clear()
        new = [piece for piece in distinct if piece not in self._known]
        texts = clean(as_text_array(new)).to_pylist() if are_chunks else new
        words_of = chunk_words if are_chunks else self._token_words
        for piece, text in zip(new, texts, strict=True):
            self._known[piece] = [self._code(form) for word in words_of(text) for form in word]
        codes = pa.array([self._known[piece] for piece in distinct], pa.list_(pa.int32()))
        codes = codes.take(encoded.indices)
        sizes = np.diff(codes.offsets.to_numpy()[pieces.offsets.to_numpy()]) // 2
        flat = codes.values.to_numpy()
        return Coded(np.repeat(rows, sizes), flat[::2], flat[1::2])

    def _token_words(self, line: str) -> list[Word]:
        features, surface = _split(line)
        if not _HAS_JAPANESE.search(surface):  # MeCab joins a run of emoji into one token
            return chunk_words(surface)
        column = self._mecab._layout.base_form_column
        base = features[column] if len(features) > column else "*"
        return [(surface, surface if base == "*" else base)]


def chunk_words(chunk: str) -> list[Word]:
    """Words, faces such as :) and single symbols. A hashtag gives the words it is made of."""
    if "#" in chunk:
        chunk = _CAMEL_JOINT.sub(" ", chunk)
    return [_word(found.lower()) for found in _WORD.findall(chunk.replace("’", "'"))]


@functools.lru_cache(maxsize=1 << 16)
def _word(written: str) -> Word:
    if written[0].isalnum():
        return written.replace("'", ""), _lemma(written).replace("'", "")
    face = _REPEATED_END.sub(r"\1", written).replace("-", "")
    return face, face
