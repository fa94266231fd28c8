"""The 14 life aspects, and their model-written, model-labelled starter posts."""

import csv
import functools
import zlib
from importlib import resources

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.text.language import SUPPORTED

LIFE_ASPECTS = (
    *("Appearance", "Contact", "Disaster", "Eating", "Event", "Expense", "Health", "Hobby"),
    *("Living", "Locality", "Other", "School", "Traffic", "Weather", "Work"),
)


@functools.cache
def starter_labels(languages: tuple[str, ...] = SUPPORTED) -> Labels:
    rows = [row for language in languages for row in _rows(f"posts_{language}.csv")]
    choices = [[Choice("", name, rank) for rank, name in enumerate(r[1:], 1) if name] for r in rows]
    return Labels("the starter set", LIFE_ASPECTS, [LabelledPost(r[0]) for r in rows], choices)


@functools.cache
def starter_version() -> int:
    """A checksum of all that ships. A result that used other data is out of date."""
    files = sorted((resources.files("hefspark.aspects") / "data").iterdir(), key=str)
    return functools.reduce(lambda so_far, file: zlib.crc32(file.read_bytes(), so_far), files, 0)


def _rows(name: str) -> list[list[str]]:
    text = (resources.files("hefspark.aspects") / "data" / name).read_text("utf-8")
    return list(csv.reader(text.splitlines()))[1:]
