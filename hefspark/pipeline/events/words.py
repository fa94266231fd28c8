"""A batch of posts as one stream of words.

Python looks at each distinct word once, and NumPy spreads the answer over the stream.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.pipeline.events.morphemes import Word, open_tagger
from hefspark.pipeline.events.tagger import split_words
from hefspark.text.language import JAPANESE, SUPPORTED
from hefspark.text.mask import HANDLE_MARK, LINK_MARK, mask
from hefspark.text.normal_form import nfkc
from hefspark.text.tokenizer import TokenizerSpec

MAX_CHARACTERS = 2000
"""How much of a post is read."""

_HIDDEN_AT = "\ue000"
_split_chunk = functools.lru_cache(1 << 18)(split_words)


class Spans(NamedTuple):
    """Stretches of a stream of words, and what each stands for. An `end` is past the last word."""

    start: np.ndarray
    end: np.ndarray
    name: pa.Array

    def take(self, places: np.ndarray) -> Spans:
        return Spans(self.start[places], self.end[places], self.name.take(places))

    @staticmethod
    def joined(parts: Collection[Spans]) -> Spans:
        """All the spans by their start, and the longest first."""
        start, end, name = zip(*parts, strict=True)
        spans = Spans(np.concatenate(start), np.concatenate(end), pa.concat_arrays(name))
        return spans.take(np.lexsort((-spans.end, spans.start)))

    def without_overlaps(self) -> Spans:
        """Of spans in the order of `joined`, those that no earlier one reaches into."""
        reached = np.maximum.accumulate(np.concatenate([[0], self.end]))[:-1]
        return self.take(np.flatnonzero(self.start >= reached))

    def apart_from(self, others: Spans, length: int) -> Spans:
        """The spans that share no word with the others, in a stream of this length."""
        opened, closed = (np.bincount(at, minlength=length + 1) for at in others[:2])
        taken_before = np.concatenate([[0], np.cumsum(np.cumsum(opened - closed) > 0)])
        return self.take(np.flatnonzero(taken_before[self.start] == taken_before[self.end]))


@dataclass(frozen=True)
class Words:
    """The words of posts in one language. Every post ends with a line break."""

    language: str
    surfaces: list[str]  # the distinct words
    morphemes: list[Word]  # in Japanese, one for each of `surfaces`
    codes: np.ndarray  # (words,) places in `surfaces`
    offsets: np.ndarray  # (posts + 1,) where each post starts

    @classmethod
    def of(cls, prose: pa.Array, language: str, spec: TokenizerSpec) -> Words:
        """Split texts that `prose_of` gave."""
        ended = pc.binary_join_element_wise(prose, "", "\n")
        if language == JAPANESE:
            tagger = open_tagger(spec.dictionary, spec.user_dictionary)
            lines = pa.array(map(tagger.lines, ended.to_pylist()), pa.list_(pa.large_string()))
            encoded = lines.values.dictionary_encode()
            morphemes = list(map(tagger.word, encoded.dictionary.to_pylist()))
            surfaces = [word.surface for word in morphemes]
            codes = encoded.indices.to_numpy()
            return cls(language, surfaces, morphemes, codes, lines.offsets.to_numpy())
        chunks = pc.split_pattern(ended, " ")
        distinct = chunks.values.dictionary_encode()
        split = pa.array(map(_split_chunk, distinct.dictionary.to_pylist()), pa.list_(pa.string()))
        encoded = split.values.dictionary_encode()
        stream = pa.ListArray.from_arrays(split.offsets, encoded.indices).take(distinct.indices)
        offsets = stream.offsets.take(chunks.offsets).to_numpy()
        return cls(language, encoded.dictionary.to_pylist(), [], stream.values.to_numpy(), offsets)

    def each(self, test: Callable[[str], object], kind: type | str = bool) -> np.ndarray:
        """(words,) the value of `test` for each word."""
        return np.array(list(map(test, self.surfaces)), kind)[self.codes]

    def post_of(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.offsets, places, side="right") - 1

    def count_by_post(self, marked: np.ndarray) -> np.ndarray:
        """(posts,) how many of each post's words are marked."""
        return np.add.reduceat(marked, self.offsets[:-1], dtype=int)

    def spans(self, letters: np.ndarray, pattern: str, forms: list[str], joint: str) -> Spans:
        """Match a pattern on one letter a word. A match is named by the `forms` of its words."""
        found = [match.span() for match in re.finditer(pattern.encode(), letters.tobytes())]
        start, end = np.array(found, int).reshape(-1, 2).T
        offsets = np.concatenate([[0], np.cumsum(end - start)])
        places = np.arange(offsets[-1]) + np.repeat(start - offsets[:-1], end - start)
        parts = pa.array(forms, pa.string()).take(self.codes[places])
        return Spans(start, end, pc.binary_join(pa.ListArray.from_arrays(offsets, parts), joint))

    def by_post(self, spans: Spans) -> pa.ListArray:
        """The names of each post's spans."""
        return pa.ListArray.from_arrays(np.searchsorted(spans.start, self.offsets), spans.name)


def prose_of(texts: pa.Array, listed_handles: Collection[str] = ()) -> pa.Array:
    """Normalised text in which a link ends a sentence and any unlisted handle is `@user`."""
    if listed_handles:
        names = "|".join("[_.@-]*".join(handle[1:]) for handle in listed_handles)  # from their keys
        texts = pc.replace_substring_regex(
            texts, rf"(?i)\B[@＠](_*(?:{names})_*)\b", rf" {_HIDDEN_AT}\1"
        )
    prose = mask(texts)
    for mark, stand_in in ((LINK_MARK, "\n"), (HANDLE_MARK, " @user "), (_HIDDEN_AT, "@")):
        prose = pc.replace_substring(prose, mark, stand_in)
    return pc.replace_substring_regex(nfkc(prose), r"[\x00-\x09\x0b-\x1f]", " ")


def by_language(
    prose: pa.Array, languages: pa.Array, spec: TokenizerSpec
) -> Iterator[tuple[np.ndarray, Words]]:
    """Yield the rows of each language that a batch has, and their words."""
    for language in SUPPORTED:
        rows = np.flatnonzero(pc.equal(languages, language))
        if len(rows):
            yield rows, Words.of(prose.take(rows), language, spec)
