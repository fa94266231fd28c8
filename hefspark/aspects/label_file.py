"""Reading a label file, long or wide, and questioning what looks wrong in it."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.errors import LabelError
from hefspark.model.aspect_model import column_name
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.store.locations import Place, locate
from hefspark.tables import Table, plain_name, read_table

_NAMES = {
    "text": (
        "text",
        "fulltext",
        "tweet",
        "post",
        "content",
        "本文",
        "テキスト",
        "投稿",
        "ツイート",
    ),
    "id": ("id", "idstr", "postid", "tweetid"),
    "annotator": ("annotator", "labeler", "labeller", "rater", "coder", "評価者", "作業者"),
    "rank": ("rank", "順位"),
    "fold": ("fold",),
}
_ASPECT_NAMES = ("aspect", "label", "category", "局面", "ラベル", "カテゴリ", "分類")
_ASPECT_COLUMN = re.compile(f"({'|'.join(_ASPECT_NAMES)})s?(\\d*)")
_SEPARATOR = re.compile(r"\s*[;,|/、]\s*")
_MAX_ASPECTS = 1000


def read_labels(path: Place, settings: Settings, known_aspects: Sequence[str] = ()) -> Labels:
    """Names that differ only in case or spacing are one aspect, spelled as in `known_aspects`."""
    source = locate(path).require_file("label file")
    table = read_table(source, settings, expect=(*_NAMES["text"], *_ASPECT_NAMES))
    by_post: dict[tuple[str | None, str], tuple[LabelledPost, list[Choice]]] = {}
    first_rows: dict[str, int] = {}
    for post, choice in _choices(table, str(source), settings):
        # Ids may restart, so the text must agree too, but not in how it was typed or pasted.
        wording = _key(post.text) if post.id else post.text
        by_post.setdefault((post.id, wording), (post, []))[1].append(choice)
        first_rows.setdefault(choice.aspect, post.row)
    if not by_post:
        raise LabelError(f"No row of {source} has an aspect. Fill in the aspect column.")
    posts, written = zip(*by_post.values(), strict=True)
    spellings = _spellings(Counter(c.aspect for cs in written for c in cs), known_aspects)
    choices = [_ranked_from_one(post_choices, spellings) for post_choices in written]
    rows: dict[str, int] = {}
    for name, row in first_rows.items():
        for aspect in spellings[name]:
            rows.setdefault(aspect, row)
    uses = Counter(aspect for cs in choices for aspect in {choice.aspect for choice in cs})
    _question(uses, rows, known_aspects, str(source))
    return Labels(str(source), tuple(sorted(uses, key=str.lower)), posts, choices)


def _choices(
    table: Table, source: str, settings: Settings
) -> Iterator[tuple[LabelledPost, Choice]]:
    keys = [_key(name) for name in table.columns]
    own_text = _key(settings.input.columns.get("text", "text"))
    names = {**_NAMES, "text": (own_text, *_NAMES["text"])}
    at = {role: next((keys.index(n) for n in ns if n in keys), None) for role, ns in names.items()}
    matches = [
        (place, found) for place, k in enumerate(keys) if (found := _ASPECT_COLUMN.fullmatch(k))
    ]
    family = min((found[1] for _, found in matches), key=_ASPECT_NAMES.index, default=None)
    ranked = sorted((int(found[2] or 1), place) for place, found in matches if found[1] == family)
    if at["text"] is None or not ranked:
        raise LabelError(
            f"{source} has no {'text' if at['text'] is None else 'aspect'} column, only "
            f"{', '.join(table.columns)}. It needs `text`, and `aspect` or `aspect1`, `aspect2`..."
        )
    annotators: dict[str, str] = {}
    for row, cells in table.rows:
        cell = {role: "" if place is None else cells[place].strip() for role, place in at.items()}
        chosen = [(rank, name) for rank, place in ranked if (name := cells[place].strip())]
        if chosen and not cell["text"]:
            raise LabelError(f"{source}, row {row}: an aspect but no text. Add it or drop the row.")
        post = LabelledPost(cell["text"], cell["id"] or None, row, cell["fold"] or None)
        annotator = annotators.setdefault(plain_name(cell["annotator"]), cell["annotator"])
        for rank, name in chosen:
            given = _rank(cell["rank"], f"{source}, row {row}") if cell["rank"] else rank
            yield post, Choice(annotator, name, given if len(ranked) == 1 else rank)


def _rank(cell: str, place: str) -> int:
    found = re.fullmatch(
        r"0*([1-9]\d*)(?:[.,]0*|st|nd|rd|th|位)?", unicodedata.normalize("NFKC", cell)
    )
    if not found:
        raise LabelError(f"{place}: the rank {cell!r} is not a whole number. Use 1, 2, 3...")
    return int(found[1])


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).lower())


def _spellings(written: Counter[str], known: Sequence[str]) -> dict[str, list[str]]:
    """The aspects that each cell means: several where it lists names that also stand alone."""
    usual: dict[str, str] = {}
    for name in (*known, *(name for name, _ in written.most_common())):
        usual.setdefault(_key(name), name)
    spellings = {}
    for name in written:
        parts = [_key(part) for part in _SEPARATOR.split(name) if part]
        is_list = parts and all(part in usual for part in parts)
        spellings[name] = [usual[part] for part in (parts if is_list else [_key(name)])]
    return spellings


def _ranked_from_one(choices: Iterable[Choice], spellings: dict[str, list[str]]) -> list[Choice]:
    """Each annotator names an aspect once, and their best rank is 1."""
    ranks: dict[str, dict[str, int]] = defaultdict(dict)
    for annotator, name, rank in sorted(choices):
        for aspect in spellings[name]:
            ranks[annotator][aspect] = min(rank, ranks[annotator].get(aspect, rank))
    return [
        Choice(annotator, aspect, rank - min(chosen.values()) + 1)
        for annotator, chosen in ranks.items()
        for aspect, rank in chosen.items()
    ]


def _question(uses: Counter[str], rows: dict[str, int], known: Sequence[str], source: str) -> None:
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
    bare = re.sub(r"\d", "", _key(aspect))
    candidates = {_key(name): name for name in others if re.sub(r"\d", "", _key(name)) != bare}
    close = difflib.get_close_matches(_key(aspect), candidates, n=1, cutoff=0.75)
    return candidates[close[0]] if close else None
