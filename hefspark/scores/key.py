"""A table of scores, and what its manifest says about how to read it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from pyspark.sql import Column
from pyspark.sql import functions as F

from hefspark.errors import InputError
from hefspark.model.aspect_model import column_name
from hefspark.spark.batches import column
from hefspark.tables import plain_name


@dataclass(frozen=True)
class ScoreKey:
    aspects: Sequence[str]
    smoothing: float
    time_zone: str

    def share(self, aspect: str) -> Column:
        """The aspect's `p_` column less its smoothing; null for a post that was not scored."""
        even = self.smoothing / len(self.aspects)
        share = (column(column_name(aspect)).cast("double") - even) / (1 - self.smoothing)
        return F.when(share < 0, 0.0).when(share > 1, 1.0).otherwise(share)

    def named(self, names: Sequence[str]) -> list[str]:
        """The aspects that a user means, in any case or width, one by one or with commas."""
        known = {plain_name(aspect): aspect for aspect in self.aspects}
        parts = [p for n in names for p in ([n] if plain_name(n) in known else n.split(","))]
        for part in parts:
            if plain_name(part) not in known:
                close = get_close_matches(plain_name(part), known, n=1)
                remedy = f"Did you mean {known[close[0]]}?" if close else None
                remedy = remedy or f"Choose from {', '.join(self.aspects[:30])}."
                raise InputError(f"--aspect {part!r} is not an aspect of this model. {remedy}")
        return list(dict.fromkeys(known[plain_name(part)] for part in parts))
