import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.aspects.label_file import read_labels
from hefspark.errors import InputError, SettingsError
from hefspark.settings import Settings, build_settings
from hefspark.tables import json_values, read_table, streams
from hefspark.tables.delimited import delimited_rows
from hefspark.tables.streams import Broken

JAPANESE = [
    ["text", "aspect"],
    ['①京都で"祇園祭"を見た\r\n人が多い', "地域"],
    ["ﾊﾞｽで髙島屋へ行きました", "交通"],
]
EUROPEAN = [["text", "aspect"], ["Café für 3,50 €; très bon", "Eating"], ["NA", "Other"]]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def cells(path, settings=None):
    table = read_table(str(path), settings or Settings(), expect={"text"})
    return [table.columns, *(row for _, row in table.rows)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("rows", "encoding"),
    [(JAPANESE, e) for e in ("utf-8", "utf-8-sig", "utf-16", "cp932")] + [(EUROPEAN, "cp1252")],
)
def test_a_table_reads_the_same_however_excel_saved_it(tmp_path, save, rows, encoding, delimiter):
    assert cells(save(tmp_path / "a.csv", as_csv(rows, delimiter).encode(encoding))) == rows


def test_titles_and_blank_rows_go_and_rows_keep_their_numbers(tmp_path, save):
    path = save(
        tmp_path / "a.csv", "sep=;\nLabels, May;;\n\n Text ;aspect;\nrain;Weather;\n;;\nbus\n"
    )
    table = read_table(str(path), Settings(), expect={"text"})
    assert table.columns[:2] == ["Text", "aspect"]
    assert [(n, row[:2]) for n, row in table.rows] == [(5, ["rain", "Weather"]), (7, ["bus", ""])]


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["text", "rank", "day"], ["雨", 1.0, datetime(2024, 1, 2)]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx") == [["text", "rank", "day"], ["雨", "1", "2024-01-02"]]


def test_json_lines_give_every_key_as_a_column(tmp_path, save):
    path = save(tmp_path / "a.jsonl.gz", [{"text": "a", "rank": 1}, {"text": "b", "tags": ["x"]}])
    assert cells(path) == [["text", "rank", "tags"], ["a", "1", ""], ["b", "", '["x"]']]


def test_an_annotator_or_a_post_typed_two_ways_is_one(tmp_path, save):
    rows = [
        ["id", "text", "annotator", "aspect", "rank"],
        [1, "no bus", "Zoé", "Traffic", 1],
        [1, "no\xa0bus", "ＺＯE\u0301", "Weather", 2],
        [1, "another post", "zoé", "Weather", 1],
    ]
    labels = read_labels(save(tmp_path / "a.csv", as_csv(rows)), Settings(), ["Traffic", "Weather"])
    assert labels.texts == ["no bus", "another post"]
    assert labels.choices[0] == [("Zoé", "Traffic", 1), ("Zoé", "Weather", 2)]


def test_a_named_encoding_is_used_and_leaves_utf8_alone(tmp_path, save):
    rows, settings = [["text"], ["Привет"]], build_settings(overrides=["input.encoding=cp1251"])
    for encoding in ("cp1251", "utf-8"):
        assert cells(save(tmp_path / "a.csv", as_csv(rows).encode(encoding)), settings) == rows
    with pytest.raises(SettingsError, match=r"input\.encoding"):
        build_settings(overrides=["input.encoding=japanese"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,aspect\nrain, snow,Weather\n", "row 2: the row has 3 cells"),
        ('text,aspect\nok,A\n"rain,Weather\n', "row 3: a quote"),
        ("\n\n", "is empty"),
        (b"PK\x03\x04 cut off", "Save it as CSV or xlsx"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0", "Save it as CSV or xlsx"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, save, content, message):
    with pytest.raises(InputError, match=message):
        cells(save(tmp_path / "a.csv", content))


@given(st.lists(st.lists(st.text('a ,"\n\r\\\t;雨'), min_size=2, max_size=3), max_size=5))
def test_rows_are_those_that_the_csv_module_wrote(rows):
    text = io.StringIO(as_csv(rows), newline="")
    assert [row for _, row in delimited_rows(text, ",")] == rows


def test_a_stray_quote_costs_its_own_row_only():
    text = '1,"open\n2,plain\n3,"two\nlines"\n4,"Hi" she said\n5,"a \\"b\\", c"\n'
    rows = dict(delimited_rows(io.StringIO(text), ","))
    assert isinstance(rows.pop(1), Broken)
    assert [row[1] for row in rows.values()] == ["plain", "two\nlines", '"Hi" she said', 'a "b", c']


def test_quotes_in_unquoted_tsv_do_not_swallow_the_rows_between_them():
    text = '1\t"open\n2\tplain\n3\tshut"\n4\t"two\nlines\tand a tab"\n'
    texts = [row[1] for _, row in delimited_rows(io.StringIO(text), "\t")]
    assert texts == ['"open', "plain", 'shut"', "two\nlines\tand a tab"]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_long_array_is_streamed_and_goes_on_after_a_broken_record(monkeypatch, indent):
    monkeypatch.setattr(json_values, "SAMPLE_BYTES", 4096)
    records = [{"id": n, "text": "雨]}" * (n % 50), "user": {"id": n}} for n in range(2000)]
    document = json.dumps(records, indent=indent).replace('"id": 700,', '"id": 700 oops', 1)
    stream = io.StringIO(document)
    values = json_values.document_values(stream)
    assert next(values)[1] == records[0]
    assert stream.tell() <= 8192
    rest = [value for _, value in values]
    assert isinstance(rest.pop(699), Broken)
    assert rest == records[1:700] + records[701:]


def test_a_record_past_the_size_limit_is_passed_over(monkeypatch):
    for module in (streams, json_values):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 8192)
        monkeypatch.setattr(module, "SAMPLE_BYTES", 4096)
    too_big = Broken(streams.TOO_BIG)
    lines = streams.bounded_lines(io.BytesIO(b"a\n" + b"x" * 50_000 + b"\nb"))
    assert list(lines) == [b"a\n", too_big, b"b"]
    document = io.StringIO(json.dumps([{"text": "x" * 50_000}, {"text": "b"}]))
    assert [value for _, value in json_values.document_values(document)] == [too_big, {"text": "b"}]
