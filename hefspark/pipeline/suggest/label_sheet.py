"""The sheet of a round of labelling: new posts above all the rows of the rounds before."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.tables import plain_name, read_table
from hefspark.tables.sheets import Menu, write_sheet

_ASPECT_COLUMN = re.compile(r"(aspect|label)[\s_-]*\d*")


@dataclass(frozen=True)
class LabelSheet:
    """A label file as its owner keeps it: long or wide, with any columns of their own."""

    columns: Sequence[str] = ("id", "text", "aspect1", "aspect2", "aspect3")
    rows: Sequence[Sequence[str]] = ()
    id_place: int | None = 0
    text_place: int = 1
    aspects: Sequence[str] = ()

    @classmethod
    def read(cls, file: Location, settings: Settings) -> LabelSheet:
        labels = read_labels(file, settings, LIFE_ASPECTS)
        table = read_table(file, settings, expect=("id", "text", "aspect", "aspect1", "label"))
        # Whatever their names, the columns are those where the reader found this post.
        post = next((post for post in labels.posts if post.id), labels.posts[0])
        cells = dict(table.rows)[post.row]
        places = (cells.index(post.id) if post.id else None, cells.index(post.text))
        return cls(table.columns, [cells for _, cells in table.rows], *places, labels.aspects)

    @property
    def texts(self) -> list[str]:
        """Those of rows left blank too: their owner has passed them over."""
        return list(dict.fromkeys(row[self.text_place] for row in self.rows))

    def write(
        self, file: Location, posts: Iterable[tuple[str, str]], aspects: Sequence[str]
    ) -> None:
        """`posts` are ids and texts. The model's guesses stay out, as they would sway labels."""
        places = range(len(self.columns))
        new = [
            [{self.id_place: post_id, self.text_place: text}.get(place, "") for place in places]
            for post_id, text in posts
        ]
        offering = [p for p in places if _ASPECT_COLUMN.fullmatch(plain_name(self.columns[p]))]
        menu = Menu(offering, list(dict.fromkeys([*aspects, *self.aspects])))
        write_sheet(file, self.columns, [*new, *self.rows], menu if offering else None)
