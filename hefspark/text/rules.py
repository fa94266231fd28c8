"""The present rules for terms."""

import functools
import re
import string
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import english_terms
from hefspark.text.japanese import Mecab
from hefspark.text.japanese_terms import JapaneseTerms
from hefspark.text.language import ENGLISH, JAPANESE, language_of
from hefspark.text.normal_form import clean
from hefspark.text.other_languages import other_terms
from hefspark.text.pieces import CACHED_PIECES, each, expand, filtered, joined
from hefspark.text.word_lists import function_words

_TAG_LETTER = "[\\w\u0900-\u0963\u0966-\u0eff]"  # with the vowel signs of India and Thailand
_HASHTAG = re.compile(rf"(?<![A-Za-z0-9&])#\d*(?=[^\W\d_]|_+[^\W\d_]){_TAG_LETTER}+")
# A word with an underscore is a handle written bare, or a name in a program.
_BARE_HANDLE = r"(^|[^#A-Za-z0-9_])[A-Za-z0-9]*_[A-Za-z0-9_]*"
_PUNCTUATION = string.punctuation.replace("#", "")


class Rules:
    """How texts are cleaned, given a language and cut into terms."""

    clean, language_of = staticmethod(clean), staticmethod(language_of)

    def __init__(self, mecab: Mecab, stop_words: frozenset[str], use_own_lists: bool) -> None:
        self._stop_words, self._use_own_lists = stop_words, use_own_lists
        self._japanese = JapaneseTerms(mecab, stop_words)
        self._chunk_terms = functools.cache(self._chunk_reader)
        self._hashtags = functools.lru_cache(CACHED_PIECES)(self._read_hashtags)

    def terms(self, texts: pa.Array, language: str) -> pa.ListArray:
        """The words of cleaned texts in one language, then their hashtags."""
        prose = pc.replace_substring_regex(texts, _BARE_HANDLE, r"\1 ")
        if language == JAPANESE:
            words = self._japanese(prose)
        else:
            chunks = (
                _english_chunks(prose) if language == ENGLISH else pc.ascii_split_whitespace(prose)
            )
            words = expand(chunks, each(self._chunk_terms(language)))
        tagged = pc.ascii_split_whitespace(pc.if_else(pc.match_substring(texts, "#"), texts, ""))
        tags = filtered(tagged, pc.match_substring(tagged.values, "#"))
        return joined(words, expand(tags, each(self._hashtags)))

    def _chunk_reader(self, language: str) -> Callable[[str], list[str]]:
        """The function that gives the terms of a run of text with no space, with its own cache."""
        cached, stop_words = functools.lru_cache(CACHED_PIECES), self._stop_words
        if language == ENGLISH:
            return cached(lambda chunk: english_terms(chunk, stop_words))
        if self._use_own_lists:
            stop_words |= function_words(language)
        return cached(lambda chunk: other_terms(chunk, language, stop_words))

    def _read_hashtags(self, chunk: str) -> list[str]:
        tags = _HASHTAG.findall(chunk.lower())
        return [tag for tag in tags if self._stop_words.isdisjoint((tag, tag[1:]))]


def _english_chunks(texts: pa.Array) -> pa.ListArray:
    """Split at spaces, and make "Rain," and "rain" one piece. A hashtag needs its capitals."""
    chunks = pc.ascii_split_whitespace(texts)
    bare = pc.ascii_trim(chunks.values, _PUNCTUATION)
    plain = pc.if_else(pc.match_substring(bare, "#"), bare, pc.ascii_lower(bare))
    return pa.ListArray.from_arrays(chunks.offsets, plain)
