"""Every record is read, skipped or rejected, and no file can expand without bound."""

import gzip
import io
import json
import random
import tarfile
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.corpus.readers import cluster_bytes, discovery, parsed_parts
from hefspark.errors import InputError
from hefspark.store.locations import HadoopLocation
from hefspark.tables import streams, workbook

CSV_DAMAGE = {
    "none": lambda row: row,
    "opening quote": lambda row: row.replace(",post", ',"post'),
    "closing quote": lambda row: row.replace(",2024", '",2024'),
    "bare quotes": lambda row: row.replace(",post", ',"a "b" post').replace(",2024", '",2024'),
    "extra cell": lambda row: row + ",x",
    "cut": lambda row: row[:3],
    "blank": lambda row: "",
    "header": lambda row: "id,text,date",
    "total": lambda row: "Total,,",
}
JSON_DAMAGE = {
    "none": lambda record: record,
    "bare quote": lambda record: record.replace("post ", 'say "post" '),
    "no closing quote": lambda record: record[:-2] + "}",
    "no closing brace": lambda record: record[:-1],
    "other first key": lambda record: '{"note": oops, ' + record[1:],
    "no text": lambda record: record.replace('"text": "post', '"other": "post'),
    "private": lambda record: '{"visibility": "direct", ' + record[1:],
}
JSON_FORMS = {
    "lines": "\n".join,
    "array": lambda records: f"[{', '.join(records)}]",
    "array in lines": lambda records: "[\n  " + ",\n  ".join(records) + "\n]",
    "inner array": lambda records: f'{{"n": 1, "posts": [{", ".join(records)}], "more": false}}',
}


def damages(kinds):
    """What is done to each record. The first and the last stay sound."""
    return st.lists(st.sampled_from(list(kinds)), max_size=8).map(lambda k: ["none", *k, "none"])


def assert_accounted_for(found, kinds):
    assert len(found.posts) + found.tally.skipped.total() + len(found.rejected) == len(kinds)
    assert {f"post {n}" for n, kind in enumerate(kinds) if kind == "none"} <= set(found.texts)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(damages(CSV_DAMAGE))
def test_damaged_rows_add_up_and_cost_no_other_row(tmp_path_factory, save, parse, kinds):
    rows = [CSV_DAMAGE[kind](f"{100 + n},post {n},2024-01-02") for n, kind in enumerate(kinds)]
    path = save(tmp_path_factory.getbasetemp() / "a.csv", "\n".join(["id,text,date", *rows]))
    assert_accounted_for(parse(path), kinds)


@settings(max_examples=160, deadline=None, derandomize=True)
@given(damages(JSON_DAMAGE), st.sampled_from(list(JSON_FORMS)))
def test_damaged_json_adds_up_and_costs_no_other_record(tmp_path_factory, save, parse, kinds, form):
    def record(n):
        return json.dumps({"id": n, "tags": [{"text": "a"}, {"text": "b"}], "text": f"post {n}"})

    content = JSON_FORMS[form]([JSON_DAMAGE[kind](record(n)) for n, kind in enumerate(kinds)])
    assert_accounted_for(parse(save(tmp_path_factory.getbasetemp() / "a.json", content)), kinds)


def test_title_rows_are_counted_and_a_post_is_no_header(tmp_path, save, parse):
    found = parse(save(tmp_path / "a.csv", "Our export\n\nid,text\n1,Total\n合計,\n"))
    assert (found.texts, found.tally.skipped) == (
        ["Total"],
        {"title": 1, "blank": 1, "not_a_post": 1},
    )
    lines = ["雨が降る", "本文", "Rain, then snow"]
    assert parse(save(tmp_path / "b.csv", "\n".join(lines))).texts == lines


def test_every_visible_sheet_of_posts_is_read_and_the_others_are_named(tmp_path, parse):
    book = openpyxl.Workbook()
    book.active.append(["These are notes on how the posts were collected"])
    for name in ("Old", "May", "June"):
        sheet = book.create_sheet(name)
        for row in (["id", "text"], [1, f"Rain in {name}", "a note beside the table"]):
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    found = parse(tmp_path / "a.xlsx")
    assert found.texts == ["Rain in May", "Rain in June"]
    assert sorted(name.rpartition(" ")[2] for name in found.ignored) == ["Old", "Sheet"]


@pytest.mark.parametrize(
    "content",
    [
        "<html><body><table><tr><th>id<th>text<tr><td>1</td><td>a &amp;<br><b>b</b></table>",
        '<?xml version="1.0"?><Workbook><Table><Row><Cell><Data>id</Data></Cell><Cell><Data>text'
        '</Data></Cell></Row><Row><Cell ss:Index="2"><Data>a &amp;&#10;b</Data></Cell></Row>',
    ],
)
def test_a_table_of_markup_saved_as_xls_gives_its_cells(tmp_path, save, parse, content):
    assert parse(save(tmp_path / "a.xls", content)).texts == ["a &\nb"]


@pytest.mark.parametrize("codec", ["", "gz", "xz"])
def test_a_tar_file_gives_all_its_members(tmp_path, save, parse, codec):
    save(tmp_path / "in/a.jsonl.gz", [{"text": "a"}])
    save(tmp_path / "in/b.csv", "id,text\n1,b\n")
    with tarfile.open(tmp_path / "dump", f"w:{codec}") as bundle:
        bundle.add(tmp_path / "in", ".")
    assert parse(tmp_path / "dump").texts == ["a", "b"]


def test_a_file_that_expands_without_bound_is_refused(tmp_path, save, parse, monkeypatch):
    monkeypatch.setattr(streams, "_FREE_LINES", 100_000)
    blank = save(tmp_path / "a.jsonl.gz", '{"text": "a"}' + "\n" * 5_000_000)
    with pytest.raises(InputError, match="one line for each compressed byte"):
        parse(blank)
    monkeypatch.setattr(streams, "_FREE_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("data/tweets.js", 'window.YTD.tweets.part0 = [{"text": "a"}]')
        bundle.writestr("data/account.js", " " * 3_000_000)
    with pytest.raises(InputError, match=r"account\.js expands past the limit of 200 times"):
        parse(tmp_path / "a.zip")


def test_a_workbook_with_an_endless_cell_is_refused_before_it_is_opened(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_RECORD_BYTES", 1 << 20)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as bundle:
        bundle.writestr("xl/sharedStrings.xml", "<sst><si><t>" + "a" * 3_000_000)
    with pytest.raises(OSError, match="32,767 characters"):
        workbook.sheets_of(content, 1)


def test_a_large_cut_off_file_on_a_remote_store_gives_its_posts(tmp_path, save, read, monkeypatch):
    rng = random.Random(0)
    lines = "\n".join(json.dumps({"text": str(rng.random())}) for _ in range(5000))
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(lines.encode())[:-10_000])
    save(tmp_path / "whole.jsonl.gz", [{"text": "a"}])
    monkeypatch.setattr(discovery, "locate", lambda path: HadoopLocation(f"file:{path}"))
    monkeypatch.setattr(parsed_parts, "_MAX_DRIVER_BYTES", 0)
    monkeypatch.setattr(cluster_bytes, "_MAX_WHOLE_FILE_BYTES", 0)
    found = read(tmp_path)
    assert 3500 < len(found.posts) == found.counts["read"] < 5000
    assert [row["file"].rpartition("/")[2] for row in found.rejected] == ["cut.jsonl.gz"]
