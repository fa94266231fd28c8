import numpy as np
import pandas as pd
import pytest

from hefspark.errors import InputError
from hefspark.pipeline.nowcast.target_file import read_target
from hefspark.pipeline.nowcast.target_periods import TargetPeriods
from hefspark.settings import Settings
from hefspark.store.locations import locate


def read(tmp_path, text):
    (tmp_path / "target.csv").write_text(text)
    return read_target(locate(tmp_path / "target.csv"), ["Rate"], Settings())


def hours(*times):
    return np.array(times, "datetime64[h]").astype(int)


def periods(dates, last, are_ends=False):
    series = pd.DataFrame({"rate": 1.0}, pd.DatetimeIndex(dates))
    found = TargetPeriods.of(series, are_ends, hours(last)[0])
    days = (
        side.astype("datetime64[h]").astype("datetime64[D]") for side in (found.starts, found.ends)
    )
    return found, [f"{start} {end}" for start, end in zip(*days, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "date,rate\n2024-01-07,1.5\n2024-01-14,1200\n2024-01-21,NA\n",
        "Flu\n\nyear;week;Start;RATE\n2024;3;21.01.2024;-\n2024;2;14.01.2024;1.200\n2024;1;07.01.2024;1,5\n",
        'rate,day\n1.5%,1/7/2024\n"1,200",1/14/2024\nx,1/21/2024\n,Source: CDC\n',
        "日付,rate\n2024年1月7日,１．５\n2024年1月14日,1200\n2024年1月14日,1200\n2024年1月21日,nan\n",
    ],
)
def test_targets_as_people_save_them_are_the_same(tmp_path, text):
    series, are_ends = read(tmp_path, text)
    assert list(series.index.day) == [7, 14, 21]
    assert series.to_numpy().ravel() == pytest.approx([1.5, 1200, np.nan], nan_ok=True)
    assert not are_ends


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,rates\n2024-01-07,1\n", "no column 'Rate', only date, rates"),
        ("date,rate\n2024-01-07,1\n2024-01-14,low\n", "row 3: rate is 'low'. Write a number"),
        ("date,rate\n2024-01-07,1\nsoon,2\n", "row 3: date is 'soon'. Write a date"),
        ("date,rate\n2024-01-07,1\n,2\n", "row 3 has a value and no date"),
        ("date,rate\n2024-01-07,1\n2024-01-07,2\n", "different values for 2024-01-07"),
        ("date,rate\n01/02/2024,1\n01/03/2024,2\n", "day or the month"),
        ("date;rate\n2024-01-07;1,234\n2024-01-14;2,345\n", "could group digits"),
        ("week,rate\n1,1\n2,2\n", "no column of dates"),
    ],
)
def test_a_faulty_target_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_missing_week_is_no_part_of_its_neighbour():
    found, spans = periods(["2024-01-07", "2024-01-14", "2024-01-28", "2024-02-04"], "2024-02-11")
    assert spans[1:] == [
        *("2024-01-14 2024-01-21", "2024-01-28 2024-02-04"),
        *("2024-02-04 2024-02-11", "2024-02-11 2024-02-18"),
    ]
    moments = hours("2024-01-06T23", "2024-01-13T23", "2024-01-14T00", "2024-01-22")
    assert list(found.containing(moments)) == [-1, 0, 1, -1]
    assert list(found.values["rate"].isna()) == [False] * 4 + [True]


def test_a_week_ending_on_a_day_includes_it(tmp_path):
    assert read(tmp_path, "Week ending,rate\n2024-01-13,1\n2024-01-20,2\n")[1]
    assert (
        periods(["2024-01-13", "2024-01-20"], "2024-01-01", True)[1][0] == "2024-01-07 2024-01-14"
    )


@pytest.mark.parametrize("dates", [["2024-01", "2024-02"], ["2024-01-31", "2024-02-29"]])
def test_months_have_their_own_lengths(tmp_path, dates):
    series, are_ends = read(tmp_path, "month,rate\n" + "".join(f"{date},1\n" for date in dates))
    spans = ["2024-01-01 2024-02-01", "2024-02-01 2024-03-01", "2024-03-01 2024-04-01"]
    assert periods(series.index, "2024-03-30", are_ends)[1] == spans


def test_an_irregular_period_lasts_until_the_next():
    spans = periods(["2024-01-01", "2024-01-04", "2024-01-09", "2024-01-16"], "2024-01-02")[1]
    assert spans[:2] == ["2024-01-01 2024-01-04", "2024-01-04 2024-01-09"]
    spans = periods(["2024-01-01", "2024-01-04", "2024-01-09", "2024-06-01"], "2024-01-02")[1]
    assert spans[2] == "2024-01-09 2024-01-19"
