"""Finding a lexicon's entries in texts, a batch at a time."""

from __future__ import annotations

import functools
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hefspark.pipeline.mood.lexicon import Lexicon, grammar
from hefspark.pipeline.mood.words import WordReader, Words, entry_words, regular_forms
from hefspark.text.japanese import open_mecab
from hefspark.text.normal_form import clean
from hefspark.text.tokenizer import TokenizerSpec

_OTHER_WORD, _PUNCTUATION = 0, 1
_WORDS_BEFORE, _WORDS_AFTER = 3, 5


class Matches(NamedTuple):
    """Each array has one value for each match."""

    start: np.ndarray  # its first word
    end: np.ndarray  # the word past its last
    entry: np.ndarray  # its place in `Lexicon.terms`
    negated: np.ndarray


class _Coded(NamedTuple):
    """`Words`, with the matcher's own codes."""

    post: np.ndarray
    written: np.ndarray
    base: np.ndarray


class Matcher:
    """The longest entry wins, and a word matches as written or by its base form.

    It holds MeCab, so it cannot be pickled: use `open_matcher`.
    """

    def __init__(self, lexicon: Lexicon, tokenizer: TokenizerSpec) -> None:
        mecab, roles = open_mecab(tokenizer.dictionary, tokenizer.user_dictionary), grammar()
        irregular = dict(pair.split(":") for pair in roles.pop("irregular"))
        entries = [entry_words(mecab, term) for term in clean(pa.array(lexicon.terms)).to_pylist()]
        known = dict.fromkeys(chain(*entries, *roles.values()))
        codes = {word: code for code, word in enumerate(known, _PUNCTUATION + 1)}
        stems = [word for word in known if word.isascii() and word.isalpha() and len(word) > 2]
        bases = {form: word for word in stems for form in regular_forms(word)} | irregular
        self._read, self._codes = WordReader(mecab), codes
        self._base_codes = codes | {form: codes.get(w, _OTHER_WORD) for form, w in bases.items()}
        by_code = ["other", ".", *known]
        self._is = {role: np.isin(by_code, words) for role, words in roles.items()}
        self._is["ends"] |= ~np.char.isalnum(by_code)
        self._build_trie([[codes[word] for word in entry] for entry in entries], len(by_code))

    def __call__(self, texts: pa.Array) -> tuple[Words, Matches]:
        words = self._read(texts)
        forms = words.forms.to_pylist()
        written, base = (
            np.array(
                [codes.get(f, _OTHER_WORD if f.isalnum() else _PUNCTUATION) for f in forms], int
            )
            for codes in (self._codes, self._base_codes)
        )
        coded = _Coded(words.post, written[words.written], base[words.base])
        start, end, entry = self._longest(coded)
        negated = self._negated_before(coded, start, end) | self._negated_after(coded, start, end)
        return words, Matches(start, end, entry, negated)

    def _build_trie(self, entries: list[list[int]], code_count: int) -> None:
        edges: dict[tuple[int, int], int] = {}
        last_nodes: dict[int, int] = {}
        for entry, codes in enumerate(entries):
            for code in codes:
                edge = (last_nodes.get(entry, 0), code)
                last_nodes[entry] = edges.setdefault(edge, len(edges) + 1)
        places = tuple(np.array(list(edges), int).reshape(-1, 2).T)
        self._edges = sparse.csr_array((list(edges.values()), places), (len(edges) + 1, code_count))
        self._first = self._edges[[0]].toarray()[0].astype(np.int32)
        self._entry_at = np.full(len(edges) + 1, -1)
        for entry, node in sorted(last_nodes.items(), reverse=True):  # the first spelling wins
            self._entry_at[node] = entry

    def _longest(self, words: _Coded) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first word, the word past the last, and the entry of matches that do not overlap."""
        written, base = self._first[words.written], self._first[words.base]
        start = np.flatnonzero(written | base)
        start, node = _either(start, written[start], base[start])
        found, length = [np.zeros((3, 0), int)], 1
        while len(start):
            entry = self._entry_at[node]
            found.append(np.stack([start, start + length, entry])[:, entry >= 0])
            goes_on = _in_post(words, start, start + length)
            start, node = start[goes_on], node[goes_on]
            if len(start):
                steps = (self._edges[node, c[start + length]] for c in (words.written, words.base))
                start, node = _either(start, *steps)
            length += 1
        start, end, entry = np.concatenate(found, axis=1)
        order = np.lexsort((-end, start))
        start, end, entry = start[order], end[order], entry[order]
        is_clear = start >= np.maximum.accumulate(np.concatenate([[0], end]))[:-1]
        return start[is_clear], end[is_clear], entry[is_clear]

    def _negated_before(self, words: _Coded, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        # A negation inside an earlier entry, as in "can't wait", is spent.
        earlier_end = np.concatenate([[0], end])[:-1]
        negated, is_open = np.zeros(len(start), bool), np.ones(len(start), bool)
        for distance in range(1, _WORDS_BEFORE + 1):
            at = start - distance
            is_open &= (at >= earlier_end) & _in_post(words, start, at)
            code = words.written.take(at, mode="clip")
            negated |= is_open & self._is["before"][code]
            is_open &= ~self._is["ends"][code]
        return negated

    def _negated_after(self, words: _Coded, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        negated, is_open = np.zeros(len(start), bool), np.ones(len(start), bool)
        after_polite = np.zeros(len(start), bool)
        for distance in range(_WORDS_AFTER + 1):
            is_open &= _in_post(words, start, end + distance)
            written, base = (codes.take(end + distance, mode="clip") for codes in words[1:])
            denies = self._is["after"][base] | (after_polite & self._is["after_polite"][written])
            negated ^= is_open & denies  # 嫌いじゃなくはない denies twice
            after_polite = self._is["polite"][written]
            is_open &= denies | after_polite | self._is["links"][written] | self._is["links"][base]
        return negated


@functools.lru_cache(maxsize=4)
def open_matcher(lexicon: Lexicon, tokenizer: TokenizerSpec) -> Matcher:
    """Build a lexicon's matcher once in each process."""
    return Matcher(lexicon, tokenizer)


def _either(start: np.ndarray, written: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, ...]:
    """The trie's nodes after a word, with their starts. Those of the written form come first."""
    by_written, by_base = written > 0, (base > 0) & (base != written)
    return (
        np.concatenate([start[by_written], start[by_base]]),
        np.concatenate([written[by_written], base[by_base]]),
    )


def _in_post(words: _Coded, start: np.ndarray, at: np.ndarray) -> np.ndarray:
    is_inside = (at >= 0) & (at < len(words.post))
    return is_inside & (words.post.take(at, mode="clip") == words.post[start])
