"""What looks like a name in a batch of posts, and the key under which its spellings meet."""

import functools
import re
import unicodedata
from string import digits

import numpy as np
import pyarrow as pa

from hefspark.pipeline.events.morphemes import Word
from hefspark.pipeline.events.tagger import (
    SENTENCE_ENDS,
    is_common,
    is_headline,
    is_long_and_common,
    lexicon,
)
from hefspark.pipeline.events.word_lists import word_set
from hefspark.pipeline.events.words import Spans, Words
from hefspark.text.language import JAPANESE

WORD_JOINT = "\x1f"
"""Between the words of a spotted spelling, as Japanese has no space there."""

_MAX_NAME_WORDS = 7
_TITLES = word_set(
    "general rev president pres vice vp senator sen rep representative congressman congresswoman "
    "gov governor mayor speaker leader secretary sec judge dr mr mrs ms sir gen lt sgt officer "
    "chairman chairwoman president-elect former ceo pm minister prime"
)
_NO_NAMES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december jan feb mar apr jun jul aug sep sept "
    "oct nov dec mon tue tues wed thu thurs fri am pm et est edt ct cst cdt pt pst pdt gmt utc rt "
    "mt icymi fyi lol lmao omg tbh btw idk dm happy merry jr sr breaking via xd asap rsvp rip km "
    "vs ok oped updated click"
)
_PARTS = word_set(
    "act amendment committee subcommittee caucus county city state valley chair director chief "
    "department office center district day week month university school admin hr"
)
_COMPANY_FORMS = frozenset({"inc", "corp", "co", "ltd", "plc", "llc"})
# MeCab's dictionaries lack these everyday words, or take them for places.
_NO_JAPANESE_NAMES = word_set(
    "スマホ スマ アプリ オススメ ススメ カレー キャンプ カラオケ サブスク スイーツ コラボ "
    "フェス プレイ コツ ミステリー バラエティ バラエティー ファンタジー クオリティ クオリティー "
    "イケメン コスパ テレワーク リアル ツイート リツイート リプ フォロワー ガチャ マジ ヤバイ "
    "ホント ハード マン ルー 毎日 沢山 日中 大分 笑笑 モチベーション モチベ アラート イイネ "
    "コラージュ マシーン スムージー アロマ グランピング テキパキ スエット CG PV OK PC "
    "TV CM DVD CD SNS BGM RT DM TL"
)
_CLOSED_CLASSES = ("DT", "IN", "CC", "TO", "PRP", "MD", "W", "UH", "EX", "POS", "SYM")
_NAME_ENDINGS = word_set(
    "県 市 区 町 村 都 府 駅 島 山 川 湖 省 庁 党 城 寺 港 線 大学 空港 公園 神社"
)
_NATIONALITY_ENDINGS = ("an", "sh", "ese", "qi", "eli", "ch")
# A tag, or capitalised words, joined as in "Department of Justice" and "State of the Union".
_ENGLISH_RUN = "t|[nw](?:[nw]|(?<=w)oh?(?=[nw]))*"
# A tag, or proper nouns with an ending such as 駅. A placeholder, <USER>, is none.
_JAPANESE_RUN = "t|(?<![<n])n+e*"
_KANA_VARIANTS = {"ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴ": "ブ", "ヶ": "ケ"}
_LEFT_OUT = re.compile(r"[^\w+\u3099\u309a]|_|^\+")


@functools.lru_cache(1 << 18)
def key_of(spelling: str) -> str:
    """Equal for `White House`, `#whitehouse` and `WHITE-HOUSE`; a handle keeps its `@`."""
    lower = unicodedata.normalize("NFKC", spelling).casefold()
    if not lower.isascii():
        lower = re.sub("|".join(_KANA_VARIANTS), lambda found: _KANA_VARIANTS[found[0]], lower)
        lower = re.sub(r"(?<=[ァ-ヺー]{3})ー$", "", lower)
    key = _LEFT_OUT.sub("", unicodedata.normalize("NFKD", lower))
    is_ticker_only = lower[:1] == "$" and (len(key) < 3 or is_common(key))
    return lower[0] + key if key and (lower[0] == "@" or is_ticker_only) else key


def spot_names(words: Words) -> Spans:
    """The stretches that look like names, each named by its words with `WORD_JOINT` between."""
    if words.language == JAPANESE:
        letters = np.array(list(map(_japanese_letter, words.morphemes)), "S1")[words.codes]
        runs, trim = words.spans(letters, _JAPANESE_RUN, words.surfaces, WORD_JOINT), _japanese_name
    else:
        letters = _english_letters(words)
        runs, trim = words.spans(letters, _ENGLISH_RUN, words.surfaces, WORD_JOINT), _english_name
    distinct = runs.name.dictionary_encode()
    trimmed = list(map(trim, distinct.dictionary.to_pylist()))
    codes = distinct.indices.to_numpy()
    first, past = np.array([one[:2] for one in trimmed], int).reshape(-1, 2)[codes].T
    names = pa.array([one[2] for one in trimmed], pa.string()).take(codes)
    is_name = (past > first) & (past - first <= _MAX_NAME_WORDS)
    return Spans(runs.start + first, runs.start + past, names).take(np.flatnonzero(is_name))


