"""One function for every shape of JSON payload."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec

from hefspark.corpus.readers import open_networks, twitter
from hefspark.corpus.readers.columns import extra_columns, pick_columns
from hefspark.corpus.readers.outcomes import BLANK, NOT_A_POST, PRIVATE, Deletion, Outcome, Post
from hefspark.corpus.schema import MAX_POST_CHARACTERS
from hefspark.settings.input import InputSettings
from hefspark.tables.json_values import TOO_DEEP, flatten, line_values
from hefspark.tables.layout import plain_name
from hefspark.tables.streams import Broken

NO_TEXT = Broken("the record has no text field")

_MAX_WRAPPERS = 20
_WRAPPERS = ("statuses", "data", "tweet", "post", "status", "posts", "tweets", "feed", "results")
_NOTICES = frozenset(
    {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"}
    | {"friends_str", "errors", "meta", "event", "control", "info", "search_metadata"}
)
_ODD_SHAPE = (AttributeError, TypeError, KeyError, IndexError, msgspec.ValidationError)
_decode_status = msgspec.json.Decoder(twitter.Status).decode


class PayloadReader:
    """Turns JSON values into outcomes. `names` collects field names while it is a dict."""

    def __init__(self, settings: InputSettings) -> None:
        asked = {**settings.columns, **extra_columns(settings)}
        self._asked = {column: plain_name(name) for column, name in asked.items()}
        self._kept = set(extra_columns(settings).values())
        self._pick = lru_cache(1024)(lambda names: pick_columns(names, settings))
        self.names: dict[str, None] | None = None

    def bulk_status(self, line: bytes) -> twitter.Status | None:
        """The line as a v1.1 status, if it is one with nothing unusual about it."""
        if self._asked or len(line) > MAX_POST_CHARACTERS or b'"id_str"' not in line:
            return None
        try:
            status = _decode_status(line)
        except (ValueError, RecursionError):
            return None
        is_usual = status.id_str and status.user and (status.text or status.full_text)
        return status if is_usual else None

    def line_outcomes(self, line: bytes) -> list[Outcome]:
        return [found for value in line_values(line) for found in self.outcomes(value)] or [BLANK]

    def outcomes(self, value: Any, depth: int = 0) -> list[Outcome]:
        if isinstance(value, Broken):
            return [value]
        if depth > _MAX_WRAPPERS:
            return [TOO_DEEP]
        if isinstance(value, list):
            return [found for item in value for found in self.outcomes(item, depth + 1)]
        if not isinstance(value, dict):
            return [Broken("the record is not a JSON object")]
        try:
            return list(self._of_object(value, depth)) or [NOT_A_POST]
        except _ODD_SHAPE:
            return [Broken("a field does not have the type that its platform gives it")]

    def _of_object(self, record: dict[str, Any], depth: int) -> Iterator[Outcome]:
        if (outcome := _platform_outcome(record)) is not None:
            yield self._completed(outcome, record)
        elif _is_v2_page(record):
            for tweet in twitter.flatten_page(record):
                is_post = "text" in tweet
                yield self._completed(twitter.v2_post(tweet), tweet) if is_post else NOT_A_POST
        elif record.get("event") in ("update", "status.update") and "payload" in record:
            payload = record["payload"]
            inner = (
                line_values(payload.encode(errors="replace")) if type(payload) is str else payload
            )
            yield from self.outcomes(inner, depth + 1)
        elif isinstance(record.get("post"), dict) and open_networks.is_bluesky(record["post"]):
            yield from self.outcomes(record["post"], depth + 1)
        elif isinstance(record.get("tweet"), dict) and twitter.is_v1(record["tweet"]):
            yield from self.outcomes(record["tweet"], depth + 1)
        else:
            yield from self._of_other(record, depth)

    def _of_other(self, record: dict[str, Any], depth: int) -> Iterator[Outcome]:
        wrapped = [record[key] for key in _WRAPPERS if isinstance(record.get(key), list | dict)]
        post = self._by_name(record)
        # A response may say "message": "ok" beside its list of posts.
        is_envelope = wrapped and "id" not in post and not record.get("text")
        if "text" in post and not is_envelope:
            if str(record.get("_type")).startswith("snscrape.modules.twitter"):
                twitter.complete_snscrape(post, record)
            yield post
            return
        lists = [v for v in record.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if wrapped:
            yield from self.outcomes(wrapped[0], depth + 1)
        elif _NOTICES & record.keys() and "id" not in record:
            yield NOT_A_POST
        elif len(lists) == 1 and "id" not in post:
            yield from self.outcomes(lists[0], depth + 1)
        else:
            yield NO_TEXT if record else BLANK

    def _by_name(self, record: dict[str, Any]) -> Post:
        return {column: value for column, _, value in self._named_values(record)}

    def _named_values(self, record: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
        flat = flatten(record)
        if self.names is not None:
            self.names.update(dict.fromkeys(flat))
        usable = [k for k, v in flat.items() if not isinstance(v, dict) or k in self._kept]
        for column, names in self._pick(tuple(usable)).items():
            name = next((name for name in names if flat[name]), names[0])
            yield column, name, flat[name]

    def _completed(self, outcome: Outcome, record: dict[str, Any]) -> Outcome:
        """Add what the settings ask for, and the author where a tool has flattened it."""
        if not isinstance(outcome, dict):
            return outcome
        lacks_author = outcome.get("screen_name", "") is None
        if self._asked or lacks_author:
            for column, name, value in self._named_values(record):
                is_asked = column in self._asked and self._asked[column] == plain_name(name)
                if is_asked or (lacks_author and outcome.get(column) in (None, "")):
                    outcome[column] = value
        return outcome


def _platform_outcome(record: dict[str, Any]) -> Outcome | None:
    if "direct_message" in record or "dmConversation" in record or "recipient_id_str" in record:
        return PRIVATE
    if twitter.is_v1(record):
        return twitter.v1_post(msgspec.convert(record, twitter.Status))
    if twitter.is_v2(record):
        return twitter.v2_post(record)
    if open_networks.is_mastodon(record):
        return open_networks.mastodon_post(record)
    if open_networks.is_jetstream(record):
        return open_networks.jetstream_post(record)
    if open_networks.is_bluesky(record):
        return open_networks.bluesky_post(record)
    if isinstance(notice := record.get("delete"), dict):
        status = notice.get("status") or notice.get("tweet")
        return Deletion(str(status.get("id_str") or status["id"])) if status else NOT_A_POST
    if record.get("event") == "delete" and "payload" in record:
        return Deletion(str(record["payload"]))
    return None


def _is_v2_page(record: dict[str, Any]) -> bool:
    data = record.get("data")
    if not data or not isinstance(data, list | dict):
        return False
    first = data[0] if isinstance(data, list) else data
    has_v2_keys = record.keys() & {"includes", "matching_rules", "__twarc"}
    meta = record.get("meta")
    is_v2 = has_v2_keys or (isinstance(meta, dict) and "result_count" in meta) or len(record) == 1
    is_post = isinstance(first, dict) and first.keys() >= {"id", "text"}
    return bool(is_post and (is_v2 or twitter.is_v2(first)) and not twitter.is_v1(first))
