"""A chunk of records, from any format and tool, as columns of the post schema. No Spark."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.readers import cells, moments
from hefspark.corpus.readers.cells import as_array, as_text, blanked, mask_of, words
from hefspark.corpus.readers.chunks import DELETE_NOTICE, NOT_A_POST, PRIVATE, Chunk, Skipped
from hefspark.corpus.readers.columns import asked_columns, map_columns
from hefspark.corpus.readers.layouts import TWITTER_V2, ExportLayout
from hefspark.corpus.readers.sources import DateStyle, Source
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.settings import Settings

_TYPES = {
    "string": pa.string(),
    "timestamp": moments.MOMENT,
    "boolean": pa.bool_(),
    "bigint": pa.int64(),
    "array<string>": pa.list_(pa.string()),
}
POST_SCHEMA = pa.schema((name, _TYPES[kind]) for name, kind in POST_COLUMNS.items())

_NO_LAYOUT = ExportLayout("", "", {})
_EMPTY_CELLS = pa.array(["", "NA", "NaN", "nan", "None", "null", "NULL", "<NA>", "#N/A", "\\N"])
_PUBLIC = pa.array(["", "public", "unlisted", "home", "public_unlisted", "公開", "未収載"])
_NOT_SET = pa.array(["", "false", "f", "no", "n", "0", "0.0", "[]", "-"])
_MESSAGE_EVENTS = pa.array(["messagecreate", "participantsjoin", "participantsleave"])
_TO_EVERYONE = r"activitystreams#Public|as:Public|(^|[\x22'])Public([\x22']|$)"
_TWEET_LINK = r"^https?://(?:\w+\.)?(?:twitter|x)\.com/(?P<name>\w+)/status(?:es)?/(?P<id>\d+)"
_BLUESKY_POST = "app.bsky.feed.post"
_REDDIT_STAND_INS = pa.array(["[removed]", "[deleted]", "Comment"])


class PostTable(NamedTuple):
    """Each record as a post. `skipped` marks those that are none; the first reason counts."""

    columns: dict[str, pa.Array]
    skipped: dict[Skipped, np.ndarray]
    has_bad_date: np.ndarray


class Fields:
    """The values of a chunk, by the field of a post that they hold."""

    def __init__(self, chunk: Chunk, source: Source, settings: Settings) -> None:
        self.chunk, self.source, self.settings = chunk, source, settings
        found = map_columns(chunk.names, source.guessed | asked_columns(settings.input))
        self.layout, self.names = source.layout or found.layout or _NO_LAYOUT, found.names
        self.size = len(chunk.rows)

    def each(self, field: str) -> list[pa.Array]:
        """Return the field's columns, with null for an empty value."""
        names, arrays = self.names.get(field, []), []
        # "NA" may be a post, but is no text of a retweeted or a longer one.
        is_literal = self.source.is_json or (field == "text" and len(names) == 1)
        for name in names:
            array = (cells.hashtag_cells if field == "hashtags" else as_array)(
                self.chunk.column(name)
            )
            if array.null_count == len(array):
                continue
            if array.type == pa.string():
                is_empty = pc.equal(array, "") if is_literal else pc.is_in(array, _EMPTY_CELLS)
                array = blanked(array, is_empty) if pc.any(is_empty).as_py() else array
            arrays.append(array)
            if not array.null_count and field in POST_COLUMNS and field != "text":
                break
        return arrays

    def first(self, field: str) -> pa.Array:
        """Return the first filled value of each record."""
        arrays = self.each(field) or [pa.nulls(self.size, pa.string())]
        return arrays[0] if len(arrays) == 1 else pc.coalesce(*map(as_text, arrays))

    def text(self, field: str) -> pa.Array:
        return as_text(self.first(field))

    @property
    def zone(self) -> str | None:
        """The zone of times without one, if the tool or a header such as `Date (UTC)` gives it."""
        names = (name for field in ("clock", "created_at") for name in self.names.get(field, ()))
        return next(filter(None, map(moments.zone_in_name, names)), self.layout.zone)

    def written_dates(self, style: DateStyle) -> moments.Written:
        clocks, zones = (self.first(f) if f in self.names else None for f in ("clock", "zone"))
        return moments.written_dates(self.first("created_at"), style, clocks, zones)


