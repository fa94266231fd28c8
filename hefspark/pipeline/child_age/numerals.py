"""Small numbers in digits, kanji or English words."""

_KANJI = "〇一二三四五六七八九"
_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
)
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70}
_TENS |= {"eighty": 80, "ninety": 90, "nineteen": 19}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6}

DIGITS = r"[0-9]{1,3}(?:\.[0-9])?"
JAPANESE = rf"(?:{DIGITS}|[{_KANJI[2:]}]?十[{_KANJI}]?|[{_KANJI}零]|ゼロ)"
ENGLISH = (
    rf"(?:{DIGITS}|(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_WORDS[1:10])}))?"
    rf"|{'|'.join(reversed(_WORDS))})"
)
ORDINAL = rf"(?:[0-9]{{1,2}}(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})"

_NAMED = {
    **{name: value for names in (_KANJI, _WORDS) for value, name in enumerate(names)},
    **{"零": 0, "ゼロ": 0, **_TENS, **_ORDINALS},
}


def value_of(numeral: str) -> float:
    """The number that one of the patterns matched."""
    if numeral[0] in "0123456789":
        return float(numeral.lower().rstrip("stndrh"))
    if "十" in numeral:
        tens, _, ones = numeral.partition("十")
        return 10 * _NAMED.get(tens, 1) + _NAMED.get(ones, 0)
    return sum(_NAMED[word] for word in numeral.lower().replace("-", " ").split())
