"""The tables that users bring: entities with aliases, polar words, and labelled snapshots."""

import unicodedata
from datetime import date
from typing import NamedTuple

from hefspark.errors import InputError, LabelError
from hefspark.pipeline.events.detector import require_both_labels
from hefspark.pipeline.events.gazetteer import spelling_key
from hefspark.settings import Settings
from hefspark.tables import TableInput, plain_name, read_table

_ENTITY = ("entity", "entities", "name", "names", "エンティティ", "名前", "名称")
_ALIASES = ("aliases", "alias", "別名")
_WORD = ("word", "term", "単語", "語")
_POLARITY = ("polarity", "sentiment", "score", "極性")
_DAY = ("day", "period", "date", "日付")
_LABEL = ("label", "is_event", "event", "ラベル")
_SIGNS = {"positive": 1, "pos": 1, "+": 1, "p": 1, "negative": -1, "neg": -1, "-": -1, "n": -1}
_SIGNS |= {"neutral": 0, "ポジティブ": 1, "ネガティブ": -1, "中立": 0}
_EVENT_WORDS = {"event": True, "non-event": False, "not event": False}


class Label(NamedTuple):
    entity: str
    day: date
    label: int


def read_entities(given: TableInput, settings: Settings) -> dict[str, str]:
    """Read the entity of each listed spelling. A list of one column needs no header."""
    expected = (*_ENTITY, *_ALIASES)
    table = read_table(given, settings, expect=expected, what="entities", headerless=True)
    is_list = not table.has_header and len(table.columns) == 1
    names = table.column(0) if is_list else table.require(*_ENTITY)
    alias_lists = [column.lists() for _, column in table.numbered(*_ALIASES)]
    owners: dict[str, tuple[str, str]] = {}
    for at, cell in enumerate(names.cells):
        entity = unicodedata.normalize("NFC", " ".join(cell.split()))
        if not (key := spelling_key(entity)):
            raise InputError(f"{names.place(at)}: {entity!r} is no name. Fill in the entity.")
        if key in owners and spelling_key(owners[key][1]) == key:
            entity = owners[key][1]  # an earlier row has it, perhaps in another letter case
        aliases = (alias for lists in alias_lists for alias in lists[at] if spelling_key(alias))
        for alias in (entity, *aliases):
            owner = owners.setdefault(spelling_key(alias), (alias, entity))[1]
            if owner != entity:
                raise InputError(
                    f"{names.place(at)}: {alias!r} stands for both {owner} and {entity}. "
                    "Keep it for one of them."
                )
    if not owners:
        raise InputError(f"{table.source} lists no entity. Put one on each row.")
    return dict(owners.values())


def read_polar_words(given: TableInput, settings: Settings) -> dict[str, int]:
    """Read each word's sign: 1, -1 or 0."""
    table = read_table(given, settings, expect=(*_WORD, *_POLARITY), what="lexicon")
    words, wanted = table.require(*_WORD), "positive, negative, neutral or a number"
    signs = {}
    for at, sign in enumerate(table.require(*_POLARITY).parsed(_sign, wanted, missing=())):
        if not words.cells[at]:
            raise InputError(f"{words.place(at)} has a polarity but no word. Fill it in.")
        signs[plain_name(words.cells[at])] = sign or 0
    if not signs:
        raise InputError(f"{table.source} lists no word. Put one on each row, with its polarity.")
    return signs


def _sign(cell: str) -> int:
    if cell.lower() in _SIGNS:
        return _SIGNS[cell.lower()]
    amount = float(cell.replace("−", "-").replace(",", "."))
    return int(amount and amount / abs(amount))  # which refuses NaN


def read_labels(given: TableInput, settings: Settings) -> list[Label]:
    """Read labelled snapshots. Rows with no label yet are passed over."""
    table = read_table(given, settings, expect=(*_ENTITY, *_DAY, *_LABEL), what="labels")
    table = table.filled(table.require(*_LABEL))
    entities, days = table.require(*_ENTITY), table.require(*_DAY).dates()
    labels = []
    for at, is_event in enumerate(table.require(*_LABEL).booleans(also=_EVENT_WORDS)):
        if is_event is None:
            continue
        if not (entities.cells[at] and (day := days[at])):
            raise LabelError(f"{entities.place(at)} has a label but no entity or day. Fill it in.")
        labels.append(Label(entities.cells[at], day.date(), int(is_event)))
    require_both_labels([one.label for one in labels], f"{table.source} has")
    return labels
