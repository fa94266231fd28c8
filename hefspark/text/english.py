"""English terms: lower-case lemmas."""

import functools
import re

import simplemma
from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

_WORD = re.compile(r"[^\W_]+(?:'[^\W\d_]+)*")
CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)$")


@functools.lru_cache(maxsize=1 << 16)
def is_english_word(word: str) -> bool:
    return bool(simplemma.is_known(word, "en"))


def inflections(lemma: str) -> list[str]:
    """The other forms of an English word: ran, running and runs for run."""
    return _inflections().get(lemma, [])


@functools.cache
def _inflections() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for form, lemma in DEFAULT_DICTIONARY_FACTORY.get_dictionary("en").items():
        if form != lemma:
            forms.setdefault(lemma.lower(), []).append(form.lower())
    return forms


def english_terms(chunk: str, stop_words: frozenset[str]) -> list[str]:
    """The terms of a run of text with no space in it. A hashtag gives the words it is made of."""
    if "#" in chunk:
        chunk = CAMEL_JOINT.sub(" ", chunk)
    words = _WORD.findall(chunk.lower().replace("’", "'"))
    lemmas = (_lemma(word) for word in words if word not in stop_words)
    return [
        lemma
        for lemma in lemmas
        if len(lemma) > 1 and lemma not in stop_words and any(map(str.isalpha, lemma))
    ]


@functools.lru_cache(maxsize=1 << 17)
def _lemma(word: str) -> str:
    word = _CLITIC.sub("", word)
    if _STRETCHED.search(word):  # "soooo", "coool"
        doubled = _STRETCHED.sub(r"\1\1", word)
        keeps_two = len(doubled) > 3 and is_english_word(doubled)
        word = doubled if keeps_two else _STRETCHED.sub(r"\1", word)
    return simplemma.lemmatize(word, "en").lower() if word.isalpha() else word
