"""Reading labelled posts on the driver, so that what is wrong shows before Spark starts."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from hefspark.classify.examples import MAX_POSTS, Example, Examples
from hefspark.classify.label_cells import NO, YES, label_key, labels_of
from hefspark.corpus.readers import Inputs
from hefspark.corpus.readers.columns import name_key, pick_columns
from hefspark.corpus.source import PostSource
from hefspark.corpus.stored import POSTS, Corpus
from hefspark.errors import LabelError
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.tables import plain_name, read_table

# Best first. Each may be numbered, as label1 and label2.
_LABEL_NAMES = "labels? class(?:es)? categor(?:y|ies) target aspects? ラベル カテゴリー? 分類 正解"
_SIDES = {
    True: ("test", "テスト"),
    False: ("train", "training", "val", "valid", "validation", "dev", "学習", "訓練", "検証"),
}
_LEAST_SHARE_WITH_SEVERAL = 0.05  # under it, rows that disagree are slips and not a long table


@dataclass(frozen=True)
class Columns:
    """The user's names. With no `labels` they are looked for, and with no `group` the author."""

    labels: Sequence[str] = ()
    group: str | None = None
    split: str | None = None


class _Row(NamedTuple):
    post: Example  # with no labels yet
    cells: dict[str, str]  # by label column


def read_examples(source: PostSource, columns: Columns) -> tuple[Examples, dict[str, Any]]:
    """The examples, and the account of what was read."""
    settings, rows = source.settings, list[_Row]()
    for file, is_parquet in _files(source):
        rows += _rows(file, is_parquet, columns, settings)
        _require_few(len(rows), file)
    posts, multi_label = _labelled(rows, settings.classify.multi_label)
    labelled = [post for post in posts if post.labels or multi_label]
    if not any(post.labels for post in labelled):
        raise LabelError(f"No row of {source.named[0]} has a label. Fill them in, or use --label.")
    least = 2 * settings.classify.folds
    if columns.group is None and not _has_enough_authors(labelled, least):
        log.warning("A label has under %d authors, so posts are not split by author", least)
        labelled = [post._replace(group=None) for post in labelled]
    is_grouped = any(post.group for post in labelled)
    return Examples.of(labelled, multi_label, least), {
        "rows": len(rows),
        "unlabelled": sum(not post.labels for post in posts),
        "grouped_by": (columns.group or "author") if is_grouped else None,
    }


def _files(source: PostSource) -> list[tuple[Location, bool]]:
    if isinstance(source.found, Corpus):
        files = (info.location for info in (source.found.folder / POSTS).files())
        return [(file, True) for file in files if file.name.endswith(".parquet")]
    if not isinstance(source.found, Inputs):
        raise LabelError("Labelled posts must be in a file or a corpus.")
    found = ((one.file.location, one.format == "parquet") for one in source.found.sources)
    return list(dict.fromkeys(found))


def _require_few(rows: int, file: Location) -> None:
    if rows > MAX_POSTS:
        raise LabelError(f"{file} takes the rows past the limit of {MAX_POSTS:,}. Use a sample.")


