import json
import zipfile
from datetime import UTC, datetime

import pytest

from hefspark.errors import InputError

TIME = "Wed Oct 10 20:19:24 +0000 2018"
MOMENT = datetime(2018, 10, 10, 20, 19, 24, tzinfo=UTC)
USER = {"id": 5, "id_str": "5", "screen_name": "ann", "description": "nurse", "followers_count": 7}


def status(number, text, **more):
    return {"id_str": str(number), "created_at": TIME, "text": text, "user": USER, **more}


def picked(post, *names):
    return tuple(post[name] for name in names)


STATUSES = [
    status(
        1, "cut…", extended_tweet={"full_text": "whole", "entities": {"hashtags": [{"text": "雨"}]}}
    ),
    status(2, "RT @ann: cu…", retweeted_status=status(9, "cut…", full_text="all of it")),
    status(3, "a &amp;amp; b &lt; c &copy", in_reply_to_status_id_str="1"),
]


@pytest.mark.parametrize(
    "content",
    [
        STATUSES,
        json.dumps(STATUSES),
        json.dumps(STATUSES, indent=2),
        "".join(map(json.dumps, STATUSES)),
        "\n".join(json.dumps(one, indent=1) for one in STATUSES),
        [STATUSES[:1], STATUSES[1:]],
        [{"statuses": STATUSES, "search_metadata": {}}],
    ],
    ids=["lines", "array", "indented", "run together", "one after another", "pages", "search"],
)
def test_v1_gives_whole_texts_decoded_once_in_any_wrapping(tmp_path, save, parse, content):
    found = parse(save(tmp_path / "posts", content))
    assert found.texts == ["whole", "RT @ann: all of it", "a &amp; b < c &copy"]
    first, retweet, reply = found.posts
    assert picked(first, "created_at", "user_id", "profile", "hashtags") == (
        MOMENT,
        "5",
        "nurse",
        ["雨"],
    )
    assert (retweet["is_retweet"], reply["reply_to_id"]) == (True, "1")


def test_stream_notices_are_counted_and_never_posts(tmp_path, save, parse):
    lines = [
        {"delete": {"status": {"id": 1, "id_str": "1"}}},
        {"limit": {"track": 3}},
        {"direct_message": {"id_str": "4", "text": "secret"}},
        {"id_str": "6", "text": "secret", "recipient_id_str": "5"},
        status(2, "kept"),
    ]
    found = parse(save(tmp_path / "a.jsonl", lines))
    assert (found.texts, found.deleted) == (["kept"], ["1"])
    assert found.tally.skipped == {"delete_notice": 1, "not_a_post": 1, "private": 2}


def test_a_status_that_a_tool_has_flattened_keeps_its_author(tmp_path, save, parse):
    flat = {"id_str": "1", "text": "a", "user_id": 5, "screen_name": "ann"}
    (post,) = parse(save(tmp_path / "a.jsonl", [flat])).posts
    assert picked(post, "user_id", "screen_name") == ("5", "ann")


def test_v2_reads_data_in_every_shape_and_only_looks_up_includes(tmp_path, save, parse):
    author = {"id": "5", "username": "ann", "public_metrics": {"following_count": 3}}
    original = {"id": "9", "text": "cut…", "note_tweet": {"text": "all &amp; more"}}
    retweet = {"id": "1", "text": "RT @bo: cu…", "author_id": "5"}
    reference = {"type": "retweeted", "id": "9"}
    lines = [
        {
            "data": [{**retweet, "referenced_tweets": [reference]}],
            "includes": {"users": [author], "tweets": [original]},
        },
        {**retweet, "author": author, "referenced_tweets": [{**reference, **original}]},
        {
            "data": {
                "id": "2",
                "text": "x &gt; y",
                "referenced_tweets": [{"type": "replied_to", "id": "1"}],
            }
        },
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect", "detail": "closed"}]},
    ]
    found = parse(save(tmp_path / "a.jsonl", lines))
    assert found.texts == ["RT @bo: all & more", "RT @bo: all & more", "x > y"]
    for post in found.posts[:2]:
        assert picked(post, "screen_name", "friends_count", "is_retweet") == ("ann", 3, True)
    assert found.posts[2]["reply_to_id"] == "1"
    assert (found.tally.skipped, found.rejected) == ({"not_a_post": 2}, [])


def test_twarc_csv_loses_its_escapes(tmp_path, save, parse):
    content = (
        "id,author_id,referenced_tweets.retweeted.id,text,author.username\n"
        "1,5,9,one\\ntwo &amp; three,ann\n"
    )
    (post,) = parse(save(tmp_path / "a.csv", content)).posts
    assert picked(post, "text", "is_retweet", "screen_name") == ("one\ntwo & three", True, "ann")


def test_snscrape_is_read_under_its_old_and_new_names(tmp_path, save, parse):
    base = {"_type": "snscrape.modules.twitter.Tweet", "id": 2**60 + 1, "date": MOMENT.isoformat()}
    user = {"id": 5, "username": "ann", "followersCount": 7}
    lines = [
        {**base, "content": "a &amp; b", "user": user, "inReplyToTweetId": 3},
        {**base, "rawContent": "RT @bo: cu…", "retweetedTweet": {"rawContent": "all"}},
    ]
    found = parse(save(tmp_path / "a.jsonl", lines))
    assert found.texts == ["a & b", "RT @bo: all"]
    expected = (str(2**60 + 1), MOMENT, "5", 7, "3")
    assert (
        picked(found.posts[0], "id", "created_at", "user_id", "followers_count", "reply_to_id")
        == expected
    )


