import gzip
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.tables import Column, read_list, read_table, reader, split_labels

FRAME = pd.DataFrame(
    {
        "User ID": ["702601370344402944", "12"],
        "count": [1200, None],
        "rate": [1.5, -0.25],
        "ok": [True, False],
        "day": pd.to_datetime(["2024-12-25", "2024-01-02"]),
        "tags": [["cold", "fever"], []],
    }
)
TYPED = [
    ["702601370344402944", "12"],
    [1200, None],
    [1.5, -0.25],
    [True, False],
    [datetime(2024, 12, 25, tzinfo=UTC), datetime(2024, 1, 2, tzinfo=UTC)],
    [("cold", "fever"), ()],
]


def typed(given):
    table = read_table(given, Settings(time_zone="UTC"), expect=["count"])
    methods = ["ids", "whole_numbers", "numbers", "booleans", "dates", "labels"]
    names = ["user_id", *FRAME.columns[1:]]
    return [getattr(table.require(n), m)() for n, m in zip(names, methods, strict=True)]


def column(*cells):
    return Column("value", cells, range(2, 2 + len(cells)), "a.csv", Settings())


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "a.csv"

    return save


def test_frames_and_files_give_the_same_values(tmp_path, saved):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_excel(tmp_path / "a.xlsx", index=False)
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True, date_format="iso")
    by_hand = saved(
        "Accounts\n\nuser id;Count;Rate;OK;Day;Tags\n"
        "'702601370344402944;1.200;1,5;はい;25/12/2024;cold|fever\n;;;;;\n"
        "12.0;N/A;−0,25;0,0;02/01/2024;\n"
    )
    files = [tmp_path / f"a.{suffix}" for suffix in ("parquet", "xlsx", "jsonl")]
    for source in (FRAME, FRAME.set_index("day"), by_hand, *files):
        assert typed(source) == TYPED


def test_a_spark_frame_gives_them_too(spark):
    schema = (
        "user_id string, count long, rate double, ok boolean, day timestamp, tags array<string>"
    )
    assert typed(spark.createDataFrame(list(zip(*TYPED, strict=True)), schema)) == TYPED


@given(st.integers(0, 10**10), st.sampled_from(["", ",", ".", " ", "'"]), st.booleans())
def test_a_count_is_read_with_any_grouping(count, separator, has_decimals):
    decimals = (",00" if separator == "." else ".00") * has_decimals
    assert column(f"{count:,}".replace(",", separator) + decimals).whole_numbers() == [count]


def test_the_whole_column_settles_what_a_comma_means():
    assert column("1,200", "1.5%", "x").numbers() == [1200, 1.5, None]
    assert column("1.200", "1,5", "0.125").numbers() == [1200, 1.5, 0.125]
    assert column("35,681", "139.691").numbers(at_most=360) == [35.681, 139.691]


@pytest.mark.parametrize(
    ("method", "cells", "message"),
    [
        ("numbers", ["1", "low"], "a.csv, row 3: value is 'low'. Write a number"),
        ("numbers", ["1,234", "2,345"], "row 2: the comma of 1,234 in value could group"),
        ("whole_numbers", ["12K"], "'12K'. Write a whole number"),
        ("booleans", ["maybe"], "'maybe'. Write 1 or 0"),
        ("dates", ["2024-01", "soon"], "row 3: value is 'soon'"),
        ("dates", ["01/02/2024"], "row 2 could have the day or the month first"),
        ("ids", ["7.03E+17"], "save the column as text"),
    ],
)
def test_a_bad_cell_is_refused_with_its_place(method, cells, message):
    with pytest.raises(InputError, match=message):
        getattr(column(*cells), method)()


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["cold;fever"], [("cold", "fever")]),
        (["Joy", "Joy", " ｊｏｙ.", "NaN"], [("Joy",), ("Joy",), ("Joy",), ()]),
        (
            ["1.0", "-1", "1-2", "12", "A-", "A"],
            [("1",), ("-1",), ("1-2",), ("12",), ("A-",), ("A",)],
        ),
        (["Food, drink", "I/O"], [("Food, drink",), ("I/O",)]),
        (["a", "b", "a, b", "b,c", "x, y"], [("a",), ("b",), ("a", "b"), ("b", "c"), ("x, y",)]),
        (["['a', 'b']", '["a"]', "[]"], [("a", "b"), ("a",), ()]),
    ],
)
def test_the_labels_of_a_cell(cells, labels):
    assert split_labels(cells) == labels


@pytest.mark.parametrize(
    "text",
    [
        "rain\nheavy snow\nhail\n",
        "rain, heavy snow\nhail\n",
        "Mine\n\nnote;Term\n;rain|heavy snow\nx;hail",
    ],
)
def test_a_list_needs_no_header(saved, text):
    assert read_list(saved(text), Settings(), ["term"]) == ["rain", "heavy snow", "hail"]


def test_a_word_far_down_a_list_is_no_header(saved):
    assert read_list(saved("\n".join("abcde") + "\nterm\nf"), Settings(), ["term"])[4:6] == [
        "e",
        "term",
    ]


def test_a_headerless_table_keeps_its_first_row(saved):
    table = read_table(
        saved("glad\tjoy\nsad\tsadness\n"), Settings(), expect=["term"], headerless=True
    )
    assert not table.has_header and table.column(1).cells == ["joy", "sadness"]


@pytest.mark.parametrize(
    ("row", "limit"), [(b"x" * 999 + b"\n", "1 MB"), (b"\n", "2,000 rows"), (b",,", "5,000 cells")]
)
def test_a_file_that_expands_past_a_limit_is_refused(saved, monkeypatch, row, limit):
    monkeypatch.setattr(reader, "MAX_BYTES", 1 << 20)
    monkeypatch.setattr(reader, "MAX_ROWS", 2000)
    monkeypatch.setattr(reader, "MAX_CELLS", 5000)
    with pytest.raises(InputError, match=f"over the limit of {limit}"):
        read_table(saved(gzip.compress(b"text\n" + row * 3000)), Settings())
