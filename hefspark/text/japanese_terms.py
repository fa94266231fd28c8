"""Japanese terms: base forms of nouns, verbs and adjectives, and the compounds that they make."""

import functools
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.japanese import Mecab
from hefspark.text.normal_form import change_where
from hefspark.text.pieces import CACHED_PIECES, expand, sentences
from hefspark.text.word_lists import respellings

_GREETINGS = frozenset(
    ["おはよう", "おやすみ", "おやすみなさい", "ただいま", "おかえり", "おめでとう", "ありがとう"]
)
_KATAKANA = re.compile("[ァ-ヺ][ァ-ヺー]+")
_KANJI = re.compile("[\u3400-\u9fff々]+")
_JAPANESE_WORD = re.compile("[ぁ-ゖァ-ヺー\u3400-\u9fff々]+")
# Scraps of other words, of cries, of laughter and of faces, which MeCab takes for words.
_KNOWN_SCRAP = re.compile("[ぁ-ゖ]")
_UNKNOWN_SCRAP = re.compile(
    r"[ぁ-ゖー]+|(.)\1+|[ァィゥェォッャュョンー].*|.[ッー]+|[\u0370-\u2fff]{1,2}"
)
_GENERAL_SUFFIXES = frozenset({"一般", "地域", "サ変接続", "名詞的"})

# What a token can be in a compound, as bits.
_NOUN, _SUFFIX, _PREFIX, _IN_KATAKANA, _ONE_KANJI, _VERB = (1 << bit for bit in range(6))
_COMPOUNDS = (
    (_NOUN | _VERB, _SUFFIX),  # 勉強|会, 飲み|会
    (_PREFIX, _NOUN),  # 再|起動
    (_IN_KATAKANA, _IN_KATAKANA),  # アンパン|マン
    (_NOUN, _ONE_KANJI),  # リア|充
    (_ONE_KANJI, _NOUN),  # 朝|ご飯
)


class _Token(NamedTuple):
    term: str | None
    surface: str
    roles: int


class JapaneseTerms:
    """The terms of a batch of cleaned texts."""

    def __init__(self, mecab: Mecab, stop_words: frozenset[str]) -> None:
        self._mecab, self._stop_words = mecab, stop_words
        self._stop_array = pa.array(stop_words, pa.string())
        self._token = functools.lru_cache(CACHED_PIECES)(self._read_token)
        self._respellings = [(re.compile(old), new) for old, new in respellings("ja").items()]

    def __call__(self, texts: pa.Array) -> pa.ListArray:
        is_colloquial = pc.match_substring_regex(texts, "|".join(respellings("ja")))
        texts = change_where(texts, is_colloquial, self._respelled)
        # MeCab passes over a space, which must end a compound.
        texts = pc.replace_substring_regex(texts, "([ァ-ヺー\u3400-\u9fff])[ ・]+", r"\1、")
        return expand(sentences(texts), self._sentence_terms)

    def _respelled(self, text: str) -> str:
        for colloquial, standard in self._respellings:
            text = colloquial.sub(standard, text)
        return text

    def _sentence_terms(self, texts: list[str]) -> pa.ListArray:
        parsed = pa.array(list(map(self._mecab.parse, texts)), pa.large_string())
        lines = pc.split_pattern(parsed, "\n")
        encoded = lines.values.dictionary_encode()
        distinct = list(map(self._token, encoded.dictionary.to_pylist()))
        terms = pa.array([token.term for token in distinct], pa.string())
        surfaces = pa.array([token.surface for token in distinct], pa.string())
        numbers, starts = encoded.indices.to_numpy(), lines.offsets.to_numpy()

        ends = _compound_ends(
            np.array([token.roles for token in distinct], np.uint8)[numbers], starts
        )
        ends = ends[numbers[ends - 1] != numbers[ends]]
        parts = surfaces.take(numbers[ends - 1]), surfaces.take(numbers[ends])
        compounds = pc.binary_join_element_wise(*parts, "")
        is_stopped = pc.is_in(compounds, self._stop_array).to_numpy(False)

        # Each token has two places: for its own term, and for the compound that it ends.
        places = np.full((len(numbers), 2), -1)
        places[:, 0] = np.where(terms.is_valid().to_numpy(False)[numbers], numbers, -1)
        places[ends, 1] = np.where(is_stopped, -1, len(terms) + np.arange(len(ends)))
        is_filled = places >= 0
        filled_before = np.concatenate([[0], np.cumsum(is_filled.sum(axis=1))])
        values = pa.concat_arrays([terms, compounds]).take(places[is_filled])
        return pa.ListArray.from_arrays(filled_before[starts], values)

    def _read_token(self, line: str) -> _Token:
        surface, tags, base = morpheme = self._mecab.morpheme(line)
        if tags[0] in ("接頭詞", "接頭辞"):
            return _Token(None, surface, _PREFIX if _KANJI.fullmatch(surface) else 0)
        term = surface if surface in _GREETINGS else self._mecab.content_word(morpheme)
        is_scrap = _UNKNOWN_SCRAP if base is None else _KNOWN_SCRAP
        if not term or (is_scrap.fullmatch(surface.lower()) and term != "ねる"):
            return _Token(None, surface, 0)
        if base is None and term.endswith("ー") and self._mecab.knows(term[:-1]):
            term = surface = term[:-1]  # バイトー
        if term in self._stop_words:
            return _Token(None, surface, 0)
        return _Token(term, surface, _roles(surface, tags))


def _roles(surface: str, tags: tuple[str, ...]) -> int:
    if not _JAPANESE_WORD.fullmatch(surface) or "人名" in tags or "副詞可能" in tags[2:]:
        return 0
    if tags[0] == "動詞":
        return _VERB if surface[-1] in "いきぎしちびみりえけげせてねべめれ" else 0
    if "接尾" in tags or tags[0] == "接尾辞":
        return _SUFFIX if _GENERAL_SUFFIXES.intersection(tags) else 0
    if tags[0] != "名詞":
        return 0
    is_one_kanji = len(surface) == 1 and _KANJI.match(surface)
    return _NOUN | (
        _IN_KATAKANA if _KATAKANA.fullmatch(surface) else _ONE_KANJI * bool(is_one_kanji)
    )


def _compound_ends(roles: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """The places of the tokens that make a compound with the token before them."""
    is_end = np.zeros(len(roles) + 1, bool)
    for first, second in _COMPOUNDS:
        is_end[1:-1] |= (roles[:-1] & first > 0) & (roles[1:] & second > 0)
    is_end[sentence_starts] = False
    return np.flatnonzero(is_end)
