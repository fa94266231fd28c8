import json
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from hefspark.corpus.readers import (
    cluster_bytes,
    conform,
    discovery,
    duplicates,
    find_inputs,
    parsed_parts,
    read_posts,
)
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError
from hefspark.settings import Settings, build_settings
from hefspark.store.locations import HadoopLocation, locate

LONG_ID = 1050118621198921728
MOMENT = datetime(2018, 10, 25, 11, 19, tzinfo=UTC)
IN_TOKYO = datetime(2018, 10, 25, 20, 19)
FORMS = {
    "jsonl": lambda rows, path: path.write_text("\n".join(map(json.dumps, rows))),
    "csv": lambda rows, path: pd.json_normalize(rows).to_csv(path),
    "tsv": lambda rows, path: pd.json_normalize(rows).to_csv(path, sep="\t", na_rep="NA"),
    "xlsx": lambda rows, path: pd.json_normalize(rows, sep="_").to_excel(path),
    "flat.parquet": lambda rows, path: pd.json_normalize(rows).to_parquet(path),
    "nested.parquet": lambda rows, path: pq.write_table(pa.Table.from_pylist(rows), path),
}


def save_parquet(path, options=None, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **(options or {}))
    return path


def utc(moment):
    return moment and moment.astimezone(UTC)


def toot(number, content, visibility="public", **more):
    account = {"id": "5", "username": "ann", "acct": "ann@example.com", "note": "<p>R&amp;D</p>"}
    return {
        "id": str(LONG_ID + 100 + number),
        "created_at": "2018-10-25T11:19:00.000Z",
        "in_reply_to_id": None,
        "content": content,
        "visibility": visibility,
        "spoiler_text": "",
        "favourites_count": 3,
        "account": {**account, "followers_count": 7},
        "tags": [],
        "reblog": None,
    } | more


def save_toots(folder):
    """The same statuses in every form. The author's id tells the form, and ids do not repeat."""
    markup = (
        '<p>a &lt;b&gt; &amp;amp;<BR />&#39;&apos;&#x1F600;&#9999999;</p><p><a href="/">#雨</a></p>'
    )
    tags = [{"name": "雨", "url": "https://example.com/tags/rain"}]
    for n, (form, write) in enumerate(FORMS.items()):
        first = 10 * n
        rows = [
            toot(first, markup, "private"),  # must not displace the public copy
            toot(first, markup, tags=tags, in_reply_to_id="9"),
            toot(first + 1, "", reblog=toot(99, "<p>boosted</p>")),
            toot(first + 2, "", "unlisted", spoiler_text="warning"),
            toot(first + 3, "<p>secret</p>", "direct", created_at="2999-01-01T00:00:00Z"),
            toot(first + 4, "", reblog=toot(99, "<p>secret</p>", "private")),
        ]
        for row in rows:
            row["account"]["id"] = form
        write(rows, folder / f"toots.{form}")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, save, read):
    folder = tmp_path_factory.mktemp("mixed")
    stream = [
        {"id_str": str(LONG_ID), "text": "twice", "user": {"id": 1}},
        {"id_str": str(LONG_ID + 1), "text": "withdrawn", "user": {"id": 1}},
        {"delete": {"status": {"id_str": str(LONG_ID + 1)}}},
        {"delete": {"status": {"id_str": "1"}}},
        "not a post",
    ]
    save(folder / "stream.jsonl.gz", stream)
    save(folder / "a.csv", "id,text,city\n1,restarts,Kyoto\n2,same row,\n2,same row,\n,,\n")
    save(
        folder / "b.csv", "id,text\n1,restarts\n" + f"1.05E+18,float\n{LONG_ID - 728},rounded\n" * 2
    )
    save(folder / "c.txt", "no id\nno id\n")
    ids = [str(LONG_ID), str(LONG_ID), str(LONG_ID + 1), None, "7", "8"]
    texts = ["twice", "edited", "withdrawn", " ", None, "x" * 1_000_001]
    save_parquet(folder / "d.parquet", id=ids, text=texts, city=[1] * 6)
    save_parquet(folder / "e.parquet", id=["9"], content=["<b>no status</b>"])
    save_toots(folder)
    return read(folder, "input.keep=city,screen_name")


def test_any_mix_of_files_has_the_post_schema_and_the_kept_columns(mixed):
    assert dict(mixed.reading.posts.dtypes) == {**POST_COLUMNS, "city": "string"}
    assert mixed.reading.kept_columns == ["city", "screen_name"]
    assert {post["city"] for post in mixed.posts} == {"Kyoto", "1", None}


def test_only_the_same_post_twice_is_merged(mixed):
    kept_apart = ["restarts", "float", "rounded", "no id"] * 2
    assert sorted(p["text"] for p in mixed.posts if p["user_id"] not in FORMS) == sorted(
        ["", "twice", "edited", "same row", "<b>no status</b>", *kept_apart]
    )
    assert len({post["id"] for post in mixed.posts if post["text"] in ("float", "no id")}) == 4


