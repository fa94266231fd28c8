"""The language of each post: an ISO 639-1 code, or `und` where it has no word.

Kana settles Japanese. The rest goes to ELD, whose verdict on a few words is weak: alone, it
calls 3% of English tweets foreign and 温泉 Chinese. So a third language needs a second sign.
"""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import eldc
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import is_english_word, is_everyday_english
from hefspark.text.word_lists import function_words

JAPANESE, ENGLISH, UNDETERMINED = "ja", "en", "und"
SUPPORTED = (JAPANESE, ENGLISH)
"""The languages of the data that ships with hefspark: starter posts, lexicons and grammar."""

_MAIN_SHARE = 0.02
_KANA = "ぁ-ゖァ-ヺ"
_KANJI = "\u3400-\u9fff々"
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_KANA_LETTER = re.compile(f"[{_KANA}]")
_JAPANESE_LETTER = re.compile(f"[{_KANA}{_KANJI}]")
_LATIN_WORD = re.compile(f"[{_LATIN}]{{2,}}")
_OTHER_SCRIPT_RUN = re.compile(f"[^\\W\\d_{_KANA}{_KANJI}{_LATIN}ー]{{2,}}")
_OTHER_THAN_LATIN = re.compile("[\u0370-\u1fff\u2c00-\ufdff\ufe70-\ufefc]")
_TAG = re.compile(r"[#$]\w+|\bRT\b")
# Everyday Chinese that happens to use only characters that Japanese has too.
_CHINESE_GRAMMAR = re.compile(
    "[很們嗎呢吧沒這麼]|我(?![慢流々儘家])|是(?![非正枝])|[今明昨每]天(?![気皇国才井丼])"
    "|(?<![終完修満未魅読校])了(?![解承])|謝謝|的時候|生日快|可以(?![上下])"
)
# The arms and mouths of faces such as (ノಠ益ಠ)ノ彡 and ¯\_(ツ)_/¯.
_FACE_PART = re.compile(
    f"(?<![{_KANA}{_KANJI}ー])(?:[ノミ彡益皿]+|[ァ-ヺづつ])(?![{_KANA}{_KANJI}ー])"
)
# Marks and Vietnamese letters, which `_LATIN` and Python's \w leave out.
_VOWEL_SIGNS = re.compile("[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]{3,}")
_VIETNAMESE_LETTER = re.compile("[\u1ea0-\u1ef9]")


class Guess(NamedTuple):
    """ELD's guess at a third language for some words in Latin letters."""

    language: str
    words: list[str]
    score: float
    lead: float
    """How far its score is above that of English."""
    english_share: float

    @property
    def is_convincing(self) -> bool:
        has_foreign_words = len(self.words) >= 4 and self.english_share < 0.75
        far_ahead = self.lead >= 0.25 and (self.score >= 0.85 or has_foreign_words)
        return far_ahead or (self.english_share <= 0.5 and self.score >= 0.75 and self.lead >= 0.05)


def language_of(text: str) -> str:
    """The language of one cleaned text."""
    if not text.isascii() and _OTHER_THAN_LATIN.search(text):
        text = _FACE_PART.sub(" ", text)
        if _is_chinese_with_kana(text):
            return "zh"
        if found := _by_whole_text(text) or by_script(text):
            return found
    return by_latin_words(text, _is_foreign)


def detect(texts: pa.Array, of_one: Callable[[str], str] = language_of) -> pa.Array:
    """The language of each cleaned text. For a stored model, use `Tokenizer.detect`."""
    mostly_wide = pc.greater_equal(pc.binary_length(texts), pc.multiply(pc.utf8_length(texts), 2))
    plainly_japanese = pc.and_(mostly_wide, pc.match_substring_regex(texts, "[ぁ-ゖ]{2}"))
    unsettled = pc.invert(plainly_japanese)
    languages = pa.array(map(of_one, texts.filter(unsettled).to_pylist()), pa.string())
    return pc.replace_with_mask(pa.repeat(JAPANESE, len(texts)), unsettled, languages)


