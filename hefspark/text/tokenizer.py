"""Posts to terms, a batch at a time.

Arrow cuts a batch into pieces (sentences, MeCab's lines, English words), and Python sees each
distinct piece once.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import SetupError, StoredFormatError
from hefspark.text.english import english_terms
from hefspark.text.japanese import open_mecab, portable_name
from hefspark.text.language import SUPPORTED, detect
from hefspark.text.normal_form import as_text_array, clean

RULES_VERSION = 1
"""Raised by any change that gives a text other terms."""

_TERM_LIST = pa.list_(pa.string())
_HASHTAG = re.compile(r"(?<![A-Za-z0-9&])#\w*[^\W\d_]\w*")
_MAX_TERM_LENGTH = 60
_CACHED_PIECES = 1 << 18


@dataclass(frozen=True)
class TokenizerSpec:
    """All that decides a text's terms. It is stored with a corpus, topics and a model."""

    dictionary: str
    user_dictionary: str | None
    dictionary_identity: str
    stop_words: tuple[str, ...]
    rules_version: int = RULES_VERSION

    @classmethod
    def create(
        cls,
        dictionary: str = "ipadic",
        user_dictionary: str | None = None,
        stop_words: Iterable[str] = (),
        default_stop_words: bool = True,
    ) -> TokenizerSpec:
        words = set(pc.utf8_lower(clean(as_text_array(stop_words))).to_pylist())
        for language in SUPPORTED if default_stop_words else ():
            shipped = resources.files("hefspark.text") / "stop_words" / f"{language}.txt"
            words.update(shipped.read_text("utf-8").split())
        dictionary = portable_name(dictionary)
        user_dictionary = user_dictionary and portable_name(user_dictionary)
        identity = open_mecab(dictionary, user_dictionary).identity
        return cls(dictionary, user_dictionary, identity, tuple(sorted(words)))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> TokenizerSpec:
        return cls(**{**values, "stop_words": tuple(values["stop_words"])})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Tokenized(NamedTuple):
    """Three arrays with one entry a post. A post in a third language has no terms."""

    cleaned: pa.Array
    language: pa.Array
    terms: pa.ListArray


class Tokenizer:
    """Holds MeCab, so it cannot be pickled: send the spec and call `open_tokenizer` there."""

    def __init__(self, spec: TokenizerSpec) -> None:
        if spec.rules_version != RULES_VERSION:
            raise StoredFormatError("This was tokenized by a newer hefspark. Upgrade hefspark.")
        self._mecab = open_mecab(spec.dictionary, spec.user_dictionary)
        if self._mecab.identity != spec.dictionary_identity:
            raise SetupError(
                f"The dictionary {spec.dictionary} here ({self._mecab.identity}) is not the one "
                f"expected ({spec.dictionary_identity}). Install the same one on every machine."
            )
        self._stop_words = frozenset(spec.stop_words)
        cached = functools.lru_cache(_CACHED_PIECES)
        self._token_terms = cached(lambda line: self._mecab.terms(line, self._stop_words))
        self._chunk_terms = cached(
            lambda chunk: english_terms(chunk, self._stop_words) + self._hashtags(chunk)
        )

    def __call__(self, texts: pa.Array | Iterable[str | None]) -> Tokenized:
        cleaned = clean(texts if isinstance(texts, pa.Array) else as_text_array(texts))
        language = detect(cleaned)
        japanese, english = (
            pc.if_else(pc.equal(language, name), cleaned, "") for name in SUPPORTED
        )
        terms = _joined(self._japanese(japanese), self._english(english))
        return Tokenized(cleaned, language, terms)

    def clean(self, texts: pa.Array) -> pa.Array:
        """Texts cleaned by this tokenizer's rules, which may be those of a stored model."""
        return clean(texts)

    def detect(self, cleaned: pa.Array) -> pa.Array:
        """The language of each cleaned text, by this tokenizer's rules."""
        return detect(cleaned)

    def readings(self, terms: Iterable[str]) -> list[str]:
        """How each term is read: hiragana for a Japanese term, and any other as it is."""
        return [term if term.isascii() else self._mecab.reading(term) for term in terms]

    def _japanese(self, texts: pa.Array) -> pa.ListArray:
        sentences = pc.split_pattern(pc.replace_substring_regex(texts, r"[。!?]+", "\n"), "\n")
        words = _expand(sentences, self._sentence_terms)
        has_tag = pc.match_substring(texts, "#")
        tagged = pc.ascii_split_whitespace(pc.if_else(has_tag, texts, ""))
        return _joined(words, _expand(tagged, _each(self._hashtags)))

    def _sentence_terms(self, sentences: list[str]) -> pa.ListArray:
        parsed = list(map(self._mecab.parse, sentences))
        lines = pc.split_pattern(pa.array(parsed, pa.large_string()), "\n")
        return _expand(lines, _each(self._token_terms))

    def _english(self, texts: pa.Array) -> pa.ListArray:
        return _expand(pc.ascii_split_whitespace(texts), _each(self._chunk_terms))

    def _hashtags(self, chunk: str) -> list[str]:
        tags = _HASHTAG.findall(chunk.lower()) if "#" in chunk else []
        return [tag for tag in tags if not self._stop_words.intersection((tag, tag[1:]))]


@functools.lru_cache(maxsize=4)
def open_tokenizer(spec: TokenizerSpec) -> Tokenizer:
    """The process's tokenizer for this spec, with its warm caches."""
    return Tokenizer(spec)


def _each(terms_of: Callable[[str], list[str]]) -> Callable[[list[str]], pa.ListArray]:
    def for_all(pieces: list[str]) -> pa.ListArray:
        lists = pa.array(list(map(terms_of, pieces)), _TERM_LIST)
        kept = pc.less_equal(pc.utf8_length(lists.values), _MAX_TERM_LENGTH)
        kept_before = np.concatenate([[0], np.cumsum(kept.to_numpy(zero_copy_only=False))])
        return pa.ListArray.from_arrays(kept_before[lists.offsets], lists.values.filter(kept))

    return for_all


def _expand(pieces: pa.ListArray, terms_of: Callable[[list[str]], pa.ListArray]) -> pa.ListArray:
    """Equals `[[term for piece in row for term in terms_of([piece])[0]] for row in pieces]`."""
    encoded = pieces.values.dictionary_encode()
    terms = terms_of(encoded.dictionary.to_pylist()).take(encoded.indices)
    return pa.ListArray.from_arrays(terms.offsets.take(pieces.offsets), terms.values)


def _joined(first: pa.ListArray, second: pa.ListArray) -> pa.ListArray:
    """Equals `[a + b for a, b in zip(first, second)]`."""
    if not len(first.values) or not len(second.values):
        return first if len(first.values) else second
    rows = len(first)
    alternating = pa.concat_arrays([first, second]).take(
        np.arange(2 * rows).reshape(2, -1).T.ravel()
    )
    return pa.ListArray.from_arrays(alternating.offsets.to_numpy()[::2], alternating.values)
