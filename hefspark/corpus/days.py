"""Day partitions: the range that a run is for, and the parts that a table is stored in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from hefspark.corpus.periods import parse_day
from hefspark.errors import SettingsError
from hefspark.store.manifest import Manifest
from hefspark.store.output import DAY_PARTS

DAY, ARRIVAL, POST_KEY = "day", "arrival", "post_key"
ON_TIME, LATE, UNDATED = "on_time", "late", "undated"
WITHDRAWN = "withdrawn"
"""The table of the ids that delete notices have named."""


class Part(NamedTuple):
    """The posts of a day that first came with its own run, with another day's, or with no time."""

    day: str
    arrival: str

    def __str__(self) -> str:
        return f"{DAY}={self.day}/{ARRIVAL}={self.arrival}"

    @classmethod
    def parse(cls, path: str) -> Part:
        """The part that a path inside the table belongs to."""
        return cls(*(name.partition("=")[2] for name in path.split("/")[:2]))


@dataclass(frozen=True)
class PartEntry:
    """What the manifest says of a part. `added_on` holds the days whose runs gave it posts."""

    id: str
    bytes: int
    counts: dict[str, int]
    added_on: list[str]


Parts = dict[Part, PartEntry]


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included, as ISO dates."""

    first: str
    last: str

    @classmethod
    def parse(cls, first: str | date | None, last: str | date | None) -> Days | None:
        """Read --from and --to, of which both or neither must be given."""
        if first is None and last is None:
            return None
        if first is None or last is None:
            raise SettingsError("--from and --to go together. For one day, give it to both.")
        days = cls(parse_day(first, "--from").isoformat(), parse_day(last, "--to").isoformat())
        if days.first > days.last:
            raise SettingsError(f"--from {first} is after --to {last}. Swap them.")
        return days

    def __contains__(self, day: str) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"


def parts_of(manifest: Manifest) -> Parts:
    """The parts that a manifest lists, which are none unless it is of daily runs."""
    listed = manifest.get(DAY_PARTS) or {}
    return {Part.parse(name): PartEntry(**entry) for name, entry in listed.items()}


def total_counts(parts: Mapping[Part, PartEntry]) -> Counter[str]:
    return sum((Counter(entry.counts) for entry in parts.values()), Counter())


def by_language(counts: Counter[str], name: str) -> dict[str, int]:
    """Gather the counts that are named `name` and then a language, the largest first."""
    named = (pair for pair in counts.most_common() if pair[0].startswith(f"{name} "))
    return {count.removeprefix(f"{name} "): posts for count, posts in named}