def test_mastodon_statuses_in_any_table_give_what_their_json_gives(mixed):
    def posts_of(form):
        posts = sorted((p for p in mixed.posts if p["user_id"] == form), key=lambda p: p["id"])
        return [post | {"id": post["id"][-1], "user_id": None} for post in posts]

    assert [(p["text"], p["hashtags"], p["is_retweet"]) for p in posts_of("jsonl")] == [
        ("a <b> &amp;\n''😀\ufffd\n\n#雨", ["雨"], False),
        ("boosted", [], True),
        ("warning", [], False),
    ]
    assert {form: posts_of(form) for form in FORMS} == dict.fromkeys(FORMS, posts_of("jsonl"))
    assert "Python" not in mixed.reading.posts._jdf.queryExecution().executedPlan().toString()


def test_every_record_is_accounted_for(mixed):
    skipped = {"blank": 2, "delete_notice": 2, "duplicate": 2, "private": 18, "withdrawn": 2}
    assert mixed.counts["bad_dates"] == 0
    assert (mixed.counts["read"], mixed.counts["skipped"], mixed.counts["made_ids"]) == (
        31,
        skipped,
        4,
    )
    places = {(row["file"].rpartition("/")[2], row["place"]) for row in mixed.rejected}
    assert places == {("stream.jsonl.gz", "line 5"), ("d.parquet", "row 6")}
    assert json.loads(json.dumps(mixed.counts))["rejected"] == 2


def test_every_way_of_reading_gives_the_same_ids_and_places(
    tmp_path, save, read, spark, monkeypatch
):
    lines = [{"text": f"雨 {n % 7}"} for n in range(300)]
    lines[250] = "bad"
    folder = tmp_path / "a b+c%20[1]"
    save(folder / "a.jsonl", lines)
    save(folder / "b.csv", "text\n今日は雨が降っています\n".encode("cp932"))

    def result():
        found = read(folder)
        return sorted((p["id"], p["text"]) for p in found.posts), [
            r["place"] for r in found.rejected
        ]

    on_driver = result()
    assert (len(dict(on_driver[0])), on_driver[1]) == (300, ["line 251"])
    monkeypatch.setattr(parsed_parts, "_MAX_DRIVER_BYTES", 0)
    assert result() == on_driver
    monkeypatch.setattr(discovery, "locate", lambda path: HadoopLocation(f"file:{path}"))
    monkeypatch.setattr(cluster_bytes, "_MAX_WHOLE_FILE_BYTES", 1000)
    spark.conf.set("spark.sql.files.maxPartitionBytes", 3000)
    try:
        assert result() == on_driver
    finally:
        spark.conf.unset("spark.sql.files.maxPartitionBytes")


@pytest.mark.parametrize("most_on_driver", [0, 1 << 20])
def test_parquet_times_and_ids_are_right_as_any_tool_writes_them(
    tmp_path, read, spark, monkeypatch, most_on_driver
):
    columns = {
        "nanoseconds": pa.array([MOMENT], pa.timestamp("ns", "UTC")),
        "local nanoseconds": pa.array([IN_TOKYO], pa.timestamp("ns")),
        "local": pa.array([IN_TOKYO], pa.timestamp("ms")),
        "int96": pa.array([MOMENT], pa.timestamp("us", "UTC")),
    }
    for name, column in columns.items():
        options = {"use_deprecated_int96_timestamps": name == "int96"}
        ids = pa.array([LONG_ID], pa.uint64() if name == "local" else pa.int64())
        path = tmp_path / "city=京都 a%2Fb" / f"{name}.parquet"
        save_parquet(path, options, ID=ids, Text=pa.array([name]).dictionary_encode(), date=column)
    monkeypatch.setattr(discovery, "locate", lambda path: HadoopLocation(f"file:{path}"))
    monkeypatch.setattr(parsed_parts, "_MAX_DRIVER_BYTES", most_on_driver)
    spark.conf.set("spark.sql.session.timeZone", "America/Lima")
    try:
        posts = read(tmp_path, "time_zone=Asia/Tokyo", "input.keep=city").posts
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    found = {p["text"]: (p["id"], utc(p["created_at"]), p["city"]) for p in posts}
    assert found == dict.fromkeys(columns, (str(LONG_ID), MOMENT, "京都 a/b"))


def test_dates_held_as_text_in_parquet_are_read_in_every_spelling(tmp_path, read):
    spellings = [
        "2018-10-25T11:19:00.000Z",
        "2018-10-25 20:19:00",
        "2018-10-25 06:19:00-0500",
        "Thu Oct 25 11:19:00 +0000 2018",
        "1540466340000",
        "2018年10月25日 20:19",
    ]
    dates = [*spellings, "2018-02-30 00:00:00", "soon", "NaT", None]
    path = save_parquet(tmp_path / "a.parquet", text=list("abcdefghij"), created_at=dates)
    found = read(path, "time_zone=Asia/Tokyo")
    assert [utc(post["created_at"]) for post in found.posts] == [MOMENT] * 6 + [None] * 4
    assert found.counts["bad_dates"] == 2
    with pytest.raises(InputError, match=r"01/02/2024.*a\.parquet.*input\.day_first"):
        read(save_parquet(path, text=["a"], created_at=["01/02/2024"]))


