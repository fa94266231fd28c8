"""Short lists of words, written as text."""

import functools
import tomllib
from importlib import resources


@functools.cache
def shipped_words(file: str) -> dict[str, frozenset[str]]:
    """Read the named lists of a file in data/."""
    lists = tomllib.loads((resources.files(__package__) / "data" / file).read_text("utf-8"))
    return {name: word_set(words) for name, words in lists.items()}


@functools.cache
def happenings() -> frozenset[str]:
    """The words that people use when something happens: earthquake, resign, 停電."""
    return frozenset().union(*shipped_words("happenings.toml").values())


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_word(**words: str) -> dict[str, str]:
    """From `kind="some words"` to the kind of each word."""
    return {word: kind for kind, listed in words.items() for word in listed.split()}
