"""Labelled posts, read on the driver so that what is wrong shows before Spark starts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from hefspark.classify.examples import MAX_POSTS, Example, Examples
from hefspark.corpus.readers import Inputs, find_inputs, posts_on_driver
from hefspark.corpus.readers.columns import kept_name
from hefspark.corpus.source import PostInput, PostSource
from hefspark.corpus.stored import POSTS, Corpus
from hefspark.errors import LabelError
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.store.parquet import write_any_frame
from hefspark.tables import label_key, name_key, plain_name, split_labels
from hefspark.tables.column import BOOLEANS
from hefspark.tables.frames import cell_text

# Best first. Each may be numbered, as label1 and label2.
_LABEL_NAMES = "labels? class(?:es)? categor(?:y|ies) target aspects? ラベル カテゴリー? 分類 正解"
_IS_TEST = dict.fromkeys(("test", "テスト"), True) | dict.fromkeys(
    ("train", "training", "val", "valid", "validation", "dev", "学習", "訓練", "検証"), False
)
_TICKS = {**BOOLEANS, "p": True, "": False}  # p and n stand for positive and negative
_MAX_BYTES = 150 << 20
_LEAST_SHARE_WITH_SEVERAL = 0.05  # under it, rows that disagree are slips and not a long table


@dataclass(frozen=True)
class Columns:
    """The user's names. With no `labels` they are looked for, and with no `group` the author."""

    labels: Sequence[str] = ()
    group: str | None = None
    split: str | None = None


class LabelledPosts(NamedTuple):
    examples: Examples
    rows: int
    unlabelled: int = 0
    grouped_by: str | None = None
    screen_names: Collection[str] = ()


def find_labelled_posts(inputs: PostInput, settings: Settings) -> PostSource:
    """Check the inputs. Training uses no dates, so it need not ask what 01/02/2024 means."""
    return PostSource.find(inputs, _with_input(settings, day_first=True, year_first=False))


def read_labelled_posts(source: PostSource, columns: Columns, scratch: Location) -> LabelledPosts:
    """Read posts as every command does, with their label, group and split columns."""
    settings, inputs = source.settings, _as_files(source, scratch)
    where = source.named[0] if source.named else "The DataFrame"
    labels = [_column(name, inputs.names, where, "--label") for name in columns.labels]
    labels = labels or _usual_labels(inputs.names, where)
    group = columns.group and _column(columns.group, inputs.names, where, "--group")
    split = columns.split and _column(columns.split, inputs.names, where, "--split")
    table = _read(inputs, [*labels, *filter(None, (group, split))], settings)
    authors = table["user_id"].where(table["user_id"] != "", table["screen_name"])
    groups = table[kept_name(group)] if group else authors
    sides = _test_flags(table, kept_name(split)) if split else [None] * len(table)
    rows = [
        Example(post_id or None, text, (), label_key(own) or None, is_test)
        for post_id, text, own, is_test in zip(
            table["id"], table["text"], groups, sides, strict=True
        )
    ]
    cells = {name: table[kept_name(name)].tolist() for name in labels}
    posts, multi_label = _labelled(rows, cells, settings.classify.multi_label)
    labelled = [post for post in posts if post.labels or multi_label]
    if not any(post.labels for post in labelled):
        raise LabelError(f"No row of {where} has a label. Fill them in, or use --label.")
    least = 2 * settings.classify.folds
    if not group and not _has_enough_authors(labelled, least):
        log.warning("A label has under %d authors, so posts are not split by author", least)
        labelled = [post._replace(group=None) for post in labelled]
    examples, unlabelled = (
        Examples.of(labelled, multi_label, least),
        sum(not p.labels for p in posts),
    )
    grouped_by = (columns.group or "author") if any(post.group for post in labelled) else None
    return LabelledPosts(examples, len(rows), unlabelled, grouped_by, set(table["screen_name"]))


