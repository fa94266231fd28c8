"""English terms: lower-case lemmas."""

import functools
import re

import simplemma
from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

from hefspark.text.word_lists import respellings, shipped_stop_words

_WORD = re.compile(r"[0-9a-zß-öø-ɏḀ-ỿ]+(?:'[a-z]+)*")
_NO_WORD = re.compile(r".|\d+|w+|[abmw]*(?:h+[ae]+){2,}h*|l(?:o+l)+z?")  # with laughter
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


def is_everyday_english(word: str) -> bool:
    """Whether a word is one of English's stop words or common respellings."""
    word = plain_spelling(word)
    lists = (shipped_stop_words("en"), shipped_stop_words("en_informal"), respellings("en"))
    return any(word in words for words in lists)


def english_terms(chunk: str, stop_words: frozenset[str]) -> list[str]:
    """The terms of a run of text with no space in it. A hashtag gives the words it is made of."""
    if "#" in chunk:
        chunk = CAMEL_JOINT.sub(" ", chunk)
    words = _WORD.findall(chunk.lower().replace("’", "'"))
    lemmas = (_lemma(word) for word in words if word not in stop_words)
    return [lemma for lemma in lemmas if lemma and lemma not in stop_words]


def plain_spelling(word: str) -> str:
    """A lower-case word without its clitic or stretching: "mum's" and "coool" give mum and cool."""
    word = _CLITIC.sub("", word)
    if not _STRETCHED.search(word):
        return word
    doubled = _STRETCHED.sub(r"\1\1", word)
    keeps_two = len(doubled) > 3 and is_english_word(doubled)
    return doubled if keeps_two else _STRETCHED.sub(r"\1", word)


@functools.lru_cache(maxsize=1 << 17)
def _lemma(word: str) -> str:
    """The term of a word, or nothing."""
    word = plain_spelling(word)
    if standard := respellings("en").get(word):
        return standard
    if _NO_WORD.fullmatch(word):
        return ""
    # Two letters are an abbreviation, which the dictionary misreads: "ai" as be, "js" as j.
    return simplemma.lemmatize(word, "en").lower() if word.isalpha() and len(word) > 2 else word
