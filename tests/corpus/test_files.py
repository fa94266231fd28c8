import bz2
import csv
import gzip
import io
import json
import random

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.corpus.readers import find_inputs
from hefspark.corpus.readers.records import lines_between
from hefspark.errors import InputError, SettingsError
from hefspark.settings import Settings

CODECS = {"plain": bytes, "gzip": gzip.compress, "bzip2": bz2.compress}
CODECS["zstd"] = lambda content: pa.compress(content, "zstd", asbytes=True)
TEXTS = st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4)


def as_csv(texts, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    return text.getvalue()


@settings(max_examples=40)
@given(TEXTS, st.sampled_from(sorted(CODECS)))
def test_any_text_survives_every_format(tmp_path_factory, save, parse, texts, codec):
    def escaped(text):
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def lines(make):
        return "\n".join(json.dumps(make(text), ensure_ascii=False) for text in texts)

    uri = "at://did:plc:a/app.bsky.feed.post/1"
    files = {
        "a.csv": as_csv(texts, ","),
        "a.tsv": as_csv(texts, "\t"),
        "array.json": json.dumps([{"text": text} for text in texts], indent=1),
        "plain.jsonl": lines(lambda text: {"text": text}),
        "v1.jsonl": lines(lambda t: {"id_str": "1", "text": escaped(t), "user": {"id": 1}}),
        "v2.jsonl": lines(lambda t: {"data": [{"id": "1", "text": escaped(t)}]}),
        "bluesky.jsonl": lines(lambda text: {"uri": uri, "record": {"text": text}}),
        "mastodon.jsonl": lines(
            lambda t: {
                "content": f"<p>{escaped(t).replace(chr(10), '&#10;')}</p>",
                "visibility": "public",
            }
        ),
    }
    folder = tmp_path_factory.mktemp("formats")
    for name, content in files.items():
        assert parse(save(folder / name, CODECS[codec](content.encode()))).texts == texts, name


@given(st.text("ab\n", max_size=30), st.integers(1, 8))
def test_spans_of_any_width_hold_each_line_once(text, width):
    content = text.encode()
    spans = [(start, start + width) for start in range(0, len(content), width)]
    found = [line for span in spans for line in lines_between(io.BytesIO(content), *span)]
    assert found == content.splitlines(keepends=True)


def test_text_has_one_post_a_line_whatever_the_lines_look_like(tmp_path, save, parse):
    lines = ['"Rain," she said', "post", "[news] a, b, c", "{not json}", "a\u2028b"]
    found = parse(save(tmp_path / "a.txt", "\r\n\r\n".join(lines)))
    assert (found.texts, found.tally.skipped) == (lines, {"blank": 4})


def test_japanese_column_names_and_a_separate_time_are_understood(tmp_path, save, parse):
    content = "ＩＤ,日付,時刻,本文,ユーザー名\n1,2024/1/2,9:30,今日は雨が降っています,ann\n"
    (post,) = parse(save(tmp_path / "a.csv", content.encode("cp932")), "time_zone=Asia/Tokyo").posts
    assert (post["id"], post["text"], post["screen_name"]) == ("1", "今日は雨が降っています", "ann")
    assert post["created_at"].isoformat() == "2024-01-02T00:30:00+00:00"


def test_a_workbook_is_an_input_too(tmp_path, parse):
    book = openpyxl.Workbook()
    for row in (["Tweet ID", "Tweet"], [1050118621198921728, "rain"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (post,) = parse(tmp_path / "a.xlsx").posts
    assert (post["id"], post["text"]) == (None, "rain")  # the spreadsheet has rounded the id


def test_a_files_own_dates_settle_day_and_month_or_the_setting_is_named(tmp_path, save, parse):
    path = save(tmp_path / "a.csv", "text,date\na,01/02/2024\n")
    assert "a.csv" in parse(path).tally.failure
    assert "input.day_first" in parse(path).tally.failure
    found = parse(save(path, "text,date\na,01/02/2024\nb,13/02/2024\nc,soon\n"))
    assert (found.posts[0]["created_at"].month, found.tally.posts["bad_dates"]) == (2, 1)


def test_each_bad_line_costs_that_line_only(tmp_path, save, parse):
    lines = [
        b'{"text": "cut off',
        b'{"text": "half a pair \\ud83d", "followers": NaN}',
        b'{"text": "caf\xe9"}',
        b'{"text": "deep", "a": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        b'{"text": "' + b"x" * 1_000_001 + b'"}',
        b'{"id": 4, "other": 1}',
        b'{"id_str": "1", "text": "a", "data": [{"id": "1", "text": "a"}], "includes": 7}',
        '{"text": "café"}'.encode(),
    ]
    found = parse(save(tmp_path / "a.jsonl", b"\n".join(lines)))
    assert found.texts == ["half a pair \ufffd", "café"]
    words = ["JSON", "encoding", "nested", "longer", "no text", "type"]
    assert [line for line, _ in found.rejected] == [1, 3, 4, 5, 6, 7]
    assert all(word in reason for word, (_, reason) in zip(words, found.rejected, strict=True))


def test_rows_that_do_not_fit_the_header_are_rejected_and_not_shifted(tmp_path, save, parse):
    found = parse(
        save(tmp_path / "a.csv", "id,text,user\n1,a, b,ann\n2,fine\nThe end\nid,text,user\n")
    )
    assert (found.texts, [line for line, _ in found.rejected]) == (["fine"], [2, 4])


@pytest.mark.parametrize("separator", ["\n", ","])
def test_a_compressed_file_that_is_cut_off_gives_what_it_has(tmp_path, save, parse, separator):
    rng = random.Random(0)
    texts = [str(rng.random()) for _ in range(5000)]
    content = separator.join(json.dumps({"text": text}) for text in texts)
    found = parse(save(tmp_path / "a", gzip.compress(content.encode())[:-10_000]))
    assert len(found.texts) > 3500
    assert found.texts == texts[: len(found.texts)]
    assert "cut off" in found.rejected[-1][1]


def test_a_folder_gives_its_posts_and_names_what_it_leaves_out(tmp_path, save, parse):
    save(tmp_path / "day=1/part-00000", [{"text": "a"}])
    save(tmp_path / "b.txt", "b\n")
    left_out = {"README.txt": "about", "users.csv": "name,party\n", "x.png": b"\x89PNG\0\0\0\1\0\0"}
    for name, content in {**left_out, "_SUCCESS": "", ".b.txt.crc": "crc"}.items():
        save(tmp_path / name, content)
    found = parse(tmp_path)
    assert sorted(found.texts) == ["a", "b"]
    assert sorted(found.ignored) == [str(tmp_path / name) for name in left_out]


def test_a_file_that_is_given_twice_is_read_once(tmp_path, save):
    path = save(tmp_path / "a[1].txt", "a\n")
    assert len(find_inputs([str(path), f"{tmp_path}/*.txt", str(tmp_path)], Settings()).files) == 1


@pytest.mark.parametrize(
    ("files", "overrides", "message"),
    [
        ({}, [], "no file or folder"),
        ({"a.csv": ""}, [], "a.csv is empty"),
        ({"a.csv": "id,words\n1,a\n"}, [], "no text column; it has 'id', 'words'"),
        ({"a.jsonl": [{"id": 1, "words": "a"}]}, [], "input.columns.text=NAME"),
        ({"a.csv": "id,text\n1,a\n", "b.csv": "id,words\n2,b\n"}, [], "b.csv has no text column"),
        ({"a.csv": "text\na\n"}, ["input.keep=city"], "No input has the column 'city'"),
        ({"a.csv": "text\na\n"}, ["input.columns.words=text"], "FIELD is one of id, text"),
        ({"a.parquet": b"PAR1 cut off"}, [], "a.parquet is damaged"),
        ({"a.zip": b"PK\x03\x04 cut off"}, [], "Cannot read .*a.zip"),
    ],
)
def test_what_can_be_seen_early_is_refused_early(tmp_path, save, parse, files, overrides, message):
    for name, content in files.items():
        save(tmp_path / "in" / name, content)
    with pytest.raises((InputError, SettingsError), match=message):
        parse(tmp_path / "in", *overrides)


def test_the_public_samples_have_their_known_numbers_of_posts(public_data, parse):
    counts = {"mastodon.json": 20, "twarc.csv": 4, "v1-stream.jsonl": 72, "v2-pages.jsonl": 100}
    for name, count in counts.items():
        found = parse(public_data / "formats" / name)
        assert (len(found.posts), found.rejected) == (count, [])
    flat, pages = (parse(public_data / "formats" / f"v2-{n}.jsonl") for n in ("flat", "pages"))
    assert flat.texts == pages.texts
