"""Which of an input's columns hold which part of a post."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from hefspark.corpus.readers.layouts import LAYOUTS, USUAL_NAMES, ExportLayout
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError, SettingsError
from hefspark.settings.input import InputSettings
from hefspark.tables import names as table_names
from hefspark.tables.layout import plain_name

PRIVACY_FIELDS = ("visibility", "protected", "recipient", "is_public", "audience")
OBJECT = "."  # ends the name of a column that holds an object, whose own fields follow it

_WRAPPERS = ("", "tweet", "post", "status", "data", "datatweet")  # as in `data.text`, `tweet_text`
_ANY_VISIBILITY = re.compile("visibility(type|value|level)?$")  # under whatever object or prefix
_WHOLE_TEXTS = 4  # of the first usual names for the text, any may be the cut one
_ADDED_BY_STAGES = re.compile(
    r"lang|terms|tags|aspects?|model_id|known_terms|topic|kind|post_key|p_.*|_.*", re.I
)

name_key = lru_cache(1 << 14)(table_names.name_key)


class ColumnMap(NamedTuple):
    """The tool that wrote a record, if it is known, and the input's names for each field."""

    layout: ExportLayout | None
    names: dict[str, list[str]]
    wrapper: str = ""


def spelled_out(names: str) -> list[str]:
    """Return the names in a list of `layouts`, with each choice in braces made."""
    if not (choice := re.search(r"\{([^{}]*)\}", names)):
        return names.split()
    if " " in names:
        return [name for part in names.split() for name in spelled_out(part)]
    before, after = names[: choice.start()], names[choice.end() :]
    found = (name for c in choice[1].split(",") for name in spelled_out(before + c + after))
    return list(dict.fromkeys(found))


@lru_cache(None)
def _keys(names: str) -> list[str]:
    return list(dict.fromkeys(map(name_key, spelled_out(names.replace("|", " ")))))


_USUAL_KEYS = {key for names in USUAL_NAMES.values() for key in _keys(names)}
_ALL_KEYS = _USUAL_KEYS.union(
    *(_keys(names) for layout in LAYOUTS for names in (layout.marks, *layout.fields.values()))
)
_KEY_STARTS = {key[:end] for key in _ALL_KEYS for end in range(len(key) + 1)}


def is_wanted(name: str, settings: InputSettings, *, as_object: bool = False) -> bool:
    """Whether a layout or a setting has a use for this column, or for a field within it."""
    key, asked = name_key(name), map(name_key, asked_columns(settings).values())
    known = _KEY_STARTS if as_object else _ALL_KEYS
    is_known = any(key.startswith(w) and key.removeprefix(w) in known for w in _WRAPPERS)
    is_known |= bool(_ANY_VISIBILITY.search(key))
    return is_known or any(other.startswith(key) if as_object else other == key for other in asked)


def is_known_name(name: str, settings: InputSettings) -> bool:
    """Whether a cell with this text speaks for its row being the header."""
    key, asked = name_key(name[:200]), map(plain_name, filter(None, settings.columns.values()))
    is_usual = any(key.startswith(w) and key.removeprefix(w) in _USUAL_KEYS for w in _WRAPPERS)
    return is_usual or (plain_name(name) in asked and not name.isdecimal())


def kept_name(name: str) -> str:
    """Return what an `input.keep` column is called in the output."""
    name = re.sub("[.`]", "_", name)  # Spark would take a dot for a path
    if name.lower() in POST_COLUMNS:
        return name.lower()
    return f"input_{name}" if _ADDED_BY_STAGES.fullmatch(name) else name


def extra_columns(settings: InputSettings) -> dict[str, str]:
    """Return the kept columns beyond the post schema: output name -> the name asked for."""
    unique = {name.lower(): name for name in settings.keep}.values()
    return {kept_name(name): name for name in unique if kept_name(name) not in POST_COLUMNS}


def asked_columns(settings: InputSettings) -> dict[str, str]:
    """Return the names that the settings give for fields, and those to keep, under `keep.`."""
    return settings.columns | {f"keep.{k}": name for k, name in extra_columns(settings).items()}


def map_columns(names: Iterable[str], asked: Mapping[str, str]) -> ColumnMap:
    """Find the layout and each field's columns. `asked` names some; an empty name means none."""
    return _map_columns(tuple(names), tuple(asked.items()))


