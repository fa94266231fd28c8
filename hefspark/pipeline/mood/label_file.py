"""Reading posts that are labelled with their moods. No Spark."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from hefspark.errors import InputError
from hefspark.pipeline.mood.lexicon import MAX_MOODS, MOODS, NO_MOOD
from hefspark.settings import Settings
from hefspark.tables import Column, Table, TableInput, plain_name, read_table
from hefspark.tables.column import BOOLEANS
from hefspark.text.mask import as_text_array
from hefspark.text.same_post import post_numbers

_TEXT_COLUMNS = ("text", "full_text", "tweet", "post", "sentence", "content", "本文", "テキスト")
_MOOD_COLUMNS = ("moods", "mood", "emotions", "emotion", "labels", "label", "感情", "気分")
_OTHER_NAMES = {
    **dict.fromkeys(("neutral", "no mood", "no emotion", "-", "なし", "中立"), NO_MOOD),
    **{"喜び": "joy", "悲しみ": "sadness", "怒り": "anger", "恐れ": "fear"},
}
_LEAST_POSTS, _MAX_POSTS = 20, 200_000


class MoodLabels(NamedTuple):
    moods: tuple[str, ...]
    texts: pa.Array
    strengths: np.ndarray  # (posts, moods) the share of a post's rows that give it the mood


def read_mood_labels(given: TableInput, settings: Settings) -> MoodLabels:
    """Read `text`, and `moods` or a column for each mood. The rows of one post are averaged."""
    table = read_table(given, settings, expect=(*_TEXT_COLUMNS, *_MOOD_COLUMNS), what="labels")
    table = table.filled(table.require(*_TEXT_COLUMNS))
    if not _LEAST_POSTS <= len(table.rows) <= _MAX_POSTS:
        raise InputError(
            f"{table.source} has {len(table.rows):,} posts with a text. Label from {_LEAST_POSTS} "
            f"to {_MAX_POSTS:,}; some hundreds are a good start."
        )
    marks, texts = _marks(table), as_text_array(table.require(*_TEXT_COLUMNS).cells)
    posts = marks.assign(_row=range(len(marks))).groupby(np.asarray(post_numbers(texts)))
    strengths = posts.mean()[marks.columns].to_numpy(np.float32)
    return MoodLabels(tuple(marks), texts.take(posts["_row"].first().to_numpy()), strengths)


def _marks(table: Table) -> pd.DataFrame:
    """(rows, moods) of booleans, with the usual moods first."""
    if listed := [column for _, column in table.numbered(*_MOOD_COLUMNS)]:
        cells = zip(*(column.labels(MOODS) for column in listed), strict=True)
        rows = [{_name(label) for labels in row for label in labels} for row in cells]
        names = sorted(set().union(*rows) - {NO_MOOD})
    else:
        named = {_name(name): table.column(at) for at, name in enumerate(table.columns)}
        names = [mood for mood in MOODS if mood in named]
    if not 0 < len(names) <= MAX_MOODS or any(map(str.isdecimal, names)):
        raise InputError(
            f"{table.source} names the moods {', '.join(names[:20]) or '(none)'}. Give it a column "
            f"`moods` with 1 to {MAX_MOODS} names such as joy, or columns of 0 and 1 called "
            f"{', '.join(MOODS)}."
        )
    names.sort(key=[*MOODS, *names].index)
    if listed:
        return pd.DataFrame({name: [name in row for row in rows] for name in names})
    return pd.DataFrame({name: _is_marked(named[name]) for name in names})


def _is_marked(column: Column) -> list[bool]:
    def parse(cell: str) -> bool:
        return BOOLEANS[cell.lower()] if cell.lower() in BOOLEANS else float(cell) > 0

    return list(map(bool, column.parsed(parse, "0 or 1, or a strength that is 0 for none")))


def _name(label: str) -> str:
    return _OTHER_NAMES.get(plain_name(label), plain_name(label))
