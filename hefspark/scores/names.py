"""Matching the names that a user types to those of aspects, kinds and columns."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from hefspark.errors import InputError
from hefspark.tables.layout import plain_name

_LISTED = 30


def find_name(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` is, in any case or width."""
    if name in known:
        return name
    return next((other for other in known if plain_name(other) == plain_name(name)), None)


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    plain = {plain_name(other): other for other in known}
    close = get_close_matches(plain_name(name), plain, n=1)
    if close:
        return f"Did you mean {plain[close[0]]}?"
    return f"Choose from {', '.join(list(known)[:_LISTED])}."


def chosen_names(names: Iterable[str], known: Collection[str], flag: str, what: str) -> list[str]:
    """The known names that a user gave to `flag`, one by one or with commas."""
    chosen = []
    for name in names:
        for part in [name] if find_name(name, known) else name.split(","):
            found = find_name(part, known)
            if found is None:
                raise InputError(f"{flag} {part!r} is not {what}. {suggestion(part, known)}")
            chosen.append(found)
    return list(dict.fromkeys(chosen))


def named_aspects(names: Iterable[str], aspects: Collection[str]) -> list[str]:
    """The model's aspects that a user gave to `--aspect`."""
    return chosen_names(names, aspects, "--aspect", "an aspect of this model")