@lru_cache(4096)
def _map_columns(names: tuple[str, ...], asked: tuple[tuple[str, str], ...]) -> ColumnMap:
    chosen = {field: [found] for field, name in asked if (found := find_column(name, names))}
    chosen |= {field: [] for field, name in asked if not name}
    taken = {found[0] for field, found in chosen.items() if found and field in POST_COLUMNS}
    maps = [_map_within(wrapper, names, taken) for wrapper in _WRAPPERS]
    layout, picked, wrapper = min(filter(None, maps), key=_text_rank)
    if "text" in chosen:  # it is taken as it is
        picked = {f: found for f, found in picked.items() if f not in ("title", "original_text")}
    picked = {field: found for field, found in (picked | chosen).items() if found}
    if picked.get("clock") == picked.get("created_at"):
        picked.pop("clock", None)
    return ColumnMap(layout, picked, wrapper)


def _map_within(wrapper: str, names: tuple[str, ...], taken: Collection[str]) -> ColumnMap | None:
    by_key: dict[str, list[str]] = {}
    inner = [name for name in names if name_key(name).startswith(wrapper)]
    if wrapper and not inner:
        return None
    for name in sorted(inner, key=lambda name: name.startswith("_")):  # `id` before `_id`
        by_key.setdefault(name_key(name).removeprefix(wrapper), []).append(name)
    for name in names if wrapper else ():
        by_key.setdefault(name_key(name), []).append(name)
    # An object is also there if a table has only its fields, as in `public_metrics.like_count`.
    objects = (name[: dot.start()] for name in names for dot in re.finditer(r"\.", name))
    present = by_key.keys() | {name_key(name).removeprefix(wrapper) for name in objects}

    def is_marked(layout: ExportLayout) -> bool:
        return all(not present.isdisjoint(_keys(mark)) for mark in layout.marks.split())

    def found(wanted: str) -> list[str]:
        each = (name for key in _keys(wanted) for name in by_key.get(key, ()))
        return [name for name in each if not name.endswith(OBJECT) and name not in taken]

    layout = next((layout for layout in LAYOUTS if layout.marks and is_marked(layout)), None)
    own = layout.fields if layout else {}
    picked = {}
    for field, usual in USUAL_NAMES.items():
        if field in PRIVACY_FIELDS:
            picked[field] = found(f"{own.get(field, '')} {usual}")
        elif own.get(field) != "":
            whole = " ".join(usual.split()[:_WHOLE_TEXTS]) if field == "text" else ""
            picked[field] = found(own.get(field, whole)) or found(usual)[:1]
    picked["visibility"] += found(" ".join(filter(_ANY_VISIBILITY.search, by_key)))
    return ColumnMap(layout, picked, wrapper)


def _text_rank(columns: ColumnMap) -> float:
    """The lower, the surer it is that the map has found the text."""
    texts, usual = columns.names.get("text"), _keys(USUAL_NAMES["text"])
    key = name_key(texts[0]).removeprefix(columns.wrapper) if texts else ""
    if columns.layout:
        return -1 if texts else len(usual) - 0.5
    return usual.index(key) if key in usual else len(usual)


def find_column(asked: str, names: Collection[str]) -> str | None:
    """Find the column that a setting means, by its name or else by its position."""
    if asked in names or not asked:
        return asked or None
    found = next(
        (n for n in names if plain_name(n).removesuffix(OBJECT) == plain_name(asked)), None
    )
    outer = [name for name in names if not name.endswith(OBJECT)]
    if found is None and asked.isdecimal() and 0 < int(asked) <= len(outer):
        return outer[int(asked) - 1]
    return found


def require_asked_columns(names: Collection[str], settings: InputSettings) -> None:
    """Refuse a setting that names a column that is in no input."""
    for field, name in asked_columns(settings).items():
        if name and not find_column(name, names):
            setting = "input.keep" if field.startswith("keep.") else f"input.columns.{field}"
            raise InputError(
                f"No input has the column {name!r}; there are {listed(names)}. Correct {setting}."
            )


def require_known_fields(settings: InputSettings) -> None:
    for field in settings.columns.keys() - USUAL_NAMES.keys():
        raise SettingsError(
            f"There is no setting input.columns.{field}. Write input.columns.FIELD=YOUR_COLUMN, "
            f"where FIELD is one of {', '.join(POST_COLUMNS)}."
        )


def listed(names: Collection[str]) -> str:
    shown = [repr(name[:40]) for name in dict.fromkeys(names) if name and name[-1] != OBJECT]
    return ", ".join(shown[:15]) + (" and more" if len(shown) > 15 else "") or "no columns"