def _as_files(source: PostSource, scratch: Location) -> Inputs:
    if isinstance(source.found, Inputs):
        return source.found
    if isinstance(source.found, Corpus):
        return find_inputs([(source.found.folder / POSTS).path], source.settings)
    write_any_frame(source.found, scratch / "DataFrame")
    return find_inputs([(scratch / "DataFrame").path], source.settings)


def _read(inputs: Inputs, kept: list[str], settings: Settings) -> pd.DataFrame:
    """The columns that training needs, as text, and each post's `_file` and `_row`."""
    names = ("id", "text", "user_id", "screen_name", "_file", "_row", *map(kept_name, kept))
    cells: dict[str, list[str]] = {name: [] for name in names}
    size = 0
    for batch in posts_on_driver(inputs, _with_input(settings, keep=kept)):
        for name, column in cells.items():
            values = batch[name].to_pylist() if name in batch.schema.names else [None] * len(batch)
            column += (cell_text(value).strip() for value in values)
        size += sum(batch[name].nbytes for name in names if name in batch.schema.names)
        if len(cells["text"]) > MAX_POSTS or size > _MAX_BYTES:
            raise LabelError(
                f"{cells['_file'][-1]} takes the labelled posts past the limit of {MAX_POSTS:,} "
                f"rows or {_MAX_BYTES >> 20} MB. Use a sample."
            )
    return pd.DataFrame(cells, dtype=object)


def _with_input(settings: Settings, **changes: object) -> Settings:
    return settings.model_copy(update={"input": settings.input.model_copy(update=changes)})


def _column(asked: str, names: Sequence[str], where: object, flag: str) -> str:
    found = next((name for name in names if plain_name(name) == plain_name(asked)), None)
    if found is None:
        raise LabelError(f"{where} has no column {asked!r}, only {_some(names)}. Correct {flag}.")
    if fields := [name for name in names if name.startswith(f"{found}.")]:
        raise LabelError(f"{found} in {where} is an object. Give {flag} one of {_some(fields)}.")
    return found


def _usual_labels(names: Sequence[str], where: object) -> list[str]:
    for usual in _LABEL_NAMES.split():
        if found := [name for name in names if re.fullmatch(rf"{usual}\d*", name_key(name))]:
            return found
    raise LabelError(f"{where} has no label column, only {_some(names)}. Name it with --label.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:25])


def _test_flags(table: pd.DataFrame, name: str) -> list[bool]:
    flags = table[name].map(label_key).map(_IS_TEST)
    if flags.isna().any():
        file, row, side = table.loc[flags.isna().idxmax(), ["_file", "_row", name]]
        raise LabelError(
            f"{file}, row {row}: the split {side[:40]!r} is neither train nor test. Correct it."
        )
    return flags.tolist()


def _labelled(
    rows: list[Example], cells: dict[str, list[str]], multi_label: bool | None
) -> tuple[list[Example], bool]:
    """The posts with the labels of their `cells`, and whether one may have several."""
    every = [cell for column in cells.values() for cell in column]
    if len(cells) > 1 and set(map(label_key, set(every))) <= _TICKS.keys():  # a column a label
        ticked = [name * _TICKS[label_key(c)] for name, column in cells.items() for c in column]
        named, multi_label = split_labels(ticked, several=False), multi_label is not False
    else:
        named = split_labels(every, several=multi_label)
    labels = [{label for own in named[at :: len(rows)] for label in own} for at in range(len(rows))]
    merged: dict[Example, set[str]] = {}
    for row, own in zip(rows, labels, strict=True):
        merged.setdefault(row, set()).update(own)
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
    return [row._replace(labels=(*own,)) for row, own in zip(rows, labels, strict=True)], False


def _has_enough_authors(posts: Sequence[Example], least: int) -> bool:
    """Whether a split by author keeps every label that a split by post would."""
    authors: dict[str, list[object]] = {}
    for post in posts:
        for label in post.labels:
            authors.setdefault(label, []).append(post.group or post)
    return all(len(set(own)) >= least for own in authors.values() if len(own) >= least)
