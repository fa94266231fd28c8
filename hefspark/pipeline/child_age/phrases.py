"""Finding what looks like an age in NFKC text. `stated_ages` decides whose age it is, and when."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hefspark.pipeline.child_age.numerals import DIGITS, ENGLISH, JAPANESE, ORDINAL, value_of

OLDEST = 6
OLDER = OLDEST + 1
"""Stands for every age past the paper's."""
AGES = tuple(map(str, range(OLDER)))
LABELS = (*AGES, f"{OLDER}+")
"""The classifiers' label for each age. Without the last, a teenager would pass for 6."""


class Kind(Enum):
    CHILD = auto()  # 2歳児: only a child is called so
    AGE = auto()  # 2歳: someone's age
    GRADE = auto()  # 年長: a school year, which spans two ages
    NUMBER = auto()  # 8ヶ月: an age only right beside a word for a child
    BARE = auto()  # 3: only after such a word and a verb or bracket
    RANGE = auto()  # 2〜3歳: no one's age


class Phrase(NamedTuple):
    start: int
    end: int
    years: tuple[float, ...]  # several in "3 and 5 year olds"
    kind: Kind


def _listed(number: str, joint: str) -> str:
    return f"(?P<n>{number}(?:{joint}{number}){{0,4}})"


_J, _E = JAPANESE, ENGLISH
_NEW_J, _NEW_E = r"(?<![0-9十百千万])(?<![0-9][.:/])", r"(?<![a-z0-9$£])(?<![0-9][.:/,])"
_END = "(?![a-z0-9])"
_MONTHS = "[ヶケヵカかゕゖ箇]月"
_YEARS_J = "(?:歳|才(?![能色覚])|(?<=[0-9])(?:さい|ちゃい))"
_MORE_J = rf"(?:半|と?{_J}{_MONTHS}半?)?"
_LIST_J, _LIST_E = _listed(_J, "[・&,、と]"), _listed(_E, r"-?(?:, ?(?:and |& )?| and | ?[&+] ?)")
_BARE_M = r"(?<=[0-9])m(?! (?:\w+s|children)\b)"  # not "30M kids"
_HALF = r"(?:[- ](?:and|&)[- ]a[- ]half| ?1[/⁄]2)?"
_YEARS_E, _MONTHS_E = "(?:years?|yrs?)", "(?:months?|mos?|mths?|mnths?)"
_OLD = r"\.?[- ]?olds?"
_NOT_A_UNIT = (
    r"(?= ?(?:$|[\n)!?;|]|[.,](?![0-9])|[^\x00-\xff]|- )"
    r"| (?:and|but|so|now|today|tomorrow|yesterday|next|this|last|soon|already|in|on|with"
    r"|when|she|he|i|we|they|years?|yrs?)\b)"
)
_MONTH, _WEEK, _DAY = 1 / 12, 1 / 52, 1 / 365

