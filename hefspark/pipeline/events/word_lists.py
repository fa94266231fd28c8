"""Short lists of words, written as text."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_word(**words: str) -> dict[str, str]:
    """From `kind="some words"` to the kind of each word."""
    return {word: kind for kind, listed in words.items() for word in listed.split()}
