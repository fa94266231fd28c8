from datetime import UTC, datetime
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.settings.input import InputSettings
from hefspark.tables.dates import AmbiguousDateError, date_order, parse_date

TOKYO = ZoneInfo("Asia/Tokyo")
MOMENT = datetime(2018, 10, 25, 20, 19, tzinfo=TOKYO)


@pytest.mark.parametrize(
    "spelling",
    [
        "2018-10-25T11:19:00Z",
        "2018-10-25 20:19",
        "2018-10-25 11:19:00 UTC",
        "2018-10-25 11:19:00 +0000",
        "2018/10/25 20:19:00",
        "2018/10/25 午後8:19",
        "2018年10月25日(木) 20時19分",
        "２０１８年１０月２５日 ２０：１９",
        "平成30年10月25日 20:19",
        "25.10.2018 20:19",
        "25/10/2018 20:19",
        "10/25/2018 8:19 PM",
        "10/25/18 8:19:00 pm",
        "Thu Oct 25 11:19:00 +0000 2018",
        "Thu, 25 Oct 2018 11:19:00 GMT",
        "Thu Oct 25 2018 20:19:00 GMT+0900 (Japan Standard Time)",
        "October 25th, 2018 at 08:19PM",
        "8:19 PM - 25 Oct 2018",
        "25-Oct-18 20:19",
        "20181025201900",
        "1540466340",
        "1540466340000",
        "43398.84652778",
    ],
)
def test_every_usual_spelling_gives_the_same_moment(spelling):
    assert parse_date(spelling, TOKYO) == MOMENT


@given(st.datetimes(datetime(1974, 1, 1), datetime(2099, 1, 1), timezones=st.just(UTC)))
def test_what_the_standard_library_writes_is_read_back(moment):
    moment = moment.replace(microsecond=0)
    styles = ("%a %b %d %H:%M:%S %z %Y", "%d/%m/%Y %I:%M:%S %p %z", "%B %d, %Y %H:%M:%S UTC")
    spellings = [moment.isoformat(), format_datetime(moment), str(int(moment.timestamp()))]
    for spelling in [*spellings, *map(moment.strftime, styles)]:
        assert parse_date(spelling, TOKYO, "dmy") == moment


@given(st.text("0123456789/-.:+ TZapm年月日", max_size=24) | st.text(max_size=10))
def test_any_text_is_a_date_or_is_refused_in_an_orderly_way(text):
    try:
        moment = parse_date(text, UTC)
    except (ValueError, AmbiguousDateError):
        return
    assert moment is None or 1900 < moment.year < 2200


@pytest.mark.parametrize(
    "value", ["yesterday", "2018-02-30", "0001-01-01T00:00:00Z", "20:19", "2018-10-25 20:19 IST"]
)
def test_nothing_is_made_up_for_a_value_that_is_no_whole_date(value):
    with pytest.raises(ValueError):
        parse_date(value, UTC)


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError, match=r"01/02/2024.*input\.day_first"):
        parse_date("01/02/2024", UTC)
    assert parse_date("01/02/2024", UTC, "dmy").month == 2
    assert parse_date("01/02/2024", UTC, "mdy").month == 1


@pytest.mark.parametrize(
    ("values", "order"),
    [
        (["01/02/2024", "13/02/2024"], "dmy"),
        (["01/02/24", "02/13/24"], "mdy"),
        (["13/02/2024", "02/13/2024"], None),
        (["24/01/05"], None),
        (["24.01.05", "24.01.06"], None),
        (["24.01.05", "31.01.05"], "dmy"),
    ],
)
def test_other_dates_show_the_order_only_if_they_agree(values, order):
    assert date_order(values, InputSettings()) == order


def test_a_year_of_two_digits_is_never_guessed():
    with pytest.raises(AmbiguousDateError, match=r"24\.01\.05.*input\.year_first"):
        parse_date("24.01.05", UTC)
    order = date_order([], InputSettings(year_first=True))
    assert parse_date("24.01.05", UTC, order) == datetime(2024, 1, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "zone",
    ["(JST)", "(UTC+9)", "[GMT+09:00]", "Tokyo Standard Time", "Asia/Tokyo", "（日本時間）", "+09"],
)
def test_a_zone_in_brackets_or_in_words_counts(zone):
    assert parse_date(f"2018/10/25 20:19 {zone}", UTC) == MOMENT


@pytest.mark.parametrize("zone", ["(CST)", "AUS Eastern Standard Time", "北京时间", "Mars/Olympus"])
def test_an_unknown_zone_is_not_dropped(zone):
    with pytest.raises(ValueError):
        parse_date(f"2018/10/25 20:19 {zone}", UTC)
