"""What looks like a name in one post, and the key under which its spellings meet."""

import functools
import re
import unicodedata
from collections.abc import Iterator

from hefspark.pipeline.events.morphemes import Word
from hefspark.pipeline.events.tagger import SENTENCE_ENDS, is_common, is_headline, lexicon
from hefspark.pipeline.events.word_lists import word_set

Span = tuple[int, int]

MAX_NAME_WORDS = 7
TITLES = word_set(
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


def english_names(words: list[str]) -> Iterator[Span]:
    """Runs of capitalised words, less titles, and hashtags and cashtags."""
    headline, start = is_headline(words), None
    for at, word in enumerate([*words, "."]):
        shape = _shape(word)
        opens = at == 0 or words[at - 1] in SENTENCE_ENDS or not _is_prose(words[at - 1])
        if shape == "word" and not headline and opens:  # the capital may be the sentence's
            is_modifier = lexicon().get(word.lower(), "NN") in ("NN", "JJ")
            goes_on = at + 1 < len(words) and _shape(words[at + 1]) in ("word", "name")
            shape = "word" if is_modifier and goes_on else ""
        joins = start is not None and not headline and _is_joint(words, at)
        if shape == "name" or (shape == "word" and not headline) or joins:
            start = at if start is None else start
            continue
        if start is not None:
            yield from _trimmed(words, start, at)
            start = None
        if shape == "tag":
            yield at, at + 1


def _is_prose(word: str) -> bool:
    return word[0].isalnum() or word[0] in ",&/'"


@functools.lru_cache(1 << 17)
def _shape(word: str) -> str:
    """`name`, `tag`, `word` for an ordinary word with a capital, or nothing."""
    lower = word.lower()
    if word[0] in "#$":
        return "tag" if word[1:2].isalpha() or (word[0] == "#" and not word[1:].isdigit()) else ""
    if not word[0].isalpha() or lower.rstrip(".") in _NO_NAMES or len(word) == 1:
        return ""
    if word[0].isupper() and word.partition("-")[2].islower():  # House-passed
        return ""
    if word == lower:
        return "name" if len(word) > 3 and lexicon().get(word) == "NNP" else ""
    if word in ("US", "WHO") or not is_common(word):
        return "name"
    is_shouted = word.isupper() and lexicon().get(word) != "NNP"
    return "" if is_shouted or lexicon().get(lower, "NN").startswith(_CLOSED_CLASSES) else "word"


def _is_joint(words: list[str], at: int) -> bool:
    """The small words of `Department of Justice` and `State of the Union`."""
    if at == len(words) or words[at] not in ("of", "the"):
        return False
    start = at - (words[at] == "the")
    following = [word for word in words[start + 1 : start + 3] if word != "the"][:1]
    has_parts = words[start] == "of" and _shape(words[start - 1]) == "word"
    return has_parts and bool(following) and _shape(following[0]) in ("word", "name")


def _trimmed(words: list[str], start: int, end: int) -> Iterator[Span]:
    titles = [at for at in range(start, end) if words[at].lower().rstrip(".") in TITLES]
    start = titles[-1] + 1 if titles else start
    while start < end and words[start] in ("of", "the"):
        start += 1
    end -= end > start and key_of(words[end - 1]) in _COMPANY_FORMS
    if end - start == 1 and is_no_name(key_of(words[start])):
        return
    if 0 < end - start <= MAX_NAME_WORDS:
        yield start, end


@functools.lru_cache(1 << 17)
def is_no_name(key: str) -> bool:
    """Dates, nationalities, and words that are only ever part of a name."""
    if key in _NO_NAMES or key in _PARTS or key in TITLES or key in _COMPANY_FORMS:
        return True
    if key.endswith("ans"):  # Texans
        return True
    forms = (key.title(), key.title().removesuffix("s"))
    if not forms[1].endswith(("an", "sh", "ese", "qi", "eli", "ch")):
        return False
    return any(lexicon().get(form) in ("JJ", "NNPS") for form in (*forms, forms[0] + "s"))


def japanese_names(words: list[Word]) -> Iterator[Span]:
    """Runs of proper nouns and of unknown words in katakana or capitals, and hashtags."""
    kinds = "".join(
        "#" if word.surface[0] == "#" and len(word.surface) > 1
        else "e" if word.surface in _NAME_ENDINGS
        else word.kind
        for word in words
    )  # fmt: skip
    for found in re.finditer(r"[PL]+e*|#", kinds):
        start, end = found.span()
        name = "".join(word.surface for word in words[start:end])
        is_word = name in _NO_JAPANESE_NAMES or re.fullmatch("[ぁ-ゖー笑]+|.", name)
        is_placeholder = words[start - 1].surface.endswith("<")  # <USER>
        if not (is_word or is_placeholder) and end - start <= MAX_NAME_WORDS:
            yield start, end