def post_table(fields: Fields) -> PostTable:
    """Make the post columns. Raises AmbiguousDateError."""
    post = {name: pa.nulls(fields.size, POST_SCHEMA.field(name).type) for name in POST_COLUMNS}
    for name in fields.names.keys() & POST_COLUMNS.keys():
        if name == "id" or name.endswith("_id"):
            post[name] = cells.identifiers(fields.first(name))
        elif convert := {"boolean": cells.booleans, "bigint": cells.counts}.get(POST_COLUMNS[name]):
            post[name] = convert(fields.first(name))
    handles = pc.utf8_trim(fields.text("screen_name"), "@ \t")
    post["screen_name"] = blanked(handles, pc.is_in(handles, pa.array(["", "[deleted]"])))
    post["client"] = cells.by_value(fields.text("client"), cells.without_tags, pa.string())
    post["hashtags"] = cells.hashtag_lists(fields.first("hashtags"))
    _add_texts(post, fields)
    _add_ids_from_links(post, fields)
    has_bad_date = _add_times(post, fields)
    _add_kinds(post, fields)
    post["user_id"] = pc.coalesce(post["user_id"], post["screen_name"])
    deleted = cells.identifiers(fields.first("deleted_id"))
    is_notice = mask_of(pc.equal(words(fields.first("operation")), "delete"))
    is_other = mask_of(pc.starts_with(post["id"], "at://"))
    is_other &= ~mask_of(pc.match_substring(post["id"], f"/{_BLUESKY_POST}/"))
    if types := fields.layout.post_types:
        is_known = pc.is_in(fields.text("post_type"), pa.array((*types, "Delete", "Tombstone")))
        is_other |= ~mask_of(is_known)
    post["id"] = pc.coalesce(deleted, post["id"])
    is_notice = (is_notice | mask_of(deleted.is_valid())) & mask_of(post["id"].is_valid())
    skipped = {NOT_A_POST: is_other, DELETE_NOTICE: is_notice, PRIVATE: _is_private(fields)}
    return PostTable(post, skipped, has_bad_date)


def _is_private(fields: Fields) -> np.ndarray:
    """Where a record says who may see it, only the values known to be public will do."""
    signs = [pc.is_in(words(fields.first("event_type")), _MESSAGE_EVENTS)]
    for field, harmless in (
        ("visibility", _PUBLIC),
        ("protected", _NOT_SET),
        ("recipient", _NOT_SET),
    ):
        signs += [pc.invert(pc.is_in(words(v).fill_null(""), harmless)) for v in fields.each(field)]
    signs += [pc.invert(cells.booleans(v)).fill_null(False) for v in fields.each("is_public")]
    if "audience" in fields.layout.fields:
        lists = (as_text(listed).fill_null("") for listed in fields.each("audience"))
        is_open = (pc.match_substring_regex(listed, _TO_EVERYONE) for listed in lists)
        signs.append(pc.invert(reduce(pc.or_, is_open, pa.repeat(False, fields.size))))
    return mask_of(reduce(pc.or_, signs))


def _add_texts(post: dict[str, pa.Array], fields: Fields) -> None:
    layout, is_asked = fields.layout, "text" in fields.settings.input.columns
    versions = [*map(as_text, fields.each("text"))] or [fields.text("text")]
    text = pc.coalesce(*versions) if "text" in layout.fields else reduce(_longer, versions)
    profile, markup = fields.text("profile"), layout.markup
    if is_asked and fields.names.get("text") == [fields.settings.input.columns["text"]]:
        markup = ""
    elif layout is TWITTER_V2 and fields.source.format == "CSV":
        unescape = cells.without_twarc_escapes
        text, profile = (cells.by_value(texts, unescape, pa.string()) for texts in (text, profile))
    if "title" in fields.names:
        title, text = (
            blanked(t, pc.is_in(t, _REDDIT_STAND_INS)) for t in (fields.text("title"), text)
        )
        text = pc.coalesce(pc.binary_join_element_wise(title, text, "\n\n"), title, text)
    if (whole := fields.text("original_text")).null_count < fields.size:
        named = pc.binary_join_element_wise("RT @", fields.text("original_author"), ": ", "")
        prefix = pc.struct_field(pc.extract_regex(text, r"^(?P<prefix>RT @\w+: )"), 0)
        prefix = pc.coalesce(prefix, named, "")
        text = pc.coalesce(pc.binary_join_element_wise(prefix, whole, ""), text)
    post["text"] = cells.plain_text(text.fill_null(""), markup)
    post["profile"] = cells.plain_text(profile, "html") if layout.markup == "html" else profile


