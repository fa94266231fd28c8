"""Posts from Mastodon statuses, Bluesky posts and Jetstream events."""

import html
import re
from typing import Any

from hefspark.corpus.readers.outcomes import NOT_A_POST, PRIVATE, Deletion, Outcome, Post
from hefspark.corpus.readers.sources import PLATFORM_ID

Json = dict[str, Any]

HIDDEN = ("private", "direct")
# Replaced in this order, by Python and by Spark, so the patterns keep to what both read alike.
MARKUP = {
    r"(?i)</(?:p|blockquote|pre|ul|ol|h\d)>": "\n\n",
    r"(?i)<br\s*/?>|</li>": "\n",
    r"</?[A-Za-z][^<>]*>": "",
    r"(?<!\n)\n+(?![\s\S])": "",
}

_BLUESKY_POST = "app.bsky.feed.post"


def is_mastodon(record: Json) -> bool:
    return "content" in record and ("visibility" in record or "acct" in _account(record))


def html_to_text(markup: str) -> str:
    """Servers send sanitised HTML, in which every `<` of the text is escaped."""
    for pattern, replacement in MARKUP.items():
        markup = re.sub(pattern, replacement, markup)
    return html.unescape(markup)


def mastodon_post(status: Json) -> Outcome:
    original = status.get("reblog")
    body = original or status
    if status.get("visibility") in HIDDEN or body.get("visibility") in HIDDEN:
        return PRIVATE
    account = _account(status)
    return {
        PLATFORM_ID: True,
        "id": status.get("id"),
        "text": html_to_text(body.get("content") or "") or body.get("spoiler_text"),
        "created_at": status.get("created_at"),
        "user_id": account.get("id"),
        "screen_name": account.get("acct"),
        "reply_to_id": status.get("in_reply_to_id"),
        "reply_to_user_id": status.get("in_reply_to_account_id"),
        "is_retweet": bool(original),
        "hashtags": " ".join(tag["name"] for tag in body.get("tags") or ()),
        "profile": html_to_text(account.get("note") or ""),
        "followers_count": account.get("followers_count"),
        "friends_count": account.get("following_count"),
        "statuses_count": account.get("statuses_count"),
        "user_created_at": account.get("created_at"),
    }


def is_bluesky(record: Json) -> bool:
    return str(record.get("uri")).startswith("at://") and ("record" in record or "value" in record)


def bluesky_post(view: Json) -> Outcome:
    """A post as the API shows it, or a record as a repository lists it."""
    if f"/{_BLUESKY_POST}/" not in view["uri"]:
        return NOT_A_POST
    author = view.get("author") or {}
    return {
        **_bluesky_record(view["uri"], view.get("record") or view["value"]),
        "screen_name": author.get("handle"),
        "profile": author.get("description"),
        "followers_count": author.get("followersCount"),
        "friends_count": author.get("followsCount"),
        "statuses_count": author.get("postsCount"),
        "user_created_at": author.get("createdAt"),
    }


def is_jetstream(record: Json) -> bool:
    return "did" in record and ("time_us" in record or "commit" in record)


def jetstream_post(event: Json) -> Outcome:
    commit = event.get("commit") or {}
    if commit.get("collection") != _BLUESKY_POST:
        return NOT_A_POST
    uri = f"at://{event['did']}/{_BLUESKY_POST}/{commit['rkey']}"
    if commit.get("operation") == "delete":
        return Deletion(uri)
    return _bluesky_record(uri, commit["record"])


def _account(status: Json) -> Json:
    account = status.get("account")
    return account if isinstance(account, dict) else {}


def _bluesky_record(uri: str, record: Json) -> Post:
    reply = record.get("reply") or {}
    parent = (reply.get("parent") or {}).get("uri")
    features = [f for facet in record.get("facets") or () for f in facet.get("features") or ()]
    return {
        PLATFORM_ID: True,
        "id": uri,
        "text": record.get("text"),
        "created_at": record.get("createdAt"),
        "user_id": uri.split("/")[2],
        "conversation_id": (reply.get("root") or {}).get("uri") or uri,
        "reply_to_id": parent,
        "reply_to_user_id": parent and parent.split("/")[2],
        "is_retweet": False,
        "hashtags": " ".join(
            [f["tag"] for f in features if "tag" in f] + (record.get("tags") or [])
        ),
    }
