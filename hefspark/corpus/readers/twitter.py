"""Posts from Twitter/X payloads: API v1.1, API v2, twarc and snscrape."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

import msgspec

from hefspark.corpus.readers.outcomes import Post
from hefspark.corpus.readers.sources import PLATFORM_ID, ArchiveContext

Json = dict[str, Any]

_RETWEET_PREFIX = re.compile(r"RT @\w+: ")
_NOTE_KEY_LENGTH = 40


class _User(msgspec.Struct, gc=False):
    id: Any = None
    id_str: Any = None
    screen_name: Any = None
    description: Any = None
    followers_count: Any = None
    friends_count: Any = None
    listed_count: Any = None
    statuses_count: Any = None
    favourites_count: Any = None
    verified: Any = None
    created_at: Any = None


class _Hashtag(msgspec.Struct, gc=False):
    text: str = ""


class _Entities(msgspec.Struct, gc=False):
    hashtags: tuple[_Hashtag, ...] | None = None


class _Body(msgspec.Struct, gc=False):
    text: str | None = None
    full_text: str | None = None
    entities: _Entities | None = None


class _Author(msgspec.Struct, gc=False):
    screen_name: Any = None


class _Original(_Body, gc=False):
    extended_tweet: _Body | None = None
    user: _Author | None = None


class Status(_Body, gc=False):
    """What is read of a v1.1 status: about a twentieth of its line."""

    id: Any = None
    id_str: Any = None
    created_at: Any = None
    source: Any = None
    extended_tweet: _Body | None = None
    retweeted_status: _Original | None = None
    user: _User | str | None = None
    conversation_id_str: Any = None
    in_reply_to_status_id: Any = None
    in_reply_to_status_id_str: Any = None
    in_reply_to_user_id: Any = None
    in_reply_to_user_id_str: Any = None


def is_v1(record: Json) -> bool:
    if "text" not in record and "full_text" not in record:
        return False
    user = record.get("user")
    has_author = isinstance(user, dict) and "screen_name" in user
    return has_author or "id_str" in record or "extended_tweet" in record


def is_v2(record: Json) -> bool:
    marks = (
        "edit_history_tweet_ids",
        "referenced_tweets",
        "public_metrics",
        "note_tweet",
        "__twarc",
    )
    return "text" in record and (
        any(isinstance(record.get(mark), list | dict) for mark in marks)
        or record.keys() >= {"author_id", "conversation_id"}
    )


def unescape(text: str) -> str:
    """Twitter escapes these three and no others, so `&copy=1` is what the author typed."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


_OF_AUTHOR = {
    "screen_name": "screen_name",
    "profile": "description",
    "user_created_at": "created_at",
    **{name: name for name in _User.__struct_fields__ if name.endswith(("_count", "verified"))},
}


def v1_columns(statuses: list[Status]) -> dict[str, list[Any]]:
    """The bulk format goes a column at a time, with no dict for each post."""
    users = [s.user if type(s.user) is _User else _User(screen_name=s.user) for s in statuses]
    texts, hashtags = zip(*map(_v1_content, statuses), strict=True)
    return {
        PLATFORM_ID: [True] * len(statuses),
        "id": [s.id_str or s.id for s in statuses],
        "text": list(texts),
        "created_at": [s.created_at for s in statuses],
        "user_id": [user.id_str or user.id for user in users],
        "conversation_id": [s.conversation_id_str for s in statuses],
        "reply_to_id": [s.in_reply_to_status_id_str or s.in_reply_to_status_id for s in statuses],
        "reply_to_user_id": [s.in_reply_to_user_id_str or s.in_reply_to_user_id for s in statuses],
        "is_retweet": [True if s.retweeted_status else None for s in statuses],
        "hashtags": list(hashtags),
        "client": [s.source for s in statuses],
        **{column: list(map(attrgetter(name), users)) for column, name in _OF_AUTHOR.items()},
    }


def v1_post(status: Status) -> Post:
    return {column: values[0] for column, values in v1_columns([status]).items()}


def _v1_content(status: Status) -> tuple[str, str]:
    """The whole text, and its hashtags."""
    original = status.retweeted_status
    source = original or status
    body = source.extended_tweet or source
    text = body.full_text or source.full_text or source.text or ""
    if original:
        author = original.user.screen_name if original.user else None
        text = _retweet_text(status.full_text or status.text or "", text, author)
    hashtags = body.entities and body.entities.hashtags
    return unescape(text), " ".join([tag.text for tag in hashtags]) if hashtags else ""