def _longer(texts: pa.Array, others: pa.Array) -> pa.Array:
    is_longer = pc.greater(pc.binary_length(others), pc.binary_length(texts))
    return pc.coalesce(pc.if_else(is_longer, others, texts), texts, others)


def _add_ids_from_links(post: dict[str, pa.Array], fields: Fields) -> None:
    """A tweet's link outlives a spreadsheet's rounding, and a Bluesky URI names its author."""
    if "record_key" in fields.names:
        parts = (post["user_id"], fields.text("post_type"), fields.text("record_key"))
        post["id"] = pc.binary_join_element_wise("at:/", *parts, "/")
    elif "link" in fields.names:
        link = fields.text("link")
        tweet = pc.extract_regex(link, _TWEET_LINK)
        name, linked = pc.struct_field(tweet, 0), pc.struct_field(tweet, 1)
        heads = (pc.utf8_slice_codeunits(ids, 0, 14) for ids in (linked, post["id"]))
        is_own = pc.coalesce(pc.equal(*heads), post["id"].is_null())
        uri = blanked(link, pc.invert(pc.starts_with(link, "at://")))
        post["id"] = pc.coalesce(uri, pc.if_else(is_own, linked, post["id"]))
        is_other = pc.or_(pc.invert(is_own), pc.is_in(name, pa.array(["i", "twitter", "user"])))
        post["screen_name"] = pc.coalesce(post["screen_name"], blanked(name, is_other))
    if pc.any(is_uri := pc.starts_with(post["id"], "at://")).as_py():
        own = blanked(post["id"], pc.invert(is_uri))
        for author, uris in (("user_id", own), ("reply_to_user_id", post["reply_to_id"])):
            named = pc.struct_field(pc.extract_regex(uris, "^at://(?P<did>[^/]+)"), 0)
            post[author] = pc.coalesce(named, post[author])
        post["conversation_id"] = pc.coalesce(post["conversation_id"], own)


def _add_times(post: dict[str, pa.Array], fields: Fields) -> np.ndarray:
    style, day_zone = fields.source.dates, fields.settings.time_zone
    zone = fields.zone or day_zone
    created = moments.placed(fields.written_dates(style), zone, day_zone, style, post["id"])
    joined = moments.written_dates(fields.first("user_created_at"), style)
    author = moments.placed(joined, zone, day_zone, style, None)
    post["created_at"], post["user_created_at"] = created.instants, author.instants
    post["has_time"] = pc.and_(created.has_time, post["has_time"].fill_null(True))
    return created.is_bad | author.is_bad


def _add_kinds(post: dict[str, pa.Array], fields: Fields) -> None:
    is_named = pc.is_in(words(fields.first("post_type")), pa.array(["retweet", "repost"]))
    originals = (fields.first(name).is_valid() for name in ("original_id", "original_text"))
    is_marked = pc.coalesce(post["is_retweet"], pc.starts_with(post["text"], "RT @"))
    if "shared_id" in fields.names:
        own_text = as_text(fields.chunk.column(fields.names["text"][0])).fill_null("")
        is_marked = pc.and_(fields.first("shared_id").is_valid(), pc.equal(own_text, ""))
    post["is_retweet"] = reduce(pc.or_, (*originals, is_named, is_marked))
    if targets := {"reply_to_id", "reply_to_user_id"} & {*fields.names, *fields.layout.fields}:
        has_target = reduce(pc.or_, (fields.first(name).is_valid() for name in targets))
        post["is_reply"] = pc.coalesce(post["is_reply"], has_target)
