"""What the cells of a label column mean: a name, several, or none."""

import re
from collections import Counter
from collections.abc import Sequence

from hefspark.tables import plain_name

_MISSING = {"", "nan", "null", "#n/a", "\\n"}
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")
_BRACKETED = re.compile(r"\[(.*)\]", re.DOTALL)
_IN_BRACKETS = re.compile(r'"([^"]*)"|\'([^\']*)\'|([^,\s][^,]*)')
_SURE_SEPARATORS, _POSSIBLE_SEPARATORS = ";；|\n", ",，、/"
YES = {"1", "true", "yes", "y", "p", "x", "○", "〇", "はい"}
NO = {"", "0", "false", "no", "n", "×", "いいえ"}


def label_key(name: str) -> str:
    """The same for every spelling of a label: case, width, spacing, and 1 against 1.0."""
    key = " ".join(plain_name(name).split())
    key = key.rstrip(".。") or key
    number = _WHOLE_NUMBER.fullmatch(key)
    return number[1] if number else "" if key in _MISSING else key


def labels_of(cells: Sequence[str], multi_label: bool | None) -> list[tuple[str, ...]]:
    """The labels of each cell, each in its commonest spelling."""
    uses = Counter(cells)
    separators = "" if multi_label is False else _separators(list(uses), bool(multi_label))
    parts = {cell: _parts(cell, separators) for cell in uses}
    spellings: dict[str, str] = {}
    for cell, _ in uses.most_common():
        for name in parts[cell]:
            key = label_key(name)
            spellings.setdefault(
                key, key if _WHOLE_NUMBER.fullmatch(key) else " ".join(name.split())
            )
    keys = {cell: set(map(label_key, names)) - {""} for cell, names in parts.items()}
    labels = {cell: tuple(sorted(spellings[key] for key in keys[cell])) for cell in uses}
    return [labels[cell] for cell in cells]


def _separators(cells: list[str], is_sure: bool) -> str:
    """A comma may be part of a name. It separates if it ever joins names that also stand alone."""
    alone = set(map(label_key, cells)) - {""}

    def joins_names(mark: str) -> bool:
        joined = (c for c in cells if mark in c and not _WHOLE_NUMBER.fullmatch(c))  # not 1,0
        return any(set(map(label_key, cell.split(mark))) <= alone for cell in joined)

    marks = (m for m in _POSSIBLE_SEPARATORS if (is_sure and m != "/") or joins_names(m))
    return _SURE_SEPARATORS + "".join(marks)


def _parts(cell: str, separators: str) -> list[str]:
    if listed := _BRACKETED.fullmatch(cell):  # a list, as JSON, Python or NumPy prints it
        return ["".join(groups) for groups in _IN_BRACKETS.findall(listed[1])]
    if not separators:
        return [cell]
    return re.split(f"[{re.escape(separators)}]", cell)
