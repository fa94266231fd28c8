"""The tables that users bring: entities with aliases, polar words, and labelled snapshots."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from zoneinfo import ZoneInfo

from hefspark.errors import InputError, LabelError
from hefspark.pipeline.events.gazetteer import spelling_key
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.tables import Table, plain_name, read_table
from hefspark.tables.dates import AmbiguousDateError, infer_day_first, parse_date

_ENTITY = ("entity", "entities", "name", "names", "エンティティ", "名前", "名称")
_ALIASES = ("aliases", "alias", "別名")
_WORD = ("word", "term", "単語", "語")
_POLARITY = ("polarity", "sentiment", "score", "極性")
_DAY = ("day", "period", "date", "日付")
_LABEL = ("label", "event", "is_event", "ラベル")
_ALIAS_SEPARATOR = re.compile(r"[|;,、，；｜\n]")
_SIGNS = {"positive": 1, "pos": 1, "+": 1, "p": 1, "negative": -1, "neg": -1, "-": -1, "n": -1}
_SIGNS |= {"neutral": 0, "ポジティブ": 1, "ネガティブ": -1, "中立": 0}
_LABELS = dict.fromkeys(("1", "true", "yes", "y", "event", "はい"), 1)
_LABELS |= dict.fromkeys(("0", "false", "no", "n", "non-event", "not event", "いいえ"), 0)


def read_entities(file: Location, settings: Settings) -> dict[str, str]:
    """The entity of each listed spelling. A list of one column needs no header."""
    table = read_table(file, settings, expect=(*_ENTITY, *_ALIASES))
    names = [re.sub(r"[\s_]*\d+$", "", plain_name(column)) for column in table.columns]
    rows = table.rows
    if len(names) == 1 and names[0] not in (*_ENTITY, *_ALIASES):
        rows, names = [(1, table.columns), *rows], ["entity"]
    entity_at = _column(file, names, _ENTITY)
    alias_places = [at for at, name in enumerate(names) if name in _ALIASES]
    owners: dict[str, tuple[str, str]] = {}
    for number, cells in rows:
        entity = unicodedata.normalize("NFC", " ".join(cells[entity_at].split()))
        if not spelling_key(entity):
            raise InputError(f"{file}, row {number}: {entity!r} is no name. Fill in the entity.")
        entity = (
            owners.get(spelling_key(entity), ("", ""))[1] if _is_own(owners, entity) else entity
        )
        listed = (part for at in alias_places for part in _ALIAS_SEPARATOR.split(cells[at]))
        for alias in (entity, *filter(spelling_key, map(str.strip, listed))):
            owner = owners.setdefault(spelling_key(alias), (alias, entity))[1]
            if owner != entity:
                raise InputError(
                    f"{file}, row {number}: {alias!r} stands for both {owner} and {entity}. "
                    "Keep it for one of them."
                )
    if not owners:
        raise InputError(f"{file} lists no entity. Put one on each row.")
    return dict(owners.values())


def _is_own(owners: Mapping[str, tuple[str, str]], entity: str) -> bool:
    """Whether an earlier row has this entity, perhaps in another letter case."""
    key = spelling_key(entity)
    return key in owners and spelling_key(owners[key][1]) == key


def read_polar_words(file: Location, settings: Settings) -> dict[str, int]:
    table = read_table(file, settings, expect=(*_WORD, *_POLARITY))
    signs = {}
    for number, (word, value) in _cells(file, table, _WORD, _POLARITY):
        sign = _SIGNS.get(plain_name(value))
        if sign is None and (amount := _number(value)) is not None:
            sign = (amount > 0) - (amount < 0)
        if sign is None or not word:
            raise InputError(
                f"{file}, row {number}: cannot use {word!r} with the polarity {value!r}. "
                "Give a word and positive, negative, neutral or a number."
            )
        signs[plain_name(word)] = sign
    if not signs:
        raise InputError(f"{file} lists no word. Put one on each row, with its polarity.")
    return signs


def read_labels(file: Location, settings: Settings) -> list[tuple[str, date, int]]:
    """Entity, day and 1 or 0. Rows with no label yet are passed over."""
    table = read_table(file, settings, expect=(*_ENTITY, *_DAY, *_LABEL))
    rows = [row for row in _cells(file, table, _ENTITY, _DAY, _LABEL) if row[1][2]]
    zone, day_first = ZoneInfo(settings.time_zone), settings.input.day_first
    if day_first is None:
        day_first = infer_day_first(cells[1] for _, cells in rows)
    labels = []
    for number, (entity, day, value) in rows:
        where = f"{file}, row {number}"
        label = _LABELS.get(plain_name(value), _number(value))
        if not entity:
            raise LabelError(f"{where} has a label but no entity. Fill it in.")
        if label not in (0, 1):
            raise LabelError(f"{where}: the label is {value!r}. Write 1 for an event, else 0.")
        try:
            moment = parse_date(day, zone, day_first)
        except AmbiguousDateError:
            raise AmbiguousDateError(day, where) from None
        except ValueError:
            moment = None
        if moment is None:
            raise LabelError(f"{where}: {day!r} is no day. Write it as 2024-01-31.")
        labels.append((entity, moment.date(), int(label)))
    return labels


def _number(value: str) -> float | None:
    text = plain_name(value).replace("−", "-").replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) else None


def _cells(file: Location, table: Table, *wanted: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    names = [plain_name(column) for column in table.columns]
    places = [_column(file, names, choices) for choices in wanted]
    return ((number, [cells[at] for at in places]) for number, cells in table.rows)


def _column(file: Location, names: list[str], choices: Sequence[str]) -> int:
    for choice in choices:
        if choice in names:
            return names.index(choice)
    raise InputError(
        f"{file} has no column {choices[0]!r}; it has {', '.join(names[:8])}. "
        f"Put {choices[0]} in the header row."
    )