def main_languages(posts_by_language: Mapping[str, int]) -> tuple[str, ...]:
    """The languages of at least 2% of the posts, commonest first. The rest are strays."""
    counts = {name: count for name, count in posts_by_language.items() if name != UNDETERMINED}
    least = max(1, _MAIN_SHARE * sum(counts.values()))
    main = (name for name, count in counts.items() if count >= least)
    return tuple(sorted(main, key=lambda name: (-counts[name], name)))


def by_script(text: str) -> str | None:
    """The language of a text that is not mainly in Latin letters."""
    if text.isascii():
        return None
    japanese = len(_JAPANESE_LETTER.findall(text))
    # Runs only: a lone Greek or Cyrillic letter is usually part of an emoticon.
    other_runs = _OTHER_SCRIPT_RUN.findall(text)
    if not japanese and not other_runs:
        return None
    other, latin_words = sum(map(len, other_runs)), len(_LATIN_WORD.findall(text))
    if other > max(japanese, 2 * latin_words):
        found = _detector().detect(" ".join(other_runs))
        return UNDETERMINED if found in SUPPORTED else found
    if not japanese or (latin_words and japanese < max(2, latin_words / 2)):
        return None
    if _KANA_LETTER.search(text):
        return JAPANESE
    kanji = "".join(_JAPANESE_LETTER.findall(text))
    return "zh" if _chinese_signs(text) and _detector().detect(kanji) == "zh" else JAPANESE


def by_latin_words(text: str, is_foreign: Callable[[Guess], bool]) -> str:
    """English, unless `is_foreign` accepts ELD's guess at another language."""
    detector = _detector()
    if detector.detect(text) == ENGLISH:
        return ENGLISH
    words = _LATIN_WORD.findall(_TAG.sub(" ", text).lower())
    if len(set(words)) < 2:
        return ENGLISH if _LATIN_WORD.search(text) else UNDETERMINED
    result = detector.detect_details(" ".join(words))
    if result.language in (*SUPPORTED, UNDETERMINED):
        return ENGLISH
    score = result.scores[result.language]
    lead = score - result.scores.get(ENGLISH, min(result.scores.values()))
    english_share = sum(map(is_english_word, words)) / len(words)
    guess = Guess(result.language, words, score, lead, english_share)
    return guess.language if is_foreign(guess) else ENGLISH


@functools.cache
def _detector() -> Any:
    eldc.init()
    eldc.set_scores(8)
    return eldc


def _is_foreign(guess: Guess) -> bool:
    """Small words that belong to only one of the two languages outweigh ELD's scores."""
    own = function_words(guess.language)
    votes = sum((word in own) - is_everyday_english(word) for word in set(guess.words))
    if votes < 0:
        return False
    return guess.is_convincing or (votes > 0 and guess.lead >= 0.1 and guess.english_share <= 0.6)


def _by_whole_text(text: str) -> str | None:
    """The language of a text whose words the patterns for letters would cut at their vowels."""
    marked = sum(map(len, _VOWEL_SIGNS.findall(text)))
    if marked > max(len(_JAPANESE_LETTER.findall(text)), 4 * len(_LATIN_WORD.findall(text))):
        found = _detector().detect(" ".join(_VOWEL_SIGNS.findall(text)))
        return UNDETERMINED if found in SUPPORTED else found
    return "vi" if _VIETNAMESE_LETTER.search(text) and _detector().detect(text) == "vi" else None


def _is_chinese_with_kana(text: str) -> bool:
    """Chinese may quote a Japanese name."""
    kana = len(_KANA_LETTER.findall(text))
    return (
        bool(kana) and len(_JAPANESE_LETTER.findall(text)) > 3 * kana and _chinese_signs(text) > 1
    )


def _chinese_signs(text: str) -> int:
    """The number of characters that Japanese lacks, and of everyday Chinese words."""
    kanji = "".join(_JAPANESE_LETTER.findall(text)).encode("cp932", errors="replace")
    return kanji.count(b"?") + len(_CHINESE_GRAMMAR.findall(text))