# Each is a pattern, a kind, and the years in one `n` or, without `n`, in all. Of two that overlap,
# the first here wins.
_FORMS = (
    (rf"{_NEW_J}{_J}{_YEARS_J}? ?[~〜–-] ?{_J}(?:{_YEARS_J}児?|{_MONTHS})", Kind.RANGE, 0),
    (
        rf"{_NEW_E}{_E}(?:(?<=[0-9]) ?[–-] ?|-? (?:to|or) ){_E}[- ]{_YEARS_E}(?:{_OLD})?",
        Kind.RANGE,
        0,
    ),
    (
        r"\bage[ds]? [0-9]{1,2}(?: ?[–-] ?[0-9]+| to [0-9]+|\+| and (?:up|under|over))",
        Kind.RANGE,
        0,
    ),
    (rf"{_NEW_J}満?{_LIST_J} ?{_YEARS_J}{_MORE_J}児(?:クラス)?", Kind.CHILD, 1),
    (rf"(?:生後|{_NEW_J})満?{_LIST_J} ?{_YEARS_J}{_MORE_J}", Kind.AGE, 1),
    (rf"(?:生後|月齢) ?約?(?P<n>{_J}) ?{_MONTHS}[半目]?", Kind.AGE, _MONTH),
    (rf"生後 ?約?(?P<n>{_J}) ?年半?", Kind.AGE, 1),
    (rf"生後 ?(?:約?{_J} ?(?:週間?|日)目?|半年)|新生児", Kind.AGE, 0),
    (rf"{_NEW_J}(?P<n>{_J}){_MONTHS}児", Kind.CHILD, _MONTH),
    (rf"{_NEW_J}(?P<n>{_J}){_MONTHS}半?", Kind.NUMBER, _MONTH),
    (rf"{_NEW_E}(?P<n>[0-9]{{1,2}})y ?[0-9]{{1,2}}m(?:[0-9]{{1,2}}d)?{_END}", Kind.AGE, 1),
    ("(?<!最)年少々(?:さん|組|クラス)?", Kind.GRADE, 2),
    ("(?<![最0-9])年少(?![者人期扶な女年])(?:さん|組|クラス|児)?", Kind.GRADE, 3),
    ("(?<![0-9一今昨去来本])年中(?:さん|組|クラス|児)", Kind.GRADE, 4),
    (
        r"(?<![0-9一今昨去来本周])年中(?=$|[\W_]|[のとで]|に[な進上]|[息娘男女長次]|ママ)",
        Kind.GRADE,
        4,
    ),
    ("(?<![最0-9])年長(?![者くいきめ])(?:さん|組|クラス|児)?", Kind.GRADE, 5),
    (r"(?<![一-鿿])[小中高][1-6](?![0-9])|(?:小学|中学|高校)校?.年生?", Kind.AGE, OLDER + 1),
    (r"(?:小学|中学|高校|大学)生|\b(?:teenage[rd]?|teen|tween)s?\b", Kind.NUMBER, OLDER + 1),
    (r"\bnewborns?\b", Kind.NUMBER, 0),
    (rf"{_NEW_E}{_LIST_E}{_HALF}[- ]?(?:{_YEARS_E}{_OLD}|y/o|y\.o\.?){_END}", Kind.AGE, 1),
    (rf"{_NEW_E}{_LIST_E}{_HALF}(?<![a-z])[- ]?(?:yo|yro)s?{_END}", Kind.AGE, 1),
    (rf"{_NEW_E}{_LIST_E}{_HALF}[- ]?(?:{_MONTHS_E}{_OLD}|m/o){_END}", Kind.AGE, _MONTH),
    (rf"{_NEW_E}(?P<n>{_E}){_HALF}[- ]?(?:weeks?|wks?){_OLD}{_END}", Kind.AGE, _WEEK),
    (rf"{_NEW_E}(?P<n>{_E})[- ]?days?{_OLD}{_END}", Kind.AGE, _DAY),
    (rf"\bage[ds]?:? {_LIST_E}{_HALF}{_END}(?! ?{_MONTHS_E})", Kind.AGE, 1),
    (rf"{_NEW_E}(?P<n>{ORDINAL}) b(?:irth|-)?day", Kind.NUMBER, 1),
    (rf"{_NEW_E}(?P<n>{_E}){_HALF} ?(?:{_MONTHS_E}|{_BARE_M}){_END}", Kind.NUMBER, _MONTH),
    (rf"{_NEW_E}(?P<n>{_E}) (?:weeks?|wks?){_END}", Kind.NUMBER, _WEEK),
    (rf"{_NEW_E}(?P<n>{DIGITS})(?:y| ?{_YEARS_E}){_END}", Kind.NUMBER, 1),
    (rf"{_NEW_E}{_LIST_E}{_HALF}{_NOT_A_UNIT}", Kind.BARE, 1),
)
_COMPILED = [(re.compile(pattern), kind, years) for pattern, kind, years in _FORMS]
_NUMERAL = re.compile(f"{ORDINAL}|{JAPANESE}|{ENGLISH}")
_ROUGHLY = re.compile(r"[^,、]+[,、][^,、 ]+")


def find_phrases(lowered: str) -> list[Phrase]:
    """Find the phrases, in the order of the text and none overlapping."""
    taken, phrases = bytearray(len(lowered)), []
    for phrase in _matches(lowered):
        if not any(taken[phrase.start : phrase.end]):
            taken[phrase.start : phrase.end] = b"\1" * (phrase.end - phrase.start)
            phrases.append(phrase)
    return sorted(phrases, key=lambda phrase: phrase.start)


def _matches(lowered: str) -> Iterator[Phrase]:
    for pattern, kind, unit in _COMPILED:
        for found in pattern.finditer(lowered):
            written = found.groupdict().get("n") or ""
            counts = [*map(value_of, _NUMERAL.findall(written))] or [1]
            is_rough = _ROUGHLY.fullmatch(written) and counts[1:] == [counts[0] + 1]  # 2、3歳
            years = tuple(round(count * unit, 4) for count in counts)
            yield Phrase(*found.span(), years, Kind.RANGE if is_rough else kind)