def is_title(word: str) -> bool:
    return word.lower().rstrip(".") in _TITLES


def _english_letters(words: Words) -> np.ndarray:
    """Each word's `_shape`, less the capitals that a headline or a sentence's start explains."""
    shapes = words.each(_shape, "S1")
    ordinary = words.each(is_long_and_common)
    capitalised = ordinary & words.each(lambda word: word[0].isupper())
    headlines = is_headline(words.count_by_post(ordinary), words.count_by_post(capitalised))
    in_headline = np.repeat(headlines, np.diff(words.offsets))
    is_word, is_modifier = np.isin(shapes, (b"w", b"m")), shapes == b"m"
    opens = np.roll(words.each(_ends_sentence), 1)
    goes_on = np.roll(is_word | (shapes == b"n"), -1)
    shapes[is_word] = b"w"
    shapes[is_word & (in_headline | (opens & ~(is_modifier & goes_on)))] = b"x"
    return shapes


def _ends_sentence(word: str) -> bool:
    return word in SENTENCE_ENDS or not (word[0].isalnum() or word[0] in ",&/'")


@functools.lru_cache(1 << 17)
def _shape(word: str) -> str:
    """n name, t tag, w ordinary word with a capital, m such a noun or adjective, o of, h the."""
    lower = word.lower()
    if word[0] in "#$":
        return "t" if word[1:2].isalpha() or (word[0] == "#" and word[1:].strip(digits)) else "x"
    if word in ("of", "the"):
        return "o" if word == "of" else "h"
    if not word[0].isalpha() or lower.rstrip(".") in _NO_NAMES or len(word) == 1:
        return "x"
    if word[0].isupper() and word.partition("-")[2].islower():  # House-passed
        return "x"
    if word == lower:
        return "n" if len(word) > 3 and lexicon().get(word) == "NNP" else "x"
    if word in ("US", "WHO") or not is_common(word):
        return "n"
    is_shouted, own = word.isupper() and lexicon().get(word) != "NNP", lexicon().get(lower, "NN")
    return (
        "x"
        if is_shouted or own.startswith(_CLOSED_CLASSES)
        else "m"
        if own in ("NN", "JJ")
        else "w"
    )


@functools.lru_cache(1 << 17)
def _english_name(run: str) -> tuple[int, int, str]:
    """Where the name is in a run of capitalised words, less titles, and its spelling."""
    words = run.split(WORD_JOINT)
    start = max((at + 1 for at, word in enumerate(words) if is_title(word)), default=0)
    while words[start : start + 1] in (["of"], ["the"]):
        start += 1
    end = len(words) - (key_of(words[-1]) in _COMPANY_FORMS)
    if end - start == 1 and is_no_name(key_of(words[start])):
        end = start
    return start, end, WORD_JOINT.join(words[start:end])


@functools.lru_cache(1 << 17)
def is_no_name(key: str) -> bool:
    """Whether one word is a date, a nationality, or only ever a part of a name."""
    if key in _NO_NAMES or key in _PARTS or key in _TITLES or key in _COMPANY_FORMS:
        return True
    singular = key.title().removesuffix("s")
    if singular.endswith("an") and len(singular) > len("Evan"):  # Iowans, Texans and Floridians
        is_plural = key.endswith("s") or lexicon().get(f"{singular}s") == "NNPS"
        places = (lexicon().get(singular[:-1] + ending) for ending in ("", "s"))
        if is_plural and (singular.endswith("ian") or "NNP" in places):
            return True
    return singular.endswith(_NATIONALITY_ENDINGS) and lexicon().get(singular) == "JJ"


def _japanese_letter(word: Word) -> str:
    if word.surface[0] == "#" and len(word.surface) > 1:
        return "t"
    if word.surface.endswith("<"):
        return "<"
    return "e" if word.surface in _NAME_ENDINGS else "n" if word.kind in "PL" else "x"


@functools.lru_cache(1 << 17)
def _japanese_name(run: str) -> tuple[int, int, str]:
    name = run.replace(WORD_JOINT, "")
    is_word = name in _NO_JAPANESE_NAMES or re.fullmatch("[ぁ-ゖー笑]+|.", name)
    return 0, 0 if is_word else run.count(WORD_JOINT) + 1, run
