"""Bars and other people's text on a terminal."""

import re

from rich.cells import cell_len

_BAR_CELLS = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"
# Line breaks, escape sequences and direction overrides would let a post rewrite the screen.
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: object) -> str:
    return _CONTROLS.sub(" ", str(text)).strip()


def padded(names: list[str]) -> list[str]:
    """Each on one line and as wide as the widest; a Japanese character takes two cells."""
    names = [one_line(name) for name in names]
    width = max(map(cell_len, names), default=0)
    return [name + " " * (width - cell_len(name)) for name in names]


def bar(share: float) -> str:
    whole, part = divmod(round(share * _BAR_CELLS * 8), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()
