"""The present rules for terms."""

import functools
import re

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import english_terms
from hefspark.text.japanese import Mecab
from hefspark.text.japanese_terms import JapaneseTerms
from hefspark.text.language import ENGLISH, JAPANESE, language_of
from hefspark.text.normal_form import clean
from hefspark.text.other_languages import other_terms
from hefspark.text.pieces import CACHED_PIECES, each, expand, joined
from hefspark.text.word_lists import function_words

_TAG_LETTER = "[\\w\u0900-\u0963\u0966-\u0eff]"  # with the vowel signs of India and Thailand
_HASHTAG = re.compile(rf"(?<![A-Za-z0-9&])#\d*(?=[^\W\d_]|_+[^\W\d_]){_TAG_LETTER}+")
# A word with an underscore is a handle written bare, or a name in a program.
_BARE_HANDLE = r"(^|[^#A-Za-z0-9_])[A-Za-z0-9]*_[A-Za-z0-9_]*"


class Rules:
    """How texts are cleaned, given a language and cut into terms."""

    clean, language_of = staticmethod(clean), staticmethod(language_of)

    def __init__(self, mecab: Mecab, stop_words: frozenset[str], use_own_lists: bool) -> None:
        self._stop_words, self._use_own_lists = stop_words, use_own_lists
        self._japanese = JapaneseTerms(mecab, stop_words)
        self._chunk_terms = functools.lru_cache(CACHED_PIECES)(self._chunk_terms_once)
        self._stop_words_of = functools.cache(lambda name: stop_words | function_words(name))

    def terms(self, texts: pa.Array, language: str) -> pa.ListArray:
        """The words of cleaned texts in one language, then their hashtags."""
        prose = pc.replace_substring_regex(texts, _BARE_HANDLE, r"\1 ")
        if language == JAPANESE:
            words = self._japanese(prose)
        else:
            chunks = pc.ascii_split_whitespace(prose)
            words = expand(chunks, each(functools.partial(self._chunk_terms, language)))
        tagged = pc.if_else(pc.match_substring(texts, "#"), texts, "")
        tags = pc.ascii_split_whitespace(pc.replace_substring_regex(tagged, r"(^|\s)[^#]*\s", " "))
        return joined(words, expand(tags, each(self._hashtags)))

    def _chunk_terms_once(self, language: str, chunk: str) -> list[str]:
        if language == ENGLISH:
            return english_terms(chunk, self._stop_words)
        stop_words = self._stop_words_of(language) if self._use_own_lists else self._stop_words
        return other_terms(chunk, language, stop_words)

    def _hashtags(self, chunk: str) -> list[str]:
        tags = _HASHTAG.findall(chunk.lower()) if "#" in chunk else []
        return [tag for tag in tags if not self._stop_words.intersection((tag, tag[1:]))]
