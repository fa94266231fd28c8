"""JSON of any shape as flat records, with dotted names for what is nested."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

from hefspark.corpus.readers.chunks import (
    BLANK,
    CHUNK_CHARACTERS,
    NOT_A_POST,
    Chunk,
    Piece,
    Skipped,
)
from hefspark.corpus.readers.columns import OBJECT, asked_columns, is_wanted, map_columns
from hefspark.corpus.readers.sources import Source
from hefspark.settings.input import InputSettings
from hefspark.tables.json_values import TOO_DEEP, line_values
from hefspark.tables.streams import Broken

Json = dict[str, Any]
Record = tuple[int, Json | Skipped | Broken]

NO_TEXT = Broken("the record has no text field")
NO_OBJECT = Broken("the record is not a JSON object")
LISTS = ("statuses", "data", "posts", "tweets", "feed", "results", "orderedItems", "children")
REFERENCES = ("referenced_tweets", "referenced_posts")

_WRAPPERS = (*LISTS, "tweet", "post", "status", "payload", "record", "thread")
_MAX_DEPTH = 20
_NOTICES = frozenset(
    {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"}
    | {"friends_str", "errors", "meta", "event", "control", "info", "search_metadata", "delete"}
    | {"noResults", "__typename", "identity"}
)
_SIGNS_OF_A_POST = {"text", "recipient", "deleted_id", "event_type"}
_ODD_SHAPE = (AttributeError, TypeError, KeyError, IndexError)


class PayloadReader:
    """Finds the records in JSON values. Unless it takes `everything`, unused fields are left."""

    def __init__(self, source: Source, settings: InputSettings, *, everything: bool = False):
        self._asked = source.guessed | asked_columns(settings)
        self._settings = settings.model_copy(update={"columns": self._asked})
        self._everything = everything or any(map(str.isdecimal, self._asked.values()))
        self._plan = lru_cache(4096)(self._plan_for)
        self._columns = lru_cache(4096)(partial(map_columns, asked=self._asked))
        self.textless: list[Json] | None = [] if everything else None

    def flat(self, record: Json, prefix: str = "") -> Json:
        """Return the record's fields. An object stands under its name and a dot."""
        flat = {}
        for key, name, is_leaf, is_branch in self._plan(prefix, tuple(record)):
            value = record[key]
            if key in REFERENCES and type(value) is list:  # twarc-csv names them by type too
                value, name = (
                    {str(r.get("type")): r for r in value if type(r) is dict},
                    prefix + REFERENCES[0],
                )
            while type(value) is dict and len(value) == 1 and str(next(iter(value)))[:1] == "$":
                (value,) = value.values()  # a MongoDB export's $date or $numberLong
            if type(value) is not dict:
                if is_leaf:
                    flat[name] = value
            elif is_branch:
                flat[name + OBJECT] = value
                flat.update(self.flat(value, name + OBJECT))
        return flat

    def _plan_for(self, prefix: str, keys: tuple[str, ...]) -> list[tuple[str, str, bool, bool]]:
        depth, plan = prefix.count(OBJECT), []
        for key, name in ((key, f"{prefix}{key}") for key in keys if depth < _MAX_DEPTH):
            takes_all = self._everything and depth < 3 and len(keys) < 500
            is_leaf = takes_all or is_wanted(name, self._settings)
            if (
                is_branch := takes_all or is_wanted(name, self._settings, as_object=True)
            ) or is_leaf:
                plan.append((key, name, is_leaf, is_branch))
        return plan

    def records(self, value: Any, depth: int = 0) -> list[Json | Skipped | Broken]:
        """Return what a value holds: a post, a page of them, a notice or something broken."""
        if isinstance(value, Broken):
            return [value]
        if depth > _MAX_DEPTH:
            return [TOO_DEEP]
        if isinstance(value, list):
            return [found for item in value for found in self.records(item, depth + 1)]
        if not isinstance(value, dict):
            return [NO_OBJECT]
        try:
            if (inner := _unwrapped(value)) is None:
                return self._of_object(value, depth)
            return self.records(inner, depth + 1) or [NOT_A_POST]
        except _ODD_SHAPE:
            return [Broken("a field does not have the type that its platform gives it")]

    def _of_object(self, record: Json, depth: int) -> list[Json | Skipped | Broken]:
        flat = self.flat(record)
        layout, names, _ = self._columns(tuple(flat))
        wrapped = [record[key] for key in _WRAPPERS if isinstance(record.get(key), list | dict)]
        # A response may say "message": "ok" beside its list of posts.
        is_envelope = wrapped and "id" not in names and not record.get("text")
        is_reddit = layout and layout.name == "Reddit"
        if layout or (_SIGNS_OF_A_POST & names.keys() and not is_envelope):
            replies = record.get("data", record).get("replies") if is_reddit else None
            return [
                flat,
                *self.records(replies if type(replies) in (dict, list) else [], depth + 1),
            ]
        if timeline := [*_timeline_posts(record)]:
            return self.records(timeline, depth + 1)
        if not wrapped and _NOTICES & record.keys() and "id" not in record:
            return [NOT_A_POST]
        lists = [v for v in record.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if wrapped or (len(lists) == 1 and "id" not in names):
            return self.records((wrapped or lists)[0], depth + 1) or [NOT_A_POST]
        if self.textless is not None:
            self.textless.append(flat)
        return [NO_TEXT if record else BLANK]

    def chunks(self, records: Iterable[Record], most: int) -> Iterator[Piece]:
        """Gather records of the same layout, and pass on those that are no posts."""
        groups: dict[object, list[tuple[int, int, Json]]] = {}
        count = size = item = line = 0
        for number, record in records:
            item, line = item + 1 if number == line else 0, number
            if not isinstance(record, dict):
                yield number, record
                continue
            layout, names, wrapper = self._columns(tuple(record))
            key = (layout.marks, wrapper) if layout else str(names)
            groups.setdefault(key, []).append((number, item, record))
            count, size = count + 1, size + sum(len(str(record[n])) for n in names.get("text", ()))
            if count >= most or size > CHUNK_CHARACTERS:
                yield from map(chunk_of, groups.values())
                groups, count, size = {}, 0, 0
        yield from map(chunk_of, groups.values())


def chunk_of(records: list[tuple[int, int, Json]]) -> Chunk:
    rows, items, flats = zip(*records, strict=True)
    shapes = dict.fromkeys(map(tuple, flats))
    names = tuple(dict.fromkeys(name for shape in shapes for name in shape))
    return Chunk(rows, names, lambda name: list(map(dict.get, flats, repeat(name))), items)


def with_includes(includes: Json) -> Callable[[Json], Json]:
    """Return the function that gives a post of API v2 its author and the posts it refers to."""
    users = {user.get("id"): user for user in includes.get("users") or ()}
    others = {p.get("id"): p for p in includes.get("tweets") or includes.get("posts") or ()}

    def completed(post: Json) -> Json:
        references = next(filter(None, map(post.get, REFERENCES)), ())
        found = [{**others.get(reference.get("id"), {}), **reference} for reference in references]
        own = {key: value for key, value in post.items() if key not in REFERENCES}
        return {"author": users.get(post.get("author_id")), **own, REFERENCES[0]: found}

    return completed


def _unwrapped(record: Json) -> Any:
    """What a page, an event or a table written as one object holds; None for any other record."""
    if data := record.get("data"):
        posts = data if isinstance(data, list) else [data]
        is_page = len(record) == 1 or record.keys() & {"includes", "matching_rules", "meta"}
        if is_page and isinstance(posts[0], dict) and posts[0].keys() >= {"id", "text"}:
            return [*map(with_includes(record.get("includes") or {}), posts)]
    if "payload" in record and (event := record.get("event")):  # Mastodon's stream
        payload = record["payload"]
        if event not in ("update", "status.update"):
            return {"delete": {"status": {"id": payload}}} if event == "delete" else []
        return line_values(payload.encode(errors="replace")) if type(payload) is str else payload
    if isinstance(record.get("post"), dict) and isinstance(record.get("replies"), list):
        return [record["post"], *record["replies"]]  # a Bluesky thread
    first = next(iter(record.values()), None)
    if type(first) is not dict:
        return None
    if len(record) == 1 and record.keys() & _WRAPPERS:
        return first
    if all(map(str.isdecimal, record)):
        return list(record.values())
    if first and all(map(str.isdecimal, first)):  # pandas writes a table a column at a time
        return [{name: column.get(row) for name, column in record.items()} for row in first]
    return None


def _timeline_posts(value: Any, depth: int = 0) -> Iterator[Json]:
    """The posts in a response to X's web client, which lie deep among other entries."""
    if isinstance(value, dict) and isinstance(found := value.get("tweet_results"), dict):
        yield from filter(None, [found.get("result")])
    elif isinstance(value, dict | list) and depth < _MAX_DEPTH:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _timeline_posts(inner, depth + 1)