def test_conform_types_values_as_people_write_them(spark):
    rows = [
        ("'12", "RT @a: b", "@ann", "1,234", "TRUE", "['#a', 'b']", "NA", 3.0, date(2018, 10, 25)),
        ("1E+18", None, "", "12.0", "0", "", "7.0", 1e18, None),
    ]
    frame = spark.createDataFrame(
        rows,
        "id string, words string, username string, followers string, verified string, "
        "hashtags string, reply_to_id string, conversation_id double, date date",
    )
    settings = build_settings(overrides=["input.columns.text=words", "time_zone=Asia/Tokyo"])
    first, second = conform(frame, settings).collect()
    names = ["text", "user_id", "followers_count", "verified", "hashtags", "reply_to_id"]
    names += ["conversation_id", "is_reply", "is_retweet"]
    assert [first[n] for n in names] == [
        "RT @a: b",
        "ann",
        1234,
        True,
        ["a", "b"],
        None,
        "3",
        False,
        True,
    ]
    assert [second[n] for n in names] == ["", None, 12, False, None, "7", None, True, False]
    assert (first.id, second.id[0]) == ("12", "h")
    assert utc(first.created_at) == datetime(2018, 10, 24, 15, tzinfo=UTC)


def test_conform_finds_the_whole_text_in_nested_statuses(spark):
    frame = spark.sql(
        """SELECT '1' id_str, 'RT @bo: cu…' text, named_struct('id_str', '5') user,
        named_struct('text', 'cu…', 'full_text', 'all') retweeted_status,
        named_struct('hashtags', array(named_struct('text', '雨'))) entities"""
    )
    (post,) = conform(frame, Settings()).collect()
    assert (post.text, post.user_id, post.hashtags) == ("RT @bo: all", "5", ["雨"])


def test_one_row_group_is_spread_over_the_cores_with_no_python_rows(tmp_path, spark):
    path = save_parquet(tmp_path / "a.parquet", id=range(20_000), text=["a"] * 20_000)
    posts = read_posts(
        spark, find_inputs([str(path)], Settings()), Settings(), locate(tmp_path)
    ).posts
    assert "Python" not in posts._jdf.queryExecution().executedPlan().toString()
    sizes = [row["count"] for row in posts.groupBy(F.spark_partition_id()).count().collect()]
    assert len(sizes) == 2
    assert min(sizes) > 9000


def test_the_quick_look_for_repeats_misses_none(tmp_path):
    ids = [f"{'雨' * (n % 60)}{n}" for n in range(3000)]
    columns = [
        locate(
            save_parquet(tmp_path / name, id=pa.array(v, pa.string()), _deleted_id=[None] * len(v))
        )
        for name, v in {"all": [*ids, None], "none": [None], "again": ids[1:2]}.items()
    ]
    assert duplicates.are_distinct(columns[:2], 3002)
    assert not duplicates.are_distinct(columns, 3003)


def test_a_mostly_unreadable_file_fails_and_is_named(tmp_path, save, read):
    save(tmp_path / "good.jsonl", [{"text": "a"}] * 50)
    save(tmp_path / "bad.jsonl", '{"text": "a"}\n{"te\n{"te\n')
    with pytest.raises(InputError, match=r"bad\.jsonl is mostly unreadable: 2 of 3 .* line 2"):
        read(tmp_path)
    assert read(tmp_path, "input.max_rejected_share=0.9").counts["rejected"] == 2


def test_input_with_no_text_at_all_fails(tmp_path, save, read):
    for path in (
        save(tmp_path / "a.csv", "id,text\n"),
        save_parquet(tmp_path / "a.parquet", text=["", None]),
    ):
        with pytest.raises(InputError, match="no posts with text"):
            read(path)


def test_the_public_cases_give_their_expected_posts(public_data, parse, read):
    """Each case is read alone, since they share ids. Only the one with a repeat needs Spark."""
    rejected = {}
    for name, wanted in json.loads((public_data / "cases/expected.json").read_text()).items():
        found = (read if name == "bluesky-table.csv" else parse)(public_data / "cases" / name)
        posts = [
            {**post, "created_at": post["created_at"] and f"{utc(post['created_at']):%FT%TZ}"}
            for post in found.posts
        ]
        assert len(posts) == len(wanted), name
        for post in wanted:
            assert any(all(v in (None, p[field]) for field, v in post.items()) for p in posts), name
        rejected |= {name: len(found.rejected)} if found.rejected else {}
    assert rejected == {"broken-characters.jsonl": 1, "array-with-broken-element.json": 1}


def test_a_dataframe_of_mastodon_statuses_loses_its_markup_and_its_private_rows(spark):
    rows = [("1", "<p>Rain &amp; wind</p>", "public", ("ann",)), ("2", "Hush", "direct", ("bo",))]
    schema = "id string, content string, visibility string, account struct<acct: string>"
    (post,) = conform(spark.createDataFrame(rows, schema), Settings()).collect()
    assert (post.id, post.text.strip(), post.screen_name) == ("1", "Rain & wind", "ann")
