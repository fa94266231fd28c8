import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.errors import OutputError
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.tables import read_table
from hefspark.tables.sheets import check_sheet, write_sheet

LONG_ID = "1050118621198921728"
FORMULAS = ["=1+1", "+81 rain", "-_- 眠い", "@taro hi", " =SUM(A1)", "\t=1", "＝１"]


def test_a_workbook_holds_formulas_and_ids_as_text(tmp_path):
    write_sheet(
        locate(tmp_path / "a.xlsx"), ["id", "=text", "n"], [(LONG_ID, f, -2.5) for f in FORMULAS]
    )
    header, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows()
    assert [[cell.value for cell in row] for row in rows] == [[LONG_ID, f, -2.5] for f in FORMULAS]
    assert {cell.data_type for row in (header, *rows) for cell in row[:2]} == {"s"}
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_csv_has_a_byte_order_mark_and_no_cell_that_excel_would_run_or_round(tmp_path):
    rows = [*((LONG_ID, text, -2.5) for text in FORMULAS), ("007", "雨", 1), ("s1", 'a,\n"b', 1)]
    write_sheet(locate(tmp_path / "a.csv"), ["id", "text", "n"], rows)
    content = (tmp_path / "a.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    _, *read = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert read == [
        *([f"\t{LONG_ID}", f"'{text}", "-2.5"] for text in FORMULAS),
        ["\t007", "雨", "1"],
        ["s1", 'a,\n"b', "1"],
    ]


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"])), min_size=1, max_size=8))
def test_any_text_comes_back_from_a_workbook(tmp_path_factory, texts):
    file = locate(tmp_path_factory.mktemp("sheet") / "a.xlsx")
    texts = [*texts, "bell\x07 and _x0041_"]
    write_sheet(file, ["id", "text"], [(LONG_ID, text) for text in texts])
    table = read_table(file, Settings(), expect=["text"])
    assert [cells for _, cells in table.rows] == [[LONG_ID, text.strip()] for text in texts]


def test_an_existing_file_and_an_unknown_format_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("labels")
    with pytest.raises(OutputError, match=r"a\.csv already exists"):
        check_sheet(locate(tmp_path / "a.csv"))
    with pytest.raises(OutputError, match=r"ending in \.xlsx or \.csv"):
        check_sheet(locate(tmp_path / "a.ods"))
    check_sheet(locate(tmp_path / "a.csv"), overwrite=True)
