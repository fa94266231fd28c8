"""Dates and times in their usual spellings."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from hefspark.errors import InputError

# Outside these years a value is a placeholder, such as 0001-01-01.
FIRST_YEAR, LAST_YEAR = 1901, 2199
MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n", "-")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988}
# Abbreviations with several meanings (CST, IST, BST) are left out.
_ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "jst": 9, "kst": 9, "cet": 1, "cest": 2},
    **{"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}

_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:|$)|(?:19|20)\d{6}(?:T|$)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_TIME = re.compile(
    r"(?:(?<=\d)t|(?P<before>午前|午後)\s*)?(?<!\d)(?P<hour>\d\d?)(?:[:時]|(?=\s*[ap]\.?m\b))"
    r"(?:(?P<minute>\d\d?)分?(?::?(?P<second>\d\d?(?:[.,]\d+)?)秒?)?)?"
    r"\s*(?P<after>[ap]\.?m\b\.?|午前|午後)?\s*(?P<zone>(?:" + "|".join(_ZONE_HOURS) + r")\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?"
)
_FILLER = re.compile(
    r"\(.*?\)|[月火水木金土日]曜日?|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:at|of|uhr)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b"
)
_YEAR_LAST = re.compile(r"\s*(\d\d?)([/-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")


class AmbiguousDateError(InputError):
    """Day and month could stand either way round."""

    def __init__(self, value: str, where: object = "") -> None:
        self.value = value
        super().__init__(
            f"The date {value!r}{f' in {where}' if where else ''} could have the day or the month "
            "first. Say which with --set input.day_first=true or false."
        )


def infer_day_first(values: Iterable[str]) -> bool | None:
    """The order that dates such as 25/12/2024 show, if there are any and they agree."""
    matches = (_YEAR_LAST.match(unicodedata.normalize("NFKC", value)) for value in values)
    parts = [(int(m[1]), int(m[3]), len(m[4]) == 4) for m in matches if m]
    # In 24/01/05 the first number may be the year.
    shown = {a > 12 for a, b, has_year in parts if (a > 12 >= b and has_year) or b > 12 >= a}
    return shown.pop() if len(shown) == 1 else None


def parse_date(value: str, zone: tzinfo, day_first: bool | None = None) -> datetime | None:
    """The moment, in `zone` unless the value has its own; None for an empty value.

    Raises ValueError for what is no date, and AmbiguousDateError if `day_first` is needed.
    """
    if found := _TWITTER.fullmatch(value):
        month, day, time, offset, year = found.groups()
        value = f"{year}-{_MONTHS.get(month.lower())}-{day}T{time}{offset}"
    try:
        moment = datetime.fromisoformat(value) if _ISO.match(value) else None
    except ValueError:
        moment = None
    if moment is None:
        text = unicodedata.normalize("NFKC", value).strip().lstrip("'").lower()
        if text in MISSING:
            return None
        if len(text) > 100:
            raise ValueError(value)
        try:
            moment = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, day_first)
        except OverflowError:
            raise ValueError(value) from None
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValueError(value)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _from_number(text: str) -> datetime:
    whole, _, fraction = text.replace(",", ".").partition(".")
    if len(whole) == 5:
        return _EXCEL_EPOCH + timedelta(int(whole), round(float(f"0.{fraction}0") * 86400))
    if len(whole) in (8, 12, 14) and whole.startswith(("19", "20")):
        return datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S")
    if len(whole) in (9, 10, 13, 16, 19):  # seconds, or thousandths of them, since 1970
        return _EPOCH + timedelta(
            microseconds=int((whole.zfill(10) + fraction).ljust(16, "0")[:16])
        )
    raise ValueError(text)


def _from_words(text: str, day_first: bool | None) -> datetime:
    time = _TIME.search(text)
    rest = f"{text[: time.start()]} {text[time.end() :]}" if time else text
    try:
        day = _day(_FILLER.sub(" ", rest).strip(), day_first)
    except AmbiguousDateError:
        raise AmbiguousDateError(text) from None
    if not time:
        return day
    hour = int(time["hour"])
    if half := time["before"] or time["after"]:
        hour = hour % 12 + (12 if half.startswith(("p", "午後")) else 0)
    second = float((time["second"] or "0").replace(",", "."))
    moment = day.replace(hour=hour, minute=int(time["minute"] or 0)) + timedelta(seconds=second)
    if time["sign"]:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return moment.replace(tzinfo=timezone(-offset if time["sign"] == "-" else offset))
    if time["zone"]:
        return moment.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[time["zone"]])))
    return moment


def _day(text: str, day_first: bool | None) -> datetime:
    numbers = re.findall(r"\d+", text.replace("元年", "1年"))
    words = re.findall(r"[a-z]+|令和|平成", text)
    if len(numbers) == 2 and len(words) == 1 and words[0][:3] in _MONTHS:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return datetime(_full_year(year), int(_MONTHS[words[0][:3]]), int(day))
    if len(numbers) != 3 or (words and (len(words) > 1 or words[0] not in _ERAS)):
        raise ValueError(text)
    first, second, third = map(int, numbers)
    if words:
        return datetime(_ERAS[words[0]] + first, second, third)
    if len(numbers[0]) == 4 or "年" in text:
        return datetime(_full_year(numbers[0]), second, third)
    if day_first is None:
        # 24/01/05 is as likely to begin with the year, so two digits settle nothing.
        could_swap = first != second and max(first, second) <= 12
        if "." not in text and (could_swap or (len(numbers[2]) == 2 and first > 12)):
            raise AmbiguousDateError(text)
        day_first = second <= 12
    month, day_of_month = (second, first) if day_first else (first, second)
    return datetime(_full_year(numbers[2]), month, day_of_month)


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 70 else 1900)
