"""The sheet of a round of labelling: new posts above all the rows of the rounds before."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hefspark.aspects.label_file import LabelTable, read_labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.pipeline.sheet_posts import DrawnPost
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.tables import TableInput
from hefspark.tables.sheets import Menu, write_sheet


@dataclass(frozen=True)
class LabelSheet:
    """A label file as its owner keeps it: long or wide, with any columns of their own."""

    columns: Sequence[str] = ("id", "text", "aspect1", "aspect2", "aspect3")
    rows: Sequence[Sequence[str]] = ()
    id_place: int | None = 0
    text_place: int = 1
    aspect_places: Sequence[int] = (2, 3, 4)
    aspects: Sequence[str] = ()

    @classmethod
    def read(cls, given: TableInput, settings: Settings) -> LabelSheet:
        """Read a label file, which must be one that `fit` accepts."""
        used = read_labels(given, settings, LIFE_ASPECTS).aspects
        table, ids, texts, aspects = LabelTable.read(given, settings)
        assert texts is not None
        place = table.columns.index
        places = place(ids.name) if ids else None, place(texts.name)
        rows = [cells for _, cells in table.rows]
        return cls(table.columns, rows, *places, [place(c.name) for _, c in aspects], used)

    @property
    def texts(self) -> list[str]:
        """The texts of all rows, blank ones too: their owner has passed those over."""
        return [row[self.text_place] for row in self.rows]

    @property
    def ids(self) -> set[str]:
        return set() if self.id_place is None else {row[self.id_place] for row in self.rows}

    def write(self, file: Location, posts: Iterable[DrawnPost], aspects: Sequence[str]) -> None:
        """Put posts above the rows. The model's guesses would sway labels, so they stay out."""
        filled = ({self.id_place: post.id, self.text_place: post.text} for post in posts)
        new = [[cells.get(place, "") for place in range(len(self.columns))] for cells in filled]
        menu = Menu(self.aspect_places, list(dict.fromkeys([*aspects, *self.aspects])))
        write_sheet(file, self.columns, [*new, *self.rows], menu)
