"""Label files, long or wide, and the checks that catch a misspelt aspect."""

from __future__ import annotations

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.errors import LabelError
from hefspark.model.columns import column_name
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.tables import (
    Column,
    Table,
    TableInput,
    label_key,
    plain_name,
    read_table,
    split_labels,
)

_TEXT = ("text", "full_text", "tweet", "post", "content", "本文", "テキスト", "投稿", "ツイート")
_ID = ("id", "id_str", "post_id", "tweet_id")
_ANNOTATOR = ("annotator", "labeler", "labeller", "rater", "coder", "評価者", "作業者")
ASPECT_NAMES = (
    *("aspect", "aspects", "label", "labels", "category"),
    *("局面", "ラベル", "カテゴリ", "分類"),
)
_MAX_ASPECTS = 1000


class LabelTable(NamedTuple):
    """A label file as it stands, and its columns. `aspects` holds each column with its rank."""

    table: Table
    id: Column | None
    text: Column | None
    aspects: list[tuple[int, Column]]

    @classmethod
    def read(cls, given: TableInput, settings: Settings) -> LabelTable:
        text_names = (settings.input.columns.get("text", "text"), *_TEXT)
        table = read_table(given, settings, expect=(*text_names, *ASPECT_NAMES), what="label file")
        return cls(table, table.find(*_ID), table.find(*text_names), table.numbered(*ASPECT_NAMES))


def read_labels(
    given: TableInput, settings: Settings, known_aspects: Sequence[str] = (), *, by_id: bool = False
) -> Labels:
    """Read a label file or DataFrame. Aspects are spelled as in `known_aspects`.

    With `by_id`, every post needs an exact id and may lack its text.
    """
    file = LabelTable.read(given, settings)
    source = file.table.source
    by_post: dict[tuple[str | None, str], tuple[LabelledPost, list[Choice]]] = {}
    first_rows: dict[str, int] = {}
    for post, choice in _choices(file, known_aspects, by_id):
        # Ids may restart, so the text must agree too, but not in how it was typed or pasted.
        wording = "".join(plain_name(post.text).split()) if post.id else post.text
        by_post.setdefault((post.id, wording), (post, []))[1].append(choice)
        first_rows.setdefault(choice.aspect, post.row)
    if not by_post:
        raise LabelError(f"No row of {source} has an aspect. Fill in the aspect column.")
    posts, written = zip(*by_post.values(), strict=True)
    choices = [*map(_ranked_from_one, written)]
    uses = Counter(aspect for cs in choices for aspect in {choice.aspect for choice in cs})
    _check_aspects(uses, first_rows, known_aspects, source)
    return Labels(source, tuple(sorted(uses, key=str.lower)), posts, choices)


def _choices(
    file: LabelTable, known_aspects: Sequence[str], by_id: bool
) -> Iterator[tuple[LabelledPost, Choice]]:
    table, count = file.table, len(file.table.rows)
    needed, posts_column = ("id", file.id) if by_id else ("text", file.text)
    if posts_column is None or not file.aspects:
        raise LabelError(
            f"{table.source} has no {'aspect' if posts_column else needed} column, only "
            f"{table.listed}. It needs `{needed}`, and `aspect` or `aspect1`, `aspect2`..."
        )
    ids, texts, folds, annotators = (
        column.cells if column else [""] * count
        for column in (file.id, file.text, table.find("fold"), table.find(*_ANNOTATOR))
    )
    if by_id:
        ids = [post_id or "" for post_id in posts_column.ids()]
    ranks: Sequence[int | None] = [None] * count
    if len(file.aspects) == 1 and (rank_column := table.find("rank", "順位")):
        ranks = rank_column.parsed(_rank, "a whole number: 1, 2, 3...")
    named = split_labels([c for _, column in file.aspects for c in column.cells], known_aspects)
    spellings: dict[str, str] = {}
    for at, (row, _) in enumerate(table.rows):
        post = LabelledPost(texts[at], ids[at] or None, row, folds[at] or None)
        annotator = spellings.setdefault(label_key(annotators[at]), annotators[at])
        for (rank, _), aspects in zip(file.aspects, named[at::count], strict=True):
            if aspects and not (post.id if by_id else post.text):
                place = posts_column.place(at)
                raise LabelError(f"{place}: an aspect but no {needed}. Add it or drop the row.")
            yield from ((post, Choice(annotator, aspect, ranks[at] or rank)) for aspect in aspects)


def _rank(cell: str) -> int:
    rank = float(re.sub("(st|nd|rd|th|位)$", "", cell).replace(",", "."))
    if rank < 1 or not rank.is_integer():
        raise ValueError(cell)
    return int(rank)


def _ranked_from_one(choices: Iterable[Choice]) -> list[Choice]:
    """Each annotator names an aspect once, and their best rank is 1."""
    ranks: dict[str, dict[str, int]] = defaultdict(dict)
    for annotator, aspect, rank in sorted(choices):
        ranks[annotator].setdefault(aspect, rank)
    return [
        Choice(annotator, aspect, rank - min(chosen.values()) + 1)
        for annotator, chosen in ranks.items()
        for aspect, rank in chosen.items()
    ]


def _check_aspects(
    uses: Counter[str], rows: dict[str, int], known: Sequence[str], source: str
) -> None:
    if len(uses) > _MAX_ASPECTS:
        raise LabelError(
            f"{source} has {len(uses):,} aspects, over the limit of {_MAX_ASPECTS:,}. "
            "Check that the aspect column holds names, not text."
        )
    columns: dict[str, str] = {}
    for aspect, count in uses.most_common():
        place = f"{source}, row {rows[aspect]}"
        if (twin := columns.setdefault(column_name(aspect), aspect)) != aspect:
            raise LabelError(f"{place}: {aspect!r} is nearly {twin!r}. Spell them alike or apart.")
        commoner = [*known, *(other for other in uses if uses[other] >= 3 * count)]
        meant = None if aspect in known else _closest(aspect, commoner)
        if meant and count <= 2:
            raise LabelError(
                f"{place}: the aspect {aspect!r} looks like a typo for {meant!r}. Correct it, or "
                "label three posts with it if it is an aspect of its own."
            )
        if meant:
            log.warning("%s: is the aspect %r meant to be %r?", place, aspect, meant)
        elif count == 1 and aspect not in known:
            log.warning("%s: the aspect %r has one post only. Label more with it.", place, aspect)


def _closest(aspect: str, others: Sequence[str]) -> str | None:
    # Names that differ only in a number, such as age1 and age2, are meant.
    bare = re.sub(r"\d", "", label_key(aspect))
    candidates = {
        label_key(name): name for name in others if re.sub(r"\d", "", label_key(name)) != bare
    }
    close = difflib.get_close_matches(label_key(aspect), candidates, n=1, cutoff=0.75)
    return candidates[close[0]] if close else None
