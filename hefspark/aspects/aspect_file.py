"""The table in which users name their own aspects, with keywords or a description."""

from __future__ import annotations

from typing import NamedTuple

from hefspark.aspects.label_file import ASPECT_NAMES
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.errors import LabelError
from hefspark.model.columns import column_name
from hefspark.settings import Settings
from hefspark.tables import TableInput, read_table

OTHER = "Other"

_NAME = (*ASPECT_NAMES, "name", "topic", "名前")
_KEYWORDS = ("keywords", "keyword", "terms", "words", "キーワード", "単語")
_DESCRIPTION = ("description", "definition", "説明", "定義")
_MAX_ASPECTS, _MAX_KEYWORDS = 200, 2_000


class Aspect(NamedTuple):
    name: str
    keywords: tuple[str, ...] = ()
    description: str = ""


def read_aspects(given: TableInput, settings: Settings) -> list[Aspect]:
    """Read the aspects of a file or DataFrame. Rows that name one aspect are merged."""
    expected = (*_NAME, *_KEYWORDS, *_DESCRIPTION)
    table = read_table(given, settings, expect=expected, what="table of aspects")
    names, described = table.require(*_NAME), table.find(*_DESCRIPTION)
    listed = table.find(*_KEYWORDS) if described else table.require(*_KEYWORDS)
    usual = {column_name(name): name for name in LIFE_ASPECTS}
    keywords = listed.lists() if listed else [()] * len(names.cells)
    descriptions = described.cells if described else [""] * len(names.cells)
    aspects: dict[str, Aspect] = {}
    for at, (name, words, text) in enumerate(zip(names.cells, keywords, descriptions, strict=True)):
        if not name and (words or text):
            raise LabelError(f"{names.place(at)} is empty. Name the aspect, or drop the row.")
        if name:
            key = column_name(name)
            before = aspects.get(key, Aspect(usual.get(key, name)))
            merged = tuple(dict.fromkeys((*before.keywords, *words)))
            aspects[key] = Aspect(before.name, merged, f"{before.description} {text}".strip())
    _check(list(aspects.values()), table.source)
    return list(aspects.values())


def _check(aspects: list[Aspect], source: str) -> None:
    if all(aspect.name == OTHER for aspect in aspects):
        raise LabelError(f"{source} names no aspect. Add a row with an aspect and its keywords.")
    if len(aspects) > _MAX_ASPECTS or sum(len(a.keywords) for a in aspects) > _MAX_KEYWORDS:
        raise LabelError(
            f"{source} is over the limit of {_MAX_ASPECTS} aspects or {_MAX_KEYWORDS:,} keywords. "
            "Check that it is not a file of labelled posts, which goes to --labels."
        )
