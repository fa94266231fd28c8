"""Dates and times in their usual spellings."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from hefspark.errors import InputError
from hefspark.settings.input import InputSettings

DateOrder = Literal["dmy", "mdy", "ymd"]

# Outside these years a value is a placeholder, such as 0001-01-01.
FIRST_YEAR, LAST_YEAR = 1901, 2199
MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n", "-")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988}
# Hours east of UTC, or a zone. Names with several meanings (CST, IST, BST) are left out.
_ZONE_NAMES: dict[float | str, str] = {
    0: "z|utc|gmt|coordinated universal time|協定世界時",
    9: "jst|kst|(?:japan|tokyo|korean?) standard time|japan time|日本(?:標準時|時間)|東京 .標準時.",
    5.5: "india standard time",
    1: "cet",
    2: "cest",
    -4: "edt|eastern daylight time",
    -5: "est|eastern standard time|cdt|central daylight time",
    -6: "central standard time|mdt|mountain daylight time",
    -7: "mst|mountain standard time|pdt|pacific daylight time",
    -8: "pst|pacific standard time",
    "America/New_York": "et|eastern time",
    "America/Los_Angeles": "pt|pacific time",
}
_NAMED_ZONE = re.compile(
    r"(?<![a-z])(?:(?P<place>[a-z]+(?:/[a-z_]+)+)|"
    + "|".join(f"({names})" for names in _ZONE_NAMES.values())
    + r")(?![a-z])"
)
_OFFSET = re.compile(r"\s*[(\[]?(?:utc|gmt)?\s*([+−-])(\d\d?):?(\d\d)?(?![\d/-])[)\]]?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:|$)|(?:19|20)\d{6}(?:T|$)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_TWILOG = re.compile(r"\d{6} \d{6}")
_TIME = re.compile(
    r"(?:(?<=\d)t|(?P<before>午前|午後)\s*)?(?<!\d)(?P<hour>\d\d?)(?:[:時]|(?=\s*[ap]\.?m\b))"
    r"(?:(?P<minute>\d\d?)分?(?::?(?P<second>\d\d?(?:[.,]\d+)?)秒?)?)?"
    r"\s*(?P<after>[ap]\.?m\b\.?|午前|午後)?"
)
_FILLER = re.compile(
    r"\([月火水木金土日祝・]+\)|[月火水木金土日]曜日?|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|\b(?:at|of|uhr)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_YEAR_NOT_FIRST = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")


class AmbiguousDateError(InputError):
    """Day, month and year could stand in more than one order."""

    def __init__(self, value: str, where: object = "") -> None:
        self.value = value
        super().__init__(
            f"The date {value!r}{f' in {where}' if where else ''} could have the day or the month "
            "first. Say which with --set input.day_first=true or false, or, if it begins with the "
            "year, --set input.year_first=true."
        )


class WrittenDate(NamedTuple):
    """A date as it is written. `moment` has a zone only if the text gives a known one."""

    moment: datetime
    has_time: bool = True
    has_unknown_zone: bool = False


def possible_orders(values: Iterable[str], settings: InputSettings) -> set[DateOrder]:
    """Return the orders that fit dates such as 25/12/24, or the one that the settings state."""
    if settings.year_first or settings.day_first is not None:
        return {"ymd" if settings.year_first else "dmy" if settings.day_first else "mdy"}
    orders: set[DateOrder] = {"dmy", "mdy", "ymd"}
    for value in values:
        if found := _YEAR_NOT_FIRST.match(unicodedata.normalize("NFKC", value)):
            orders &= _likely_days(found[1], found[3], found[4], found[2] == ".").keys() or orders
    return orders


def date_order(values: Iterable[str], settings: InputSettings) -> DateOrder | None:
    """Return the order of day, month and year, if the settings or the values leave only one."""
    orders = possible_orders(values, settings)
    return orders.pop() if len(orders) == 1 else None


def parse_date(value: str, zone: tzinfo, order: DateOrder | None = None) -> datetime | None:
    """Return the moment, in `zone` unless the value has its own. Raises as `written_date` does."""
    written = written_date(value, order)
    if written and written.has_unknown_zone:
        raise ValueError(value)
    return written and written.moment.replace(tzinfo=written.moment.tzinfo or zone)


def written_date(value: str, order: DateOrder | None = None) -> WrittenDate | None:
    """Read a date, or return None for an empty value.

    Raises ValueError for what is no date, and AmbiguousDateError if `order` is needed.
    """
    written = None
    if _ISO.match(value):
        with suppress(ValueError):
            written = WrittenDate(datetime.fromisoformat(value), len(value) > 10)
    if written is None:
        if (text := _plain(value)) in MISSING:
            return None
        try:
            written = _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text, order)
        except AmbiguousDateError:
            raise AmbiguousDateError(value) from None
        except OverflowError:
            raise ValueError(value) from None
    if not FIRST_YEAR <= written.moment.year <= LAST_YEAR:
        raise ValueError(value)
    return written


def with_time_of_day(day: WrittenDate, clock: str) -> WrittenDate:
    """Give a date the time in another cell, which may hold a date of its own."""
    text = _plain(clock)
    if re.fullmatch(r"0[.,]\d+", text):  # Excel's share of a day
        seconds = round(float(text.replace(",", ".")) * 86400)
        return day._replace(moment=day.moment + timedelta(seconds=seconds), has_time=True)
    if not (time := _TIME.search(text)):
        return day._replace(has_time=False)
    timed = _from_words(f"{day.moment:%Y/%m/%d} {text[time.start() :].lstrip('t')}", None)
    zone = timed.moment.tzinfo or day.moment.tzinfo
    return timed._replace(moment=timed.moment.replace(tzinfo=zone))


def named_zone(value: str) -> tzinfo | None:
    """Return the zone that a text such as +0900, JST or Asia/Tokyo stands for."""
    text = _plain(value)
    return _zone_in(f"+0{text}" if re.fullmatch(r"\d{3}", text) else text)[0]  # Excel drops +0


def _plain(value: str) -> str:
    if len(value) > 100:
        raise ValueError(value)
    return unicodedata.normalize("NFKC", value).strip().lstrip("'").lower()


def _from_number(text: str) -> WrittenDate:
    whole, _, fraction = text.replace(",", ".").partition(".")
    if len(whole) == 5:
        seconds = round(float(f"0.{fraction}0") * 86400)
        return WrittenDate(_EXCEL_EPOCH + timedelta(int(whole), seconds), seconds > 0)
    if len(whole) in (8, 12, 14) and whole.startswith(("19", "20")):
        return WrittenDate(datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S"), len(whole) > 8)
    if len(whole) in (9, 10, 13, 16, 19):  # seconds, or thousandths of them, since 1970
        microseconds = int((whole.zfill(10) + fraction).ljust(16, "0")[:16])
        return WrittenDate(_EPOCH + timedelta(microseconds=microseconds))
    raise ValueError(text)


def _from_words(text: str, order: DateOrder | None) -> WrittenDate:
    if _TWILOG.fullmatch(text):
        return WrittenDate(datetime.strptime(text, "%y%m%d %H%M%S"))
    text = _FILLER.sub(" ", text)
    if not (time := _TIME.search(text)):
        return WrittenDate(_day(_NAMED_ZONE.sub(" ", text), order), has_time=False)
    zone, after = _zone_in(text[time.end() :])
    before = text[: time.start()]
    if zone is None:
        zone, before = _zone_in(before)
    # Words after a whole date and time, or between the time and the year, can only name a zone.
    names_zone = bool(re.search(r"\d", before) and re.search(r"[^\W\d]", after))
    if names_zone:
        after = "".join(re.findall(r" \d{4}$", after))
    day = _day(f"{before} {after}", order)
    hour = int(time["hour"])
    if half := time["before"] or time["after"]:
        hour = hour % 12 + (12 if half.startswith(("p", "午後")) else 0)
    second = float((time["second"] or "0").replace(",", "."))
    moment = day.replace(hour=hour, minute=int(time["minute"] or 0), tzinfo=zone)
    return WrittenDate(moment + timedelta(seconds=second), True, names_zone and not zone)


def _zone_in(text: str) -> tuple[tzinfo | None, str]:
    """The zone that a text begins with or names, and the rest of the text."""
    named = _NAMED_ZONE.search(text)
    if found := _OFFSET.match(text) or (named and _OFFSET.match(text, named.end())):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset), text[found.end() :]
    if not named:
        return None, text
    rest = f"{text[: named.start()]} {text[named.end() :]}"
    place = _places().get(named["place"]) if named["place"] else None
    meaning = place or [None, *_ZONE_NAMES][(named.lastindex or 1) - 1]
    # "AUS Eastern Standard Time" and "GMT Daylight Time" are other zones.
    if meaning is None or ("time" in text and re.search("[a-z]", rest)):
        return None, text
    return ZoneInfo(meaning) if isinstance(meaning, str) else timezone(
        timedelta(hours=meaning)
    ), rest


@cache
def _places() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _day(text: str, order: DateOrder | None) -> datetime:
    numbers = re.findall(r"\d+", text.replace("元年", "1年"))
    words = re.findall(r"[^\W\d年月日元]+", text)
    if len(numbers) == 2 and len(words) == 1 and words[0][:3] in _MONTHS:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return datetime(_full_year(year), _MONTHS[words[0][:3]], int(day))
    if len(numbers) != 3 or (words and (len(words) > 1 or words[0] not in _ERAS)):
        raise ValueError(text)
    first, second, third = numbers
    if words:
        return datetime(_ERAS[words[0]] + int(first), int(second), int(third))
    if len(first) == 4 or "年" in text:
        order = "ymd"
    elif order is None or (order == "ymd" and len(third) > 2):
        days = _likely_days(first, second, third, "." in text)
        if len(set(days.values())) > 1:
            raise AmbiguousDateError(text)
        order = next(iter(days), "dmy")
    return _in_order(order, first, second, third)


def _likely_days(first: str, second: str, third: str, is_dotted: bool) -> dict[DateOrder, datetime]:
    """The day that each order gives. A year of two digits is not far ahead, nor before Twitter."""
    days: dict[DateOrder, datetime] = {}
    orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
    for order in orders:
        with suppress(ValueError):
            days[order] = _in_order(order, first, second, third)
    if len(third) > 2 or int(first) < 6:
        days.pop("ymd", None)
    if is_dotted and "dmy" in days:  # no country writes the month first with dots
        days.pop("mdy", None)
    past = {order: day for order, day in days.items() if day.year <= date.today().year + 1}
    return past or days


def _in_order(order: DateOrder, *numbers: str) -> datetime:
    parts = dict(zip(order, numbers, strict=True))
    return datetime(_full_year(parts["y"]), int(parts["m"]), int(parts["d"]))


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 70 else 1900)
