"""Tools' layouts, files that no layout describes, privacy, and `inspect`. None starts a JVM."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from hefspark.corpus.readers import records
from hefspark.errors import InputError
from hefspark.pipeline.inspect import inspect
from hefspark.settings import build_settings

TIME, MOMENT = "Wed Oct 10 20:19:24 +0000 2018", datetime(2018, 10, 10, 20, 19, 24, tzinfo=UTC)
ISO, ID, TEXT = MOMENT.isoformat(), "1050118621198921728", "Tea & cake after the night shift"
ESCAPED, PUBLIC = TEXT.replace("&", "&amp;"), "https://www.w3.org/ns/activitystreams#Public"
URI = "at://did:plc:a/app.bsky.feed.post/1"
WEB = {
    "rest_id": ID,
    "legacy": {"full_text": "Tea…", "created_at": TIME},
    "note_tweet": {"note_tweet_results": {"result": {"text": TEXT}}},
}
NOTE = {"type": "Note", "id": ID, "content": f"<p>{ESCAPED}</p>", "published": ISO}
TOOLS = {
    "Zeeschuimer": {"source_platform": "x.com", "data": {"tweet": WEB}},
    "Apify": {"id": ID, "text": TEXT, "fullText": "Tea", "createdAt": TIME, "isReply": False}
    | {"author": {"userName": "ann"}},
    "X API v2": {"id": ID, "text": "Tea…", "note_post": {"text": ESCAPED}, "created_at": ISO},
    "rtweet": {"status_id": f"x{ID}", "text": ESCAPED, "created_at": "2018-10-10 20:19:24"}
    | {"screen_name": "ann", "is_retweet": "FALSE"},
    "Twint": {"id": ID, "conversation_id": ID, "tweet": TEXT, "timezone": "+0530"}
    | {"created_at": "2018-10-11 01:49:24 IST", "date": "2018-10-11"},
    "X analytics": {"Tweet id": "1.05E+18", "Tweet text": TEXT, "time": ISO, "impressions": 3}
    | {"Tweet permalink": f"https://x.com/ann/status/{ID}"},
    "ActivityPub": {"type": "Create", "actor": "ann", "to": [PUBLIC], "object": NOTE},
    "Misskey": {"id": ID, "text": TEXT, "createdAt": ISO, "visibility": "home", "cw": None},
    "Bluesky": {"post": {"uri": URI, "record": {"text": TEXT, "created_at": ISO}}},
    "Reddit": {"id": ID, "title": TEXT, "selftext": "[removed]", "created_utc": 1539202764.0},
}
SECRETS = {
    "visibility": {"text": "x", "visibility": "Direct"},
    "unknown visibility": {"text": "x", "visibility": "mutuals"},
    "boost": {"content": "", "visibility": "public", "reblog": {"visibility": "limited"}},
    "wrapped": {"status": {"content": "x", "visibility": "followers"}},
    "any prefix": {"text": "x", "toot_visibility": "direct"},
    "not public": {"text": "x", "is_public": False},
    "v2 message": {"id": "1", "text": "x", "event_type": "MessageCreate"},
    "v1 message": {"id_str": "1", "text": "x", "recipient_id": 5},
    "protected": {"id_str": "1", "text": "x", "user": {"id": 1, "protected": True}},
    "protected in v2": {"id": "1", "text": "x", "author": {"protected": True}},
    "followers only": {"type": "Create", "actor": "a", "to": ["a/followers"], "object": NOTE},
}
FORMS = {
    "a.jsonl": lambda row, path: path.write_text(json.dumps(row)),
    "flat.csv": lambda row, path: pd.json_normalize([row]).to_csv(path),
    "printed.csv": lambda row, path: pd.DataFrame([row]).to_csv(path),
    "a.parquet": lambda row, path: pd.DataFrame([row]).to_parquet(path),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_is_recognised_however_its_records_were_saved(tmp_path, parse, tool, form):
    FORMS[form](TOOLS[tool], tmp_path / form)
    found = parse(tmp_path / form, "time_zone=America/Lima")
    (post,) = found.posts
    assert found.formats[0].name.startswith(f"{tool}, as")
    assert (post["text"], post["created_at"]) == (TEXT, MOMENT)
    assert post["id"] == (URI if tool == "Bluesky" else ID)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("secret", SECRETS)
def test_what_is_not_public_is_left_out_of_every_format(tmp_path, parse, secret, form):
    FORMS[form](SECRETS[secret], tmp_path / form)
    found = parse(tmp_path / form)
    assert (found.posts, found.tally.skipped) == ([], {"private": 1})


def test_a_column_that_only_sounds_like_privacy_can_be_set_aside(tmp_path, save, parse):
    path = save(tmp_path / "a.csv", "text,visibility\nThick fog,50 m\n")
    assert parse(path, "input.columns.visibility=").texts == ["Thick fog"]


def test_the_fast_reader_of_statuses_gives_what_the_plain_one_gives(
    tmp_path, save, parse, monkeypatch
):
    user = {"id_str": "5", "screen_name": "ann", "followers_count": 7, "created_at": TIME}
    base = {"id_str": ID, "created_at": TIME, "text": ESCAPED, "user": user, "source": "<a>b</a>"}
    tagged = base | {"entities": {"hashtags": [{"text": "雨"}]}, "in_reply_to_status_id": 3}
    hidden = base | {"user": user | {"protected": True}}
    lines = [base, tagged, base | {"retweeted_status": tagged}, base | {"retweeted_status": hidden}]
    fast = parse(save(tmp_path / "a.jsonl", lines)).posts
    monkeypatch.setattr(records, "usual_status", lambda line: None)
    assert fast == parse(tmp_path / "a.jsonl").posts
    assert [(p["client"], p["is_retweet"]) for p in fast] == [("b", False)] * 2 + [("b", True)]


def test_an_old_archive_counts_each_post_once_and_keeps_a_day_only_post_on_its_day(
    tmp_path, save, parse
):
    times = ["2009-05-01 00:00:00 +0000", "2014-05-01 00:00:00 +0000"]
    user = {"screen_name": "ann", "protected": True}
    posts = [{"id_str": t[:4], "text": "a", "created_at": t, "user": user} for t in times]
    script = f"Grailbird.data.tweets_2009_05 = {json.dumps(posts)}"
    save(tmp_path / "data/js/tweets/2009_05.js", script)
    save(tmp_path / "tweets.csv", "tweet_id,text\n2009,a\n2014,a\n")
    found = parse(tmp_path, "time_zone=America/Lima").posts
    assert [(f"{p['created_at']:%F %H}", p["has_time"]) for p in found] == [
        ("2009-05-01 05", False),
        ("2014-05-01 00", True),
    ]


@pytest.mark.parametrize(
    ("cells", "moment", "has_time"),
    [
        ("2024-01-02 00:00:00,13:05,", "2024-01-02 04:05", True),
        ("2024/1/2,1:05 PM,UTC", "2024-01-02 13:05", True),
        ("2024-01-02,1899-12-30 13:05:00,-0500", "2024-01-02 18:05", True),
        ("2024-01-02 00:00:00,,", "2024-01-01 15:00", False),
        ("2024-01-02,,", "2024-01-01 15:00", False),
        ("2024-01-02 13:05 (Mars),,", None, None),
    ],
)
def test_a_time_is_right_or_is_counted(tmp_path, save, parse, cells, moment, has_time):
    path = save(tmp_path / "a.csv", f"text,date,time,timezone\na,{cells}\n")
    found = parse(path, "time_zone=Asia/Tokyo")
    (post,) = found.posts
    assert (post["created_at"] and f"{post['created_at']:%F %R}") == moment
    assert (post["has_time"], found.tally.posts["bad_dates"]) == (has_time, moment is None)


def test_tweet_ids_settle_the_zone_and_the_order_of_dates(tmp_path, save, parse):
    moments = [datetime(2019, 2, 3, 4, minute, tzinfo=UTC) for minute in range(0, 50, 7)]
    ids = [(int(moment.timestamp() * 1000) - 1288834974657) << 22 for moment in moments]
    local = [f"{moment + timedelta(hours=9):%d/%m/%Y %R}" for moment in moments]
    pd.DataFrame({"id": ids, "text": "a", "date": local}).to_csv(tmp_path / "a.csv")
    assert [post["created_at"] for post in parse(tmp_path / "a.csv").posts] == moments


@pytest.mark.parametrize("header", ["", "n,key,when,who,said\n"])
def test_columns_are_found_from_their_values(tmp_path, save, parse, header):
    rows = f"4,{ID},{TIME},ann,{TEXT}\n0,{ID[:-1]}9,{TIME},bo,comment\n"
    found = parse(save(tmp_path / "a.csv", header + rows))
    assert found.texts == [TEXT, "comment"]
    assert (found.posts[0]["id"], found.posts[0]["created_at"]) == (ID, MOMENT)


def test_two_likely_texts_stop_the_job_until_one_is_named(tmp_path, save, parse):
    path = save(tmp_path / "a.csv", f"1,{TEXT},The bus is late again today\n")
    with pytest.raises(InputError, match=r"'2' \('Tea & .* or column '3' .*input.columns.text=2"):
        parse(path)
    assert parse(path, "input.columns.text=2").texts == [TEXT]


def test_an_earlier_output_inside_an_input_folder_is_not_read(tmp_path, save, parse):
    save(tmp_path / "a.txt", "rain\n")
    manifest = {"format_version": 1, "hefspark": "0.1.0", "kind": "corpus", "contents": {}}
    save(tmp_path / "done/manifest.json", json.dumps(manifest))
    for name in ("done/posts/a.jsonl", "killed/posts/a.jsonl", "killed/_hefspark/a.jsonl"):
        save(tmp_path / name, [{"text": "rain"}])
    save(tmp_path / "found.csv", "id,text,aspect,model_id\n1,rain,Weather,m\n")
    for given in (tmp_path, tmp_path / "*", tmp_path / "**/a.*"):
        assert parse(given).texts == ["rain"]
    assert parse(tmp_path / "done/posts").texts == ["rain"]


def test_inspect_shows_the_columns_unused_dates_and_five_posts(tmp_path, save):
    rows = "".join(f"{n},post {n},2024-01-02 09:00,2024-03-04\n" for n in range(9))
    path = save(tmp_path / "a.csv", f"id,body,date,saved\n{rows}")
    shown = str(inspect(path, build_settings(overrides=["time_zone=Asia/Tokyo"])))
    assert "text from body, time from date, id from id, no author" in shown
    assert "dates in saved" in shown
    assert shown.count("2024-01-02 09:00:00 +0900") == 5


def test_the_inspect_command_needs_no_java(tmp_path, save):
    command = [sys.executable, "-m", "hefspark", "inspect", save(tmp_path / "a.txt", TEXT)]
    shown = subprocess.run(command, env={"JAVA_HOME": "/none"}, capture_output=True, text=True)
    assert TEXT in shown.stdout


def test_a_renote_is_a_retweet_unless_it_has_its_own_text(tmp_path, save, parse):
    note = {"id": "1", "visibility": "public", "renoteId": "2", "renote": {"text": "theirs"}}
    found = parse(save(tmp_path / "a.jsonl", [note | {"text": None}, note | {"text": "mine"}]))
    assert [(p["text"], p["is_retweet"]) for p in found.posts] == [
        ("theirs", True),
        ("mine", False),
    ]


@pytest.mark.parametrize(("name", "hour"), [("Date (UTC)", 9), ("投稿日時(JST)", 0), ("date", 14)])
def test_a_zone_in_the_header_counts(tmp_path, save, parse, name, hour):
    path = save(tmp_path / "a.csv", f"text,{name}\na,2024-01-02 09:00\n")
    assert parse(path, "time_zone=America/Lima").posts[0]["created_at"].hour == hour


def test_reddit_comments_are_read_with_their_replies(tmp_path, save, parse):
    def comment(body, replies=""):
        return {
            "kind": "t1",
            "data": {"body": body, "link_id": "a", "score": 1, "replies": replies},
        }

    thread = comment("first", {"kind": "Listing", "data": {"children": [comment("second")]}})
    assert parse(save(tmp_path / "a.json", [thread])).texts == ["first", "second"]


def test_a_visibility_is_found_in_a_table_with_no_header(tmp_path, save, parse):
    rows = f"1,{TEXT},public\n2,This is for you alone,direct\n"
    assert parse(save(tmp_path / "a.csv", rows)).texts == [TEXT]
