"""Terms in any language but Japanese and English.

ICU finds the words by Unicode's rules, with its dictionaries for Chinese and Thai. They become
lemmas where simplemma has the language.
"""

import functools
import re

from icu4py.breakers import WordBreaker
from simplemma import Lemmatizer
from simplemma.strategies import DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from hefspark.text.english import CAMEL_JOINT

_SIMPLEMMA_NAMES = {"hr": "hbs", "sr": "hbs", "no": "nb"}
_SEPARATOR = re.compile(r"[.:_]")  # Unicode keeps these inside a word; in posts a space is missing
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_HANGUL = re.compile("[가-힣]+")
_WORD_BY_ITSELF = re.compile("[\u3400-\u9fff가-힣]")


def other_terms(chunk: str, language: str, stop_words: frozenset[str]) -> list[str]:
    """The terms of a run of text with no space in it."""
    if "#" in chunk:
        chunk = CAMEL_JOINT.sub(" ", chunk)
    plain = _STRETCHED.sub(r"\1", _SEPARATOR.sub(" ", chunk.replace("’", "'")))
    words = (word for word in WordBreaker(plain, "und") if any(map(str.isalpha, word)))
    terms = (
        term for word in words if _lower(word) not in stop_words for term in _terms(word, language)
    )
    return [
        term
        for term in terms
        if term not in stop_words and (term[1:] or _WORD_BY_ITSELF.match(term))
    ]


def _terms(word: str, language: str) -> list[str]:
    """Korean joins endings to its words, so it gives overlapping pairs of syllables."""
    if _HANGUL.fullmatch(word):
        return [word[at : at + 2] for at in range(max(1, len(word) - 1))]
    name = _SIMPLEMMA_NAMES.get(language, language)
    if name not in SUPPORTED_LANGUAGES:
        return [_lower(word)]
    return [_lower(_lemmatizer().lemmatize(word.lower() if word.isupper() else word, name))]


def _lower(word: str) -> str:
    return word.replace("İ", "i").lower()  # Python would keep its dot as a mark


@functools.cache
def _lemmatizer() -> Lemmatizer:
    from hefspark.text.lemma_dictionaries import PackedDictionaries  # it loads Numba

    dictionaries = PackedDictionaries()
    return Lemmatizer(lemmatization_strategy=DefaultStrategy(dictionary_factory=dictionaries))