def _rows(file: Location, is_parquet: bool, asked: Columns, settings: Settings) -> Iterator[_Row]:
    if is_parquet:
        with file.local_copy() as path:
            _require_few(pq.read_metadata(path).num_rows, file)
            stored = pq.ParquetFile(path).read()
        names = stored.column_names
    else:
        expected = {"text", "label", "labels", "本文", "ラベル", *map(plain_name, asked.labels)}
        table = read_table(file, settings, expect=expected)
        names = table.columns

    def cells(name: str | None) -> list[str]:
        if name is None:
            return [""] * len(numbers)
        if is_parquet:
            return [*map(_as_cell, stored[name].to_pylist())]
        at = names.index(name)
        return [row[at] for _, row in table.rows]

    numbers = range(1, len(stored) + 1) if is_parquet else [number for number, _ in table.rows]
    usual = pick_columns(names, settings.input)
    if "text" not in usual:
        raise LabelError(f"{file} has no text column. Name it: --set input.columns.text=NAME.")
    labels = [_column(n, names, file, "--label") for n in asked.labels] or _usual_labels(
        names, file
    )
    authors: list[Any] = usual.get("user_id") or usual.get("screen_name") or [None]
    group = _column(asked.group, names, file, "--group") if asked.group else authors[0]
    split = _column(asked.split, names, file, "--split") if asked.split else None
    texts = [max(versions, key=len) for versions in zip(*map(cells, usual["text"]), strict=True)]
    own = zip(
        numbers, cells(usual.get("id", [None])[0]), texts, cells(group), cells(split), strict=True
    )
    for (number, post_id, text, group_name, side), *given in zip(
        own, *map(cells, labels), strict=True
    ):
        is_test = _is_test(side, f"{file}, row {number}") if split else None
        post = Example(post_id or None, text, (), label_key(group_name) or None, is_test)
        yield _Row(post, dict(zip(labels, given, strict=True)))


def _as_cell(value: object) -> str:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).strip()


def _column(asked: str, names: Sequence[str], file: Location, flag: str) -> str:
    found = next((name for name in names if plain_name(name) == plain_name(asked)), None)
    if found is None:
        raise LabelError(f"{file} has no column {asked!r}, only {_some(names)}. Correct {flag}.")
    return found


def _usual_labels(names: Sequence[str], file: Location) -> list[str]:
    for usual in _LABEL_NAMES.split():
        if found := [name for name in names if re.fullmatch(rf"{usual}\d*", name_key(name))]:
            return found
    raise LabelError(f"{file} has no label column, only {_some(names)}. Name it with --label.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:25])


def _is_test(side: str, place: str) -> bool:
    for is_test, spellings in _SIDES.items():
        if label_key(side) in spellings:
            return is_test
    raise LabelError(f"{place}: the split {side[:40]!r} is neither train nor test. Correct it.")


def _labelled(rows: list[_Row], multi_label: bool | None) -> tuple[list[Example], bool]:
    """The posts with their labels, and whether one may have several."""
    marks = {label_key(cell) for cell in {cell for row in rows for cell in row.cells.values()}}
    if rows and len(rows[0].cells) > 1 and marks <= YES | NO:  # a column for each label
        ticked = [[name for name, c in row.cells.items() if label_key(c) in YES] for row in rows]
        named = iter(labels_of([name for names in ticked for name in names], multi_label=False))
        labels = [{label for _ in names for label in next(named)} for names in ticked]
        multi_label = multi_label is not False
    else:
        named = iter(labels_of([cell for row in rows for cell in row.cells.values()], multi_label))
        labels = [{label for _ in row.cells for label in next(named)} for row in rows]
    merged: dict[Example, set[str]] = {}
    for row, own in zip(rows, labels, strict=True):
        merged.setdefault(row.post, set()).update(own)
    if multi_label is None:
        several = sum(len(own) > 1 for own in merged.values())
        is_listed = any(len(own) > 1 for own in labels)
        multi_label = is_listed or several > _LEAST_SHARE_WITH_SEVERAL * len(merged)
    if multi_label:
        return [post._replace(labels=tuple(sorted(own))) for post, own in merged.items()], True
    if crowded := next((own for own in labels if len(own) > 1), None):
        raise LabelError(
            f"A post has the labels {_some(sorted(crowded))}. "
            "Keep one, or unset classify.multi_label."
        )
    return [row.post._replace(labels=(*own,)) for row, own in zip(rows, labels, strict=True)], False


def _has_enough_authors(posts: Sequence[Example], least: int) -> bool:
    """Whether a split by author keeps every label that a split by post would."""
    authors: dict[str, list[object]] = {}
    for post in posts:
        for label in post.labels:
            authors.setdefault(label, []).append(post.group or post)
    return all(len(set(own)) >= least for own in authors.values() if len(own) >= least)
