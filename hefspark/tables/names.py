"""When two spellings name the same column or label, and when a cell lists several names."""

import re
from collections import Counter
from collections.abc import Sequence

from hefspark.tables.layout import plain_name

_NO_LABEL = {"", "nan", "null", "#n/a", "\\n"}  # "None" and "NA" may be labels
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")
_SPACING = re.compile(r"(?<=\D)[\s_-]+(?=.)|(?<=.)[\s_-]+(?=\D)")  # 1-2 is not 12, nor A- A
_BRACKETED = re.compile(r"\[(.*)\]", re.DOTALL)
_IN_BRACKETS = re.compile(r'"([^"]*)"|\'([^\']*)\'|([^,\s][^,]*)')
_SEPARATORS, _COMMAS = ";；|｜\n", ",，、"


def name_key(name: str) -> str:
    """A column's name without letter case, character width, spaces or punctuation."""
    return re.sub(r"[\W_]", "", plain_name(name))


def label_key(name: str) -> str:
    """The same for every spelling of a label: case, width, spacing, and 1 against 1.0."""
    key = " ".join(plain_name(name).split())
    key = key.rstrip(".。") or key
    if number := _WHOLE_NUMBER.fullmatch(key):
        return number[1]
    return "" if key in _NO_LABEL else _SPACING.sub("", key)


def split_list(cell: str, separators: str = f"{_SEPARATORS}{_COMMAS}\t") -> list[str]:
    """The entries of a cell. It may also hold a list as JSON, Python or NumPy prints it."""
    if listed := _BRACKETED.fullmatch(cell):
        parts = ["".join(groups) for groups in _IN_BRACKETS.findall(listed[1])]
    else:
        parts = re.split(f"[{re.escape(separators)}]", cell) if separators else [cell]
    return [" ".join(part.split()) for part in parts if part.strip()]


def split_labels(
    cells: Sequence[str], known: Sequence[str] = (), several: bool | None = None
) -> list[tuple[str, ...]]:
    """The labels of each cell, each spelled as in `known`, or else as it most often is.

    A semicolon, a bar or a line break always parts labels. A comma or a slash may belong to a
    name, as in "Food, drink", so the other cells decide. `several` settles it either way.
    """
    uses, known_keys = Counter(cells), set(map(label_key, known))
    separators = "" if several is False else _SEPARATORS + _COMMAS * bool(several)
    parts = {
        cell: [cell] if label_key(cell) in known_keys else split_list(cell, separators)
        for cell in uses
    }
    for mark in "" if several is False else f"{_COMMAS}/":
        joined = _joined_by(mark, {name for own in parts.values() for name in own}, known_keys)
        parts = {
            c: [p for name in own for p in joined.get(name, [name])] for c, own in parts.items()
        }
    spellings: dict[str, str] = {}
    for name in (*known, *(name for cell, _ in uses.most_common() for name in parts[cell])):
        key = label_key(name)
        spellings.setdefault(key, key if _WHOLE_NUMBER.fullmatch(key) else name)
    labels = {
        cell: tuple(spellings[key] for key in dict.fromkeys(map(label_key, own)) if key)
        for cell, own in parts.items()
    }
    return [labels[cell] for cell in cells]


def _joined_by(mark: str, names: set[str], known_keys: set[str]) -> dict[str, list[str]]:
    """The names that are lists parted by `mark`, each with its parts.

    The mark must somewhere join names that also stand alone, and a list must share a part with
    another cell.
    """
    lists = {
        name: split_list(name, mark)
        for name in names
        if mark in name and label_key(name) not in known_keys and not _WHOLE_NUMBER.fullmatch(name)
    }
    keys = {name: frozenset(map(label_key, parts)) for name, parts in lists.items()}
    alone = known_keys | set(map(label_key, names - lists.keys()))
    if not any(own <= alone for own in keys.values()):
        return {}
    uses = Counter([*alone, *(key for own in set(keys.values()) for key in own)])
    return {name: lists[name] for name, own in keys.items() if any(uses[key] > 1 for key in own)}
