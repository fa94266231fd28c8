"""Sums by key, the kind of answer that most questions about scores combine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

AUTHOR = "_author"

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Sums:
    """Rows of keys and of numbers that add up. The last axis of every value is the row."""

    keys: Mapping[str, pa.Array]
    values: Mapping[str, np.ndarray]

    def __len__(self) -> int:
        return next(iter(self.values.values())).shape[-1]

    def __getitem__(self, name: str) -> np.ndarray:
        """A value, or a key that is a number."""
        return self.values[name] if name in self.values else self.keys[name].to_numpy(False)

    def take(self, rows: np.ndarray) -> Sums:
        keys = {name: key.take(rows) for name, key in self.keys.items()}
        return Sums(keys, {name: value[..., rows] for name, value in self.values.items()})

    def by(self, *names: str) -> Sums:
        """Add up the rows that agree in these keys, and drop the other keys."""
        groups, count = group_numbers([self.keys[name] for name in names], len(self))
        examples = np.zeros(count, np.int64)
        examples[groups] = np.arange(len(groups))
        return Sums(
            {name: self.keys[name].take(examples) for name in names},
            {name: add_up(value, groups, count) for name, value in self.values.items()},
        )

    @staticmethod
    def combine(parts: Sequence[Sums]) -> Sums:
        """Add up several, each of which has a key in one row at most."""
        if len(parts) == 1:
            return parts[0]
        keys = {name: pa.concat_arrays([p.keys[name] for p in parts]) for name in parts[0].keys}
        values = {name: np.concatenate([p[name] for p in parts], -1) for name in parts[0].values}
        return Sums(keys, values).by(*keys)


def group_numbers(keys: Sequence[pa.Array], rows: int) -> tuple[np.ndarray, int]:
    """Number the distinct rows of these columns from 0, and count them. Null is a value too."""
    groups, count = np.zeros(rows, np.int64), min(rows, 1)
    for key in keys:
        coded = key.dictionary_encode(null_encoding="encode")
        if count > 1:
            pairs = groups * len(coded.dictionary) + coded.indices.to_numpy()
            coded = pa.array(pairs).dictionary_encode()
        groups, count = coded.indices.to_numpy().astype(np.int64), len(coded.dictionary)
    return groups, count


def add_up(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Sum the last axis by group: (..., rows) to (..., count)."""
    sums = np.empty((*values.shape[:-1], count))
    for at in np.ndindex(values.shape[:-1]):
        sums[at] = np.bincount(groups, values[at], count)
    return sums


def author_columns(columns: Sequence[str]) -> list[str]:
    """The columns that `authors` reads."""
    return [name for name in ("id", "user_id") if name in columns]


def authors(batch: pa.RecordBatch) -> pa.Array:
    """A number for each post's author. A post without one counts as an author of its own."""
    names = batch["id"].cast(pa.string())
    if "user_id" in batch.schema.names and batch["user_id"].null_count < len(batch):
        coded = pc.coalesce(batch["user_id"].cast(pa.string()), names).fill_null("")
        coded = coded.dictionary_encode()
        return pa.array(hashes(coded.dictionary)).take(coded.indices)
    return pa.array(hashes(names))


def hashes(texts: pa.Array, seed: int = 0) -> np.ndarray:
    """A 63-bit number for each text, the same in every process. It reads eight bytes at a time."""
    texts = texts.cast(pa.large_string()).fill_null("")
    ends = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]
    data = np.frombuffer((texts.buffers()[2] or pa.py_buffer(b"")).to_pybytes() + bytes(8), "u1")
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # one starts at every byte
    places, left = ends[:-1], np.diff(ends)
    mixed = _mix(left.astype(np.uint64) + np.uint64(seed << 32))
    rows = np.arange(len(texts))
    while len(rows):
        unused_bits = (8 * np.maximum(8 - left, 0)).astype(np.uint64)
        mixed[rows] = _mix(mixed[rows] ^ (words[places] << unused_bits))
        more = left > 8
        rows, places, left = rows[more], places[more] + 8, left[more] - 8
    return (mixed >> np.uint64(1)).astype(np.int64)


def _mix(numbers: np.ndarray) -> np.ndarray:
    for shift in (32, 29):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * _MULTIPLIER
    return numbers ^ (numbers >> np.uint64(32))
