"""Every word of a text in order. Terms will not do for moods: they lack negation and emoji."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import CAMEL_JOINT
from hefspark.text.japanese import Mecab
from hefspark.text.language import ENGLISH, JAPANESE
from hefspark.text.normal_form import clean

Word = tuple[str, str]
"""As written, in lower case, and its base form."""

_JAPANESE_LETTER = re.compile("[ぁ-ゖァ-ヺ\u3400-\u9fffｦ-ﾟ]")

_FACE = r">?[:;=]'?-?(?:\)+|\(+|[Dd]+)$|</?3+$"
_WORD = re.compile(rf"{_FACE}|[^\W_]+(?:'[^\W\d_]+)*|[^\s#'\"“”*\ufe0f\u200d-]")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_REPEATED_END = re.compile(r"(.)\1+$")
_CACHED_PIECES = 1 << 18


class Words(NamedTuple):
    """The words of a batch, end to end. A post's words stand together, in order."""

    post: np.ndarray  # (words,) the row that each is in
    written: np.ndarray  # (words,) places in `forms`
    base: np.ndarray  # (words,) places in `forms`
    forms: pa.Array


class WordReader:
    """Splits texts into words. Python sees each distinct piece of a batch once."""

    def __init__(self, mecab: Mecab) -> None:
        self._mecab = mecab
        cached = functools.lru_cache(_CACHED_PIECES)
        self._line_forms = cached(lambda line: [*chain(*_token_words(mecab, line))])
        self._chunk_forms = cached(lambda chunk: [*chain(*chunk_words(chunk))])

    def __call__(self, texts: pa.Array) -> Words:
        texts = clean(texts)
        japanese = _is_japanese(texts)
        parsed = [self._mecab.parse(text) for text in texts.filter(japanese).to_pylist()]
        lines = pc.split_pattern(pa.array(parsed, pa.large_string()), "\n")
        chunks = pc.ascii_split_whitespace(texts.filter(~japanese))
        posts, forms = zip(
            _forms(lines, np.flatnonzero(japanese), self._line_forms),
            _forms(chunks, np.flatnonzero(~japanese), self._chunk_forms),
            strict=True,
        )
        joined = pa.chunked_array(forms).unify_dictionaries().combine_chunks()
        places = joined.indices.to_numpy()
        return Words(np.concatenate(posts), places[::2], places[1::2], joined.dictionary)


def rows_by_language(texts: pa.Array) -> dict[str, np.ndarray]:
    """The rows that are read as Japanese and as English, where there are any."""
    japanese = _is_japanese(texts.fill_null(""))
    chosen = {JAPANESE: japanese, ENGLISH: ~japanese}
    return {language: np.flatnonzero(rows) for language, rows in chosen.items() if rows.any()}


def _is_japanese(texts: pa.Array) -> np.ndarray:
    return pc.match_substring_regex(texts, _JAPANESE_LETTER.pattern).to_numpy(zero_copy_only=False)


def entry_words(mecab: Mecab, entry: str) -> list[str]:
    """The words of a lexicon's entry as they are written."""
    if _JAPANESE_LETTER.search(entry):
        words = [w for line in mecab.parse(entry).split("\n") for w in _token_words(mecab, line)]
    else:
        words = [word for chunk in entry.split() for word in chunk_words(chunk)]
    return [written for written, _ in words]


def regular_forms(word: str) -> Iterator[str]:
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


def _token_words(mecab: Mecab, line: str) -> list[Word]:
    surface, _, base = mecab.morpheme(line)
    if not _JAPANESE_LETTER.search(surface):  # MeCab joins a run of emoji into one token
        return chunk_words(surface)
    return [(surface, base or surface)]


def _forms(
    pieces: pa.ListArray, rows: np.ndarray, forms_of: Callable[[str], list[str]]
) -> tuple[np.ndarray, pa.DictionaryArray]:
    """The row of each word, and its two forms in turn."""
    encoded = pieces.values.dictionary_encode()
    lists = pa.array(map(forms_of, encoded.dictionary.to_pylist()), pa.list_(pa.string()))
    forms = pa.ListArray.from_arrays(lists.offsets, lists.values.dictionary_encode())
    forms = forms.take(encoded.indices)
    sizes = np.diff(forms.offsets.to_numpy()[pieces.offsets.to_numpy()]) // 2
    return np.repeat(rows, sizes), forms.values
