"""Day partitions: the range that a run is for, and the parts that a table is stored in."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from hefspark.errors import SettingsError

DAY, ARRIVAL = "day", "arrival"
ON_TIME, LATE, UNDATED = "on_time", "late", "undated"

Parts = dict[str, dict[str, Any]]
"""In a manifest: each part's folder, with its `id`, `bytes`, `counts` and `added_on` days."""


class Part(NamedTuple):
    """The posts of a day that came with its own run, with another day's, or with no time."""

    day: str
    arrival: str

    def __str__(self) -> str:
        return f"{DAY}={self.day}/{ARRIVAL}={self.arrival}"

    @classmethod
    def parse(cls, folder: str) -> Part:
        return cls(*(name.partition("=")[2] for name in folder.split("/")[-2:]))


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included, as ISO dates."""

    first: str
    last: str

    @classmethod
    def parse(cls, first: str | None, last: str | None) -> Days | None:
        if first is None and last is None:
            return None
        if first is None or last is None:
            raise SettingsError("--from and --to go together. For one day, give it to both.")
        days = cls(_iso("--from", first), _iso("--to", last))
        if days.first > days.last:
            raise SettingsError(f"--from {first} is after --to {last}. Swap them.")
        return days

    def __contains__(self, day: str) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"


def total_counts(parts: Parts) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for part in parts.values():
        totals.update(part["counts"])
    return dict(totals)


def _iso(flag: str, text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise SettingsError(f"{flag} {text} is not a date. Write it as 2026-06-01.") from None