@pytest.mark.parametrize("as_zip", [False, True])
def test_an_archive_gives_every_part_and_nothing_else(tmp_path, save, parse, as_zip):
    long = "a long post that goes on and on, past what the posts file keeps of it"

    def tweet(number, text):
        return {"tweet": {"id_str": str(number), "created_at": TIME, "full_text": text}}

    scripts = {
        "tweets": [tweet(1, f"{long[:50]}… https://t.co/x")],
        "tweets-part1": [tweet(2, "second")],
        "deleted-tweets": [tweet(3, "deleted")],
        "direct-messages": [{"dmConversation": {"messages": [{"text": "secret"}]}}],
        "account": [{"account": {"accountId": "5", "username": "ann"}}],
        "note-tweet": [
            {"noteTweet": {"createdAt": "2018-10-10T20:19:24Z", "core": {"text": long}}}
        ],
    }
    files = {"data/README.txt": "about", "assets/notes.txt": "x", "Your archive.html": "<html>"}
    for name, entries in scripts.items():
        variable = name.removesuffix("-part1").replace("-", "_")
        files[f"data/{name}.js"] = f"window.YTD.{variable}.part0 = {json.dumps(entries, indent=2)}"
    with zipfile.ZipFile(tmp_path / "me.zip", "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(name, content)
            save(tmp_path / "me" / name, content)
    found = parse(tmp_path / ("me.zip" if as_zip else "me"))
    assert sorted(found.texts) == [long, "second"]
    assert {post["screen_name"] for post in found.posts} == {"ann"}
    with pytest.raises(InputError, match=r"Give tweets\.js"):
        parse(tmp_path / "me/data/direct-messages.js")


def test_mastodon_html_becomes_text_and_private_statuses_stay_out(tmp_path, save, parse):
    def toot(content, visibility="public", **more):
        account = {"id": "5", "acct": "ann@example.com", "note": "<p>nurse</p>"}
        return {"id": "1", "content": content, "visibility": visibility, "account": account, **more}

    markup = '<p>a &lt;b&gt; &amp;amp;<br />c</p><p><a href="/t">#<span>雨</span></a></p>'
    lines = [
        toot(markup, tags=[{"name": "雨"}]),
        toot("", reblog=toot("<p>boosted</p>")),
        {"event": "update", "payload": json.dumps(toot("<p>streamed</p>", "unlisted"))},
        {"event": "delete", "payload": "8"},
        toot("<p>secret</p>", "private"),
        toot("<p>secret</p>", "direct"),
        toot("", reblog=toot("<p>secret</p>", "private")),
    ]
    found = parse(save(tmp_path / "a.jsonl", lines))
    assert found.texts == ["a <b> &amp;\nc\n\n#雨", "boosted", "streamed"]
    assert picked(found.posts[0], "hashtags", "profile") == (["雨"], "nurse")
    assert (found.tally.skipped["private"], found.deleted) == (3, ["8"])


def test_a_table_of_statuses_leaks_nothing_when_cut_or_given_a_text_column(tmp_path, save, parse):
    rows = "Content,clean,Visibility\n<p>a</p>,<mine>,public\n<p>b</p>,b, direct\n<p>c</p>,c\n"
    path = save(tmp_path / "a.csv", rows)
    for column, text in (("absent", "a"), ("clean", "<mine>")):
        save(tmp_path / "b.csv", f"{column}\nplain\n")
        found = parse(path.parent, f"input.columns.text={column}")
        assert (found.texts, found.tally.skipped) == ([text, "plain"], {"private": 1})
        assert found.rejected == [(4, "the row ends before the column 'Visibility'")]


def test_bluesky_posts_and_jetstream_events_share_their_ids(tmp_path, save, parse):
    uri, parent = (
        "at://did:plc:a/app.bsky.feed.post/1",
        {"uri": "at://did:plc:b/app.bsky.feed.post/0"},
    )
    record = {"text": "a &amp; b", "reply": {"parent": parent, "root": parent}}
    view = {"uri": uri, "author": {"handle": "ann.example.com"}, "record": record}

    def event(collection, operation):
        commit = {"collection": collection, "operation": operation, "rkey": "1", "record": record}
        return {"did": "did:plc:a", "time_us": 1, "kind": "commit", "commit": commit}

    lines = [
        {"feed": [{"post": view, "reply": {"parent": view}}], "cursor": "x"},
        event("app.bsky.feed.post", "create"),
        event("app.bsky.feed.post", "delete"),
        event("app.bsky.feed.like", "delete"),
        {"did": "did:plc:a", "time_us": 1, "kind": "identity"},
    ]
    found = parse(save(tmp_path / "a.jsonl", lines))
    expected = (uri, "a &amp; b", "did:plc:a", "did:plc:b")
    assert [picked(p, "id", "text", "user_id", "reply_to_user_id") for p in found.posts] == [
        expected
    ] * 2
    assert (found.deleted, found.tally.skipped["not_a_post"]) == ([uri], 2)


def test_settings_reach_into_a_platforms_fields(tmp_path, save, parse):
    path = save(tmp_path / "a.jsonl", [status(1, "a", english="b", place={"name": "Kyoto"})])
    (post,) = parse(path, "input.columns.text=english", "input.keep=place.name").posts
    assert picked(post, "text", "place_name") == ("b", "Kyoto")