def note_key(text: str) -> str:
    """An archive links a long text to its cut-off post by nothing but how both begin."""
    return re.sub(r"^(@\w+ )+|https?://\S+", "", unescape(text))[:_NOTE_KEY_LENGTH]


def complete_from_archive(post: Post, archive: ArchiveContext) -> None:
    post.update({name: value for name, value in archive.account.items() if not post.get(name)})
    if "…" in post["text"][-80:]:
        key = f"{post['created_at']}|{note_key(post['text'])}"
        post["text"] = archive.long_texts.get(key, post["text"])


def flatten_page(page: Json) -> Iterator[Json]:
    """The posts of a v2 response, each with its author and the posts that it refers to."""
    includes = page.get("includes") or {}
    users = {user.get("id"): user for user in includes.get("users") or ()}
    tweets = {tweet.get("id"): tweet for tweet in includes.get("tweets") or ()}
    for tweet in page["data"] if isinstance(page["data"], list) else [page["data"]]:
        references = tweet.get("referenced_tweets") or ()
        yield {
            "author": users.get(tweet.get("author_id")),
            **tweet,
            "referenced_tweets": [{**tweets.get(r.get("id"), {}), **r} for r in references],
        }


def v2_post(tweet: Json) -> Post:
    references = {r.get("type"): r for r in tweet.get("referenced_tweets") or ()}
    original = references.get("retweeted")
    source = original if original and original.get("text") else tweet
    body = source.get("note_tweet") or source
    text = body.get("text") or source["text"] or ""
    author = tweet.get("author") or {}
    counts = author.get("public_metrics") or {}
    return {
        PLATFORM_ID: True,
        "id": tweet.get("id"),
        "text": unescape(text if source is tweet else _retweet_text(tweet["text"], text, None)),
        "created_at": tweet.get("created_at"),
        "user_id": tweet.get("author_id") or author.get("id"),
        "screen_name": author.get("username"),
        "conversation_id": tweet.get("conversation_id"),
        "reply_to_id": references.get("replied_to", {}).get("id"),
        "reply_to_user_id": tweet.get("in_reply_to_user_id"),
        "is_retweet": True if original else None,
        "hashtags": _hashtags(body if "entities" in body else source),
        "profile": author.get("description"),
        "followers_count": counts.get("followers_count"),
        "friends_count": counts.get("following_count"),
        "listed_count": counts.get("listed_count"),
        "statuses_count": counts.get("tweet_count"),
        "favourites_count": counts.get("like_count"),
        "verified": author.get("verified"),
        "user_created_at": author.get("created_at"),
    }


def complete_snscrape(post: Post, tweet: Json) -> None:
    """Its names are usual ones; what is left to do is retweets and escapes."""
    text = post["text"] or ""
    if original := tweet.get("retweetedTweet"):
        whole = original.get("rawContent") or original.get("content") or ""
        text = _retweet_text(text, whole, (original.get("user") or {}).get("username"))
    post.update({PLATFORM_ID: True, "text": unescape(text), "is_retweet": bool(original)})


def complete_twarc_row(post: Post, row: dict[str, str]) -> None:
    """twarc-csv escapes line breaks; its early versions wrote each text as a JSON string."""
    for name in ("text", "profile"):
        text = post.get(name) or ""
        post[name] = text.replace("\\n", "\n")
        if "referenced_tweets" in row and text.startswith('"'):
            with suppress(ValueError):
                post[name] = json.loads(text)
    references: Json = {}
    with suppress(ValueError, TypeError, KeyError):
        references = {r["type"]: r for r in json.loads(row.get("referenced_tweets") or "[]")}
    if whole := references.get("retweeted", {}).get("text"):
        post["text"] = _retweet_text(post["text"], whole, None)
    post["text"] = unescape(post["text"])
    with suppress(ValueError):
        post["hashtags"] = json.loads(post.get("hashtags") or "[]")
    post["reply_to_id"] = post.get("reply_to_id") or references.get("replied_to", {}).get("id")
    is_retweet = "retweeted" in references or row.get("referenced_tweets.retweeted.id")
    post["is_retweet"] = True if is_retweet else None


def _retweet_text(cut: str, whole: str, author: str | None) -> str:
    prefix = _RETWEET_PREFIX.match(cut)
    return (prefix[0] if prefix else f"RT @{author}: " if author else "") + whole if whole else cut


def _hashtags(body: Json) -> str:
    return " ".join(tag["tag"] for tag in (body.get("entities") or {}).get("hashtags") or ())
