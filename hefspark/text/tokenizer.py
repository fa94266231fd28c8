"""Posts to terms, a batch at a time, by the rules that a `TokenizerSpec` names."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import SetupError, StoredFormatError
from hefspark.text.japanese import open_mecab, portable_name
from hefspark.text.language import SUPPORTED, UNDETERMINED, detect
from hefspark.text.mask import as_text_array
from hefspark.text.normal_form import clean
from hefspark.text.pieces import TERM_LIST, filtered
from hefspark.text.rules import Rules
from hefspark.text.rules_one import RulesOne
from hefspark.text.word_lists import shipped_stop_words

RULES_VERSION = 2
"""Raised by any change that gives a text other terms."""

_MAX_TERM_LENGTH = 60


@dataclass(frozen=True)
class TokenizerSpec:
    """All that decides a text's terms. It is stored with a corpus, topics and a model."""

    dictionary: str
    user_dictionary: str | None
    dictionary_identity: str
    stop_words: tuple[str, ...]
    rules_version: int = RULES_VERSION
    default_stop_words: bool = False
    """Whether languages besides Japanese and English lose their own stop words too."""

    @classmethod
    def create(
        cls,
        dictionary: str = "ipadic",
        user_dictionary: str | None = None,
        stop_words: Iterable[str] = (),
        default_stop_words: bool = True,
        rules_version: int = RULES_VERSION,
    ) -> TokenizerSpec:
        words = set(pc.utf8_lower(clean(as_text_array(stop_words))).to_pylist())
        lists = [*SUPPORTED, *(f"{name}_informal" for name in SUPPORTED if rules_version > 1)]
        words.update(*(shipped_stop_words(name) for name in lists if default_stop_words))
        dictionary = portable_name(dictionary)
        user_dictionary = user_dictionary and portable_name(user_dictionary)
        identity = open_mecab(dictionary, user_dictionary).identity
        in_any_language = default_stop_words and rules_version > 1
        return cls(
            dictionary,
            user_dictionary,
            identity,
            tuple(sorted(words)),
            rules_version,
            in_any_language,
        )

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> TokenizerSpec:
        return cls(**{**values, "stop_words": tuple(values["stop_words"])})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Tokenized(NamedTuple):
    """Three arrays with one entry a post."""

    cleaned: pa.Array
    language: pa.Array
    terms: pa.ListArray


class Tokenizer:
    """Holds MeCab, so it cannot be pickled: send the spec and call `open_tokenizer` there."""

    def __init__(self, spec: TokenizerSpec) -> None:
        if spec.rules_version > RULES_VERSION:
            raise StoredFormatError("This was tokenized by a newer hefspark. Upgrade hefspark.")
        self._mecab = open_mecab(spec.dictionary, spec.user_dictionary)
        if self._mecab.identity != spec.dictionary_identity:
            raise SetupError(
                f"The dictionary {spec.dictionary} here ({self._mecab.identity}) is not the one "
                f"expected ({spec.dictionary_identity}). Install the same one on every machine."
            )
        stop_words = frozenset(spec.stop_words)
        self._rules = (
            RulesOne(self._mecab, stop_words)
            if spec.rules_version == 1
            else Rules(self._mecab, stop_words, spec.default_stop_words)
        )

    def __call__(
        self, texts: pa.Array | Iterable[str | None], languages: Collection[str] | None = None
    ) -> Tokenized:
        """Tokenize texts. If `languages` are named, posts in any other get no terms."""
        cleaned = self.clean(texts if isinstance(texts, pa.Array) else as_text_array(texts))
        language = self.detect(cleaned)
        parts, places = [pa.array([[]], TERM_LIST)], np.zeros(len(cleaned), np.int32)
        for name in language.unique().to_pylist():
            if name != UNDETERMINED and (languages is None or name in languages):
                rows = pc.indices_nonzero(pc.equal(language, name))
                places[rows] = sum(map(len, parts)) + np.arange(len(rows))
                parts.append(self._rules.terms(cleaned.take(rows), name))
        terms = pa.concat_arrays(parts).take(places)
        is_short = pc.less_equal(pc.utf8_length(terms.values), _MAX_TERM_LENGTH)
        return Tokenized(cleaned, language, filtered(terms, is_short))

    def clean(self, texts: pa.Array) -> pa.Array:
        """Texts cleaned by this tokenizer's rules, which may be those of a stored model."""
        return self._rules.clean(texts)

    def detect(self, cleaned: pa.Array) -> pa.Array:
        """The language of each cleaned text, by this tokenizer's rules."""
        return detect(cleaned, self._rules.language_of)

    def readings(self, terms: Iterable[str]) -> list[str]:
        """How each term is read: hiragana for a Japanese term, and any other as it is."""
        return [term if term.isascii() else self._mecab.reading(term) for term in terms]


@functools.lru_cache(maxsize=4)
def open_tokenizer(spec: TokenizerSpec) -> Tokenizer:
    """The process's tokenizer for this spec, with its warm caches."""
    return Tokenizer(spec)
