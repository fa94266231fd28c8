"""Which words are positive or negative: the shipped lists, and the user's on top of them."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping

import simplemma
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hefspark.pipeline.events.tagger import is_common, lexicon
from hefspark.pipeline.events.word_lists import shipped_words, word_set
from hefspark.text.language import SUPPORTED

POLARITIES = {1: "positive", 0: "neutral", -1: "negative"}
_LEAST_MISSPELLED_LENGTH = 6
# These have none of the polarity of their lemmas.
_NOT_INFLECTIONS = word_set("fucking fuckin rocked rocking cooling winning lying fined")


class Polarity:
    """Signs are 1, -1 or 0. A word of `own` with sign 0 is taken off the lists."""

    def __init__(self, own: Mapping[str, int] | None = None) -> None:
        self._signs: dict[str, int] = {}
        self._plain: set[str] = set()
        for language in SUPPORTED:
            for name, words in shipped_words(f"polarity_{language}.toml").items():
                self._signs |= dict.fromkeys(words, 1 if "positive" in name else -1)
                self._plain.update(words if "plain" in name else ())
        self._signs |= dict.fromkeys(_NOT_INFLECTIONS, 0) | dict(own or {})
        self._spellings = sorted(word for word in self._signs if word.isascii())
        self.entry = functools.lru_cache(1 << 17)(self._entry)

    def sign(self, word: str) -> int:
        return self._signs.get(self.entry(word), 0)

    def is_plain(self, word: str) -> bool:
        return self.entry(word) in self._plain

    def _entry(self, word: str) -> str:
        """The listed word that this is a form or a misspelling of, or nothing."""
        word = word.lower()
        if word in self._signs:
            return word
        if not (word.isascii() and word.isalpha()):
            return ""
        squeezed = (re.sub(r"(.)\1{2,}", kept, word) for kept in (r"\1\1", r"\1"))
        for form in (*squeezed, simplemma.lemmatize(word, "en")):
            if form in self._signs:
                return form
        if len(word) < _LEAST_MISSPELLED_LENGTH or is_common(word) or word.title() in lexicon():
            return ""
        near = process.extractOne(word, self._spellings, scorer=OSA.distance, score_cutoff=1)
        return near[0] if near and near[0][0] == word[0] else ""
