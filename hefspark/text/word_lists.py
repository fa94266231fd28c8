"""The stop words and respellings that ship with the package, and other languages' stop words."""

import functools
from importlib import resources

import stopwordsiso

from hefspark.text.normal_form import nfkc_text

# The longer words of these lists include content, such as "trabajo" and "lavoro" (work).
_LONGEST_FUNCTION_WORD = 5


@functools.cache
def shipped_stop_words(name: str) -> frozenset[str]:
    """The words of a file in stop_words/."""
    return frozenset(_read("stop_words", name).split())


@functools.cache
def function_words(language: str) -> frozenset[str]:
    """The short stop words of a language from Stopwords ISO; none where it has no list."""
    listed = stopwordsiso.stopwords({"ms": ["ms", "id"]}.get(language, language))
    return frozenset(nfkc_text(word) for word in listed if len(word) <= _LONGEST_FUNCTION_WORD)


@functools.cache
def respellings(language: str) -> dict[str, str]:
    """The standard form of each spelling in a file of respellings/."""
    lines = _read("respellings", language).splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {row[0]: row[-1] for row in rows}


def _read(folder: str, name: str) -> str:
    return (resources.files("hefspark.text") / folder / f"{name}.txt").read_text("utf-8")
