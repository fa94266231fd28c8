"""The language of each post: `ja`, `en`, another ISO 639-1 code, or `und` where it has no letter.

Kana settles Japanese. The rest goes to ELD, whose verdict on a few words is weak: alone, it
calls 3% of English tweets foreign and 温泉 Chinese. So a third language needs a second sign.
"""

import functools
import re
from typing import Any

import eldc
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.english import is_english_word

JAPANESE, ENGLISH, UNDETERMINED = "ja", "en", "und"
SUPPORTED = (JAPANESE, ENGLISH)

_KANA = "ぁ-ゖァ-ヺ"
_KANJI = "\u3400-\u9fff々"
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_KANA_LETTER = re.compile(f"[{_KANA}]")
_JAPANESE_LETTER = re.compile(f"[{_KANA}{_KANJI}]")
_LATIN_WORD = re.compile(f"[{_LATIN}]{{2,}}")
_OTHER_SCRIPT_RUN = re.compile(f"[^\\W\\d_{_KANA}{_KANJI}{_LATIN}ー]{{2,}}")
_TAG = re.compile(r"[#$]\w+|\bRT\b")
# Everyday Chinese that happens to use only characters that Japanese has too.
_CHINESE_GRAMMAR = re.compile(
    "[很們嗎呢吧沒這麼]|我(?![慢流々儘家])|是(?![非正枝])|[今明昨每]天(?![気皇国才井丼])"
    "|(?<![終完修満未魅読校])了(?![解承])|謝謝|的時候|生日快|可以(?![上下])"
)


def detect(texts: pa.Array) -> pa.Array:
    """The language of each cleaned text."""
    mostly_wide = pc.greater_equal(pc.binary_length(texts), pc.multiply(pc.utf8_length(texts), 2))
    plainly_japanese = pc.and_(mostly_wide, pc.match_substring_regex(texts, "[ぁ-ゖ]{2}"))
    unsettled = pc.invert(plainly_japanese)
    languages = pa.array(map(language_of, texts.filter(unsettled).to_pylist()), pa.string())
    return pc.replace_with_mask(pa.repeat(JAPANESE, len(texts)), unsettled, languages)


def language_of(text: str) -> str:
    """The language of one cleaned text."""
    detector = _detector()
    if not text.isascii() and (by_script := _by_script(text, detector)):
        return by_script
    return ENGLISH if detector.detect(text) == ENGLISH else _doubted_english(text, detector)


@functools.cache
def _detector() -> Any:
    eldc.init()
    eldc.set_scores(8)
    return eldc


def _by_script(text: str, detector: Any) -> str | None:
    """The language of a text that is not mainly in Latin letters."""
    japanese = len(_JAPANESE_LETTER.findall(text))
    # Runs only: a lone Greek or Cyrillic letter is usually part of an emoticon.
    other_runs = _OTHER_SCRIPT_RUN.findall(text)
    if not japanese and not other_runs:
        return None
    other, latin_words = sum(map(len, other_runs)), len(_LATIN_WORD.findall(text))
    if other > max(japanese, 2 * latin_words):
        found = detector.detect(" ".join(other_runs))
        return UNDETERMINED if found in SUPPORTED else found
    if not japanese or (latin_words and japanese < max(2, latin_words / 2)):
        return None
    if _KANA_LETTER.search(text):
        return JAPANESE
    kanji = "".join(_JAPANESE_LETTER.findall(text))
    unknown_in_japan = b"?" in kanji.encode("cp932", errors="replace")
    seems_chinese = unknown_in_japan or _CHINESE_GRAMMAR.search(text)
    return "zh" if seems_chinese and detector.detect(kanji) == "zh" else JAPANESE


def _doubted_english(text: str, detector: Any) -> str:
    prose = _TAG.sub(" ", text)
    words = _LATIN_WORD.findall(prose.lower())
    if len(set(words)) < 2:
        return ENGLISH if _LATIN_WORD.search(text) else UNDETERMINED
    result = detector.detect_details(" ".join(words))
    if result.language in (*SUPPORTED, UNDETERMINED):
        return ENGLISH
    score = result.scores[result.language]
    lead = score - result.scores.get(ENGLISH, min(result.scores.values()))
    english_share = sum(map(is_english_word, words)) / len(words)
    far_ahead = lead >= 0.25 and (score >= 0.85 or (len(words) >= 4 and english_share < 0.75))
    few_english_words = english_share <= 0.5 and score >= 0.75 and lead >= 0.05
    return result.language if far_ahead or few_english_words else ENGLISH
