"""The two ways to tell a post's moods: by a learned model, and by a lexicon. No Spark."""

from __future__ import annotations

import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from hefspark.model.term_tables import TermTables
from hefspark.pipeline.mood.cues import ENTRY, JOINT, NEGATED, find_cues
from hefspark.pipeline.mood.lexicon import MOODS, Lexicon
from hefspark.pipeline.mood.matcher import open_matcher
from hefspark.pipeline.mood.words import rows_by_language
from hefspark.text.language import SUPPORTED
from hefspark.text.tokenizer import TokenizerSpec

_STORED_STEP = 1 / 16
_LEAST_IDF_OF_A_WORD = 3.0  # commoner ones, such as "the" and が, tell a reader nothing
_PARTICLE_OR_STOP = "[ぁ-ゖ]{1,2}|[。、[:punct:]]"


class Tags(NamedTuple):
    """One entry for each word that shows a mood in a post, in no order."""

    post: np.ndarray
    mood: np.ndarray  # places in the tagger's `moods`
    word: pa.Array
    negated_posts: np.ndarray  # the rows that have a negated entry of the lexicon

    def shown(self, posts: int, moods: int) -> np.ndarray:
        """(posts, moods) whether each post shows each mood."""
        table = np.zeros((posts, moods), bool)
        table[self.post, self.mood] = True
        return table


@dataclass(frozen=True)
class LexiconTagger:
    """A post shows the moods of the entries that it has and does not negate."""

    lexicon: Lexicon
    tokenizer: TokenizerSpec

    @property
    def moods(self) -> tuple[str, ...]:
        return self.lexicon.moods

    def __call__(self, texts: pa.Array) -> Tags:
        words, found = open_matcher(self.lexicon, self.tokenizer)(texts)
        posts, has_mood = words.post[found.start], self.lexicon.table[found.entry]
        matches, moods = np.nonzero(has_mood & ~found.negated[:, None])
        entries = pa.array(self.lexicon.terms).take(found.entry[matches])
        return Tags(posts[matches], moods, entries, posts[found.negated & has_mood.any(axis=1)])


@dataclass(frozen=True)
class MoodModel:
    """One language's tables, with a column for each of `moods` and a last one for no mood.

    A post shows each mood whose share reaches its threshold.
    """

    moods: tuple[str, ...]
    cues: pa.Array
    tables: TermTables
    thresholds: np.ndarray  # (moods,)

    def shares(self, present: sparse.csr_array) -> np.ndarray:
        """(posts, moods) from (posts, cues) of 0 and 1."""
        return self.tables.shares(present, np.zeros(present.shape[0], int))[:, :-1]

    def strongest_words(self, present: sparse.csr_array, mood: int) -> pa.Array:
        """The word of each post that speaks most for a mood. It is empty if that is a mere
        function word. Each post must have a cue.
        """
        order, ranks = self._by_strength
        best = np.maximum.reduceat(ranks[present.indices, mood], present.indptr[:-1])
        cues = self.cues.take(order[best, mood])
        cues = pc.if_else(self.tables.idf[order[best, mood]] < _LEAST_IDF_OF_A_WORD, "", cues)
        unshown = f"^(?:{ENTRY}|(?:{NEGATED}.*|.*{JOINT}.*|{_PARTICLE_OR_STOP})$)"
        return pc.replace_substring_regex(cues, unshown, "", max_replacements=1)

    @functools.cached_property
    def is_negation(self) -> np.ndarray:
        """(cues,) of 0 and 1."""
        return np.asarray(pc.starts_with(self.cues, NEGATED), np.float32)

    @functools.cached_property
    def _by_strength(self) -> tuple[np.ndarray, np.ndarray]:
        """The cues in order of their share as a post of their own, pairs first; and their ranks."""
        alone = self.shares(sparse.eye_array(len(self.cues), format="csr", dtype=np.float32))
        order = np.argsort(
            alone - np.asarray(pc.match_substring(self.cues, JOINT))[:, None], axis=0
        )
        return order, np.argsort(order, axis=0)

    def to_table(self) -> pa.Table:
        """A row of signed bytes for each cue: its idf, context and log evidence."""
        tables = self.tables
        rows = np.column_stack([tables.idf, tables.context, np.log(tables.evidence)])
        steps = np.rint(rows / _STORED_STEP).clip(-127, 127).astype(np.int8)
        shared = {
            "thresholds": self.thresholds,
            "background": tables.background,
            "bias": tables.bias,
        }
        return pa.table(
            {"cue": self.cues, **{str(at): column for at, column in enumerate(steps.T.copy())}},
            metadata={name: json.dumps(values.tolist()) for name, values in shared.items()},
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> MoodModel:
        rows = np.column_stack(table.columns[1:]) * np.float32(_STORED_STEP)
        context, log_evidence = np.hsplit(rows[:, 1:], 2)
        thresholds, background, bias = (
            np.array(json.loads(table.schema.metadata[name]), np.float32)
            for name in (b"thresholds", b"background", b"bias")
        )
        tables = TermTables(rows[:, 0], np.exp(log_evidence), context.copy(), background, bias)
        return cls(MOODS, table["cue"].combine_chunks(), tables, thresholds)


@functools.cache
def shipped_model(language: str) -> MoodModel:
    """The model that benchmarks/mood_model.py built. It holds no post."""
    return MoodModel.from_table(pq.ParquetFile(pa.BufferReader(_shipped_bytes(language))).read())


def shipped_version() -> str:
    """What changes when a shipped model does."""
    return hashlib.sha256(b"".join(map(_shipped_bytes, SUPPORTED))).hexdigest()


def _shipped_bytes(language: str) -> bytes:
    folder = resources.files("hefspark.pipeline.mood") / "data"
    return (folder / f"model_{language}.parquet").read_bytes()


@dataclass(frozen=True)
class LearnedTagger:
    """Tags by the shipped model of each language, unless `own` has another."""

    moods: tuple[str, ...] = MOODS
    own: Mapping[str, MoodModel] = field(default_factory=dict)

    def __call__(self, texts: pa.Array) -> Tags:
        none = np.zeros(0, int)
        posts, moods, words, negated = [none], [none], [pa.array([], pa.string())], [none]
        for language, rows in rows_by_language(texts).items():
            model = self.own.get(language) or shipped_model(language)
            present = find_cues(texts.take(rows), language).present(model.cues)
            is_shown = model.shares(present) >= model.thresholds
            is_shown[np.diff(present.indptr) == 0] = False
            negated.append(rows[present @ model.is_negation > 0])
            for column, mood in enumerate(model.moods):
                if mood in self.moods and len(found := np.flatnonzero(is_shown[:, column])):
                    posts.append(rows[found])
                    moods.append(np.full(len(found), self.moods.index(mood)))
                    words.append(model.strongest_words(present[found], column))
        joined = (np.concatenate(posts), np.concatenate(moods), pa.concat_arrays(words))
        return Tags(*joined, np.concatenate(negated))


Tagger = LexiconTagger | LearnedTagger
