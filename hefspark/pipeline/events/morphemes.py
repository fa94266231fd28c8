"""Japanese words with one-letter classes, the same for IPADIC and UniDic."""

import functools
import re
from typing import NamedTuple

from hefspark.pipeline.events.word_lists import word_set
from hefspark.text.japanese import Morpheme, open_mecab
from hefspark.text.mask import MENTION

# Handles, hashtags and line breaks stay whole.
_PIECE = re.compile(rf"({MENTION}|#\w+|\n)|([^\n#@]+|.)")
_UNKNOWN_NAME = re.compile(r"[ァ-ヺ][ァ-ヺー・]{2,}|(?=.*[A-Z])[A-Za-z][A-Za-z0-9]+")
_HONORIFICS = word_set(
    "さん 氏 くん 君 ちゃん 様 さま 選手 監督 首相 総理 大統領 知事 社長 大臣 先生 たち "
    "教授 容疑者 議員 会長"
)
_PARTICLES = {"が": "g", "は": "w", "って": "w", "も": "m", "を": "o", "の": "n", "て": "t"}
_PARTICLES |= {"か": "?", "かな": "?", "かしら": "?", "っけ": "?", "じゃ": "X"}
_CASES = word_set("に で へ と から まで より について として に対して にて")
_CLASSES = {"副詞": "R", "連体詞": "D", "形状詞": "A", "接頭詞": "f", "接頭辞": "f", "代名詞": "O"}


class Word(NamedTuple):
    """Classes: P name, L place, H honorific, N noun, S noun that takes する, C number, O pronoun,
    f prefix, s suffix, V verb, v helping verb, X auxiliary, J adjective, A な-adjective, R adverb,
    D determiner, k formal noun, g が, w は, m も, o を, n の, c other case, t て, y other particle,
    ? question, `,` pause, `.` end.
    """

    surface: str
    kind: str
    base: str


class JapaneseTagger:
    """Gives a text's words as MeCab's lines, so that each distinct line is read once."""

    def __init__(self, dictionary: str, user_dictionary: str | None) -> None:
        self._mecab = open_mecab(dictionary, user_dictionary)
        self.word = functools.lru_cache(1 << 17)(self._word)

    def lines(self, text: str) -> list[str]:
        """A line for each word. One that MeCab did not see is a tab and the word."""
        lines: list[str] = []
        for whole, prose in _PIECE.findall(text):
            lines += [f"\t{whole}"] if whole else filter(None, self._mecab.parse(prose).split("\n"))
        return lines

    def _word(self, line: str) -> Word:
        if line[0] == "\t":
            return Word(line[1:], "N" if line[1] == "@" else ".", line[1:])
        morpheme = self._mecab.morpheme(line)
        return Word(morpheme.surface, _kind(morpheme), morpheme.base or morpheme.surface)


@functools.cache
def open_tagger(dictionary: str, user_dictionary: str | None) -> JapaneseTagger:
    """The process's tagger, with its warm cache."""
    return JapaneseTagger(dictionary, user_dictionary)


def _kind(morpheme: Morpheme) -> str:
    surface, (part, *details), base = morpheme
    if not any(map(str.isalnum, surface)):
        return "?" if "?" in surface else "," if surface in "、,・「」『』" else "."
    if part == "助詞":
        if "接続助詞" in details:
            return "t" if surface in ("て", "で") else "y"
        is_final = "終助詞" in details and surface == "の"
        return "y" if is_final else _PARTICLES.get(surface, "c" if surface in _CASES else "y")
    if part == "助動詞" or (surface == "そう" and "助動詞語幹" in details):
        return "X"
    if part == "動詞":
        return "v" if {"非自立", "接尾"} & {*details} else "V"
    if part == "形容詞":
        return "X" if base in ("ない", "無い") else "J"
    if part not in ("名詞", "接尾辞"):
        return _CLASSES.get(part, ".")
    if surface in _HONORIFICS:
        return "H"
    if base is None and not surface.isdigit():  # MeCab's guess at an unknown word is no evidence
        return "P" if _UNKNOWN_NAME.fullmatch(surface) else "N"
    if "固有名詞" in details:
        return "L" if {"地域", "地名"} & {*details} else "P"
    if part == "接尾辞" or "接尾" in details:
        return "s"
    kinds = {"非自立": "k", "代名詞": "O", "数": "C", "数詞": "C", "サ変接続": "S", "サ変可能": "S"}
    kinds |= {"形容動詞語幹": "A", "形状詞可能": "A", "ナイ形容詞語幹": "A", "副詞可能": "R"}
    return next((kinds[detail] for detail in details if detail in kinds), "N")
