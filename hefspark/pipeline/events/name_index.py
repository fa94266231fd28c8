"""Finding known names in a stream of words, by the keys of their spellings."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.pipeline.events.names import key_of
from hefspark.pipeline.events.words import Spans, Words

_MAX_WORDS = 30


class Entry(NamedTuple):
    """`needs` is what tells the name from ordinary words: "tag", "upper", a capital on the "first"
    or "last" word, or nothing.
    """

    entity: str
    needs: str
    length: int  # in words


class _Arrays(NamedTuple):
    keys: pa.Array
    prefixes: pa.Array
    entities: pa.Array
    needs: np.ndarray
    lengths: np.ndarray


@dataclass
class NameIndex:
    """`entries` has each name by its key, and `prefixes` the keys of names' first words."""

    entries: dict[str, Entry] = field(default_factory=dict)
    prefixes: set[str] = field(default_factory=set)

    def find(self, words: Words, joiners: frozenset[str]) -> Spans:
        """The longest matches, from the left. All of them grow by one word at a time."""
        known = self._arrays
        keys = list(map(key_of, words.surfaces))
        is_known = np.array([key in self.entries or key in self.prefixes for key in keys])
        start = np.flatnonzero(is_known[words.codes] & words.each(lambda word: word[0] != "'"))
        # America's is not Americas.
        can_follow = words.each(
            lambda word: word in joiners or (key_of(word) and (word[0] != "'" or "'" in joiners))
        )
        word_keys = pa.array(keys, pa.string())
        key, matches = word_keys.take(words.codes[start]), []
        has_key = np.array(list(map(bool, keys)))[words.codes]
        for length in range(1, _MAX_WORDS + 1):
            entry = pc.index_in(key, known.keys).fill_null(-1).to_numpy()
            is_entry = (entry >= 0) & has_key[start + length - 1]
            matches.append(np.stack([start, start + length, entry])[:, is_entry])
            goes_on = pc.is_in(key, known.prefixes).to_numpy(zero_copy_only=False)
            goes_on &= can_follow[start + length]
            if not len(start := start[goes_on]):
                break
            following = word_keys.take(words.codes[start + length])
            key = pc.binary_join_element_wise(key.filter(goes_on), following, "")
        start, end, entry = np.concatenate(matches, axis=1)
        fitting = np.flatnonzero(self._fits(words, start, end, entry))
        found = Spans(start, end, known.entities.take(entry)).take(fitting)
        return Spans.joined([found]).without_overlaps()

    def _fits(
        self, words: Words, start: np.ndarray, end: np.ndarray, entry: np.ndarray
    ) -> np.ndarray:
        """Whether each match is written as its entry needs."""
        is_lower, needs = words.each(str.islower), self._arrays.needs[entry]
        is_marked = np.select(
            [needs == "", needs == "upper", needs == "first", needs == "last"],
            [True, words.each(str.isupper)[end - 1], ~is_lower[start], ~is_lower[end - 1]],
            False,
        )
        is_tag = words.each(lambda word: word[0] in "#$")[start]
        is_pieced = (end - start > self._arrays.lengths[entry]) & is_lower[end - 1]
        return (is_marked | is_tag) & ~is_pieced  # "is a" is not Isa

    @functools.cached_property
    def _arrays(self) -> _Arrays:
        entries = self.entries.values()
        return _Arrays(
            pa.array(list(self.entries), pa.string()),
            pa.array(list(self.prefixes), pa.string()),
            pa.array([entry.entity for entry in entries], pa.string()),
            np.array([entry.needs for entry in entries], str),
            np.array([entry.length for entry in entries], int),
        )
