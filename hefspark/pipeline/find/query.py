"""The posts about some aspects, for an accuracy-oriented reader or an exhaustive one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.model.columns import column_name
from hefspark.scores.filters import has_value
from hefspark.scores.questions import Question
from hefspark.scores.table import Scores

SHARE = "aspect_share"

Reach = Literal["strict", "usual", "broad"] | float
"""How much of a post its aspects must hold: a name, or the least share of one aspect."""

_STRICT_SHARE = 2 / 3
_BROAD_PART_OF_EVEN_SHARE = 1 / 2


class Matches(NamedTuple):
    """The best of the matching rows, and the number of all."""

    best: pa.Table
    total: int


@dataclass(frozen=True)
class AspectQuery:
    """Keeps the rows that are about `aspects`, and adds the share that those hold together."""

    aspects: Sequence[str]
    aspects_in_model: int
    reach: Reach
    needs_all: bool

    def matches(self, scores: Scores) -> Scores:
        listed = ["aspects"] if self.reach in ("strict", "usual") else []
        return scores.then(self, [*map(column_name, self.aspects), *listed], [SHARE])

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        shares = np.array([batch[column_name(a)].to_numpy(False) for a in self.aspects], float)
        if self.reach == "broad":
            passes = shares >= _BROAD_PART_OF_EVEN_SHARE / self.aspects_in_model
        elif isinstance(self.reach, str):
            passes = np.array([has_value([a], batch["aspects"]) for a in self.aspects], bool)
        else:
            passes = shares >= self.reach
        together = shares.sum(axis=0)
        is_match = passes.all(axis=0) if self.needs_all else passes.any(axis=0)
        if self.reach == "strict":
            is_match &= together >= _STRICT_SHARE
        others = batch.select([name for name in batch.schema.names if name != SHARE])
        return others.append_column(SHARE, pa.array(together)).filter(pa.array(is_match))


def best_matches(matches: Scores, columns: Sequence[str], limit: int) -> Matches:
    """The rows with the highest `aspect_share`. Without one, the earliest."""
    first = [(SHARE, "descending")] if SHARE in columns else [("created_at", "ascending")]
    order = [key for key in (*first, ("id", "ascending")) if key[0] in columns]

    def best(table: pa.Table) -> pa.Table:
        chosen = (
            table.take(pc.select_k_unstable(table, limit, order)) if len(table) > limit else table
        )
        return chosen.take(pc.sort_indices(chosen, order))

    def answer(batch: pa.RecordBatch) -> Matches:
        return Matches(best(pa.table(batch.select(list(columns)))), len(batch))

    def combine(parts: Sequence[Matches]) -> Matches:
        tables, totals = zip(*parts, strict=True)
        return Matches(best(pa.concat_tables(tables)), sum(totals))

    return matches.ask(Question(columns, answer, combine))
