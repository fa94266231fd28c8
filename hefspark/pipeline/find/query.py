"""The posts about some aspects, for an accuracy-oriented reader or an exhaustive one."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, StructField

from hefspark.errors import InputError
from hefspark.scores.key import ScoreKey
from hefspark.spark.batches import add_columns
from hefspark.text.normal_form import as_text_array

SHARE = "aspect_share"

_STRICT_SHARE = 2 / 3
_BROAD_PART_OF_EVEN_SHARE = 1 / 2
_MATCHES = "_has_keyword"


@dataclass(frozen=True)
class Query:
    """`reach` is a name, or the least share that an aspect must have. Times are in seconds."""

    aspects: Sequence[str]
    reach: Literal["strict", "usual", "broad"] | float = "usual"
    needs_all: bool = False
    since: float | None = None
    before: float | None = None
    keywords: Sequence[str] = ()


def find_posts(scores: DataFrame, key: ScoreKey, query: Query) -> DataFrame:
    """The matching rows, with `aspect_share`: what the query's aspects hold together."""
    together = functools.reduce(operator.add, map(key.share, query.aspects))
    tests = [_is_within_reach(aspect, key, query) for aspect in query.aspects]
    found = scores.where(
        functools.reduce(operator.and_ if query.needs_all else operator.or_, tests)
    )
    if query.reach == "strict":
        found = found.where(together >= _STRICT_SHARE)
    seconds = F.unix_micros("created_at") / 1e6
    if query.since is not None:
        found = found.where(seconds >= query.since)
    if query.before is not None:
        found = found.where(seconds < query.before)
    if query.keywords:
        flag = [StructField(_MATCHES, BooleanType())]
        words = query.keywords
        flagged = add_columns(found, flag, lambda batch: [has_keyword(batch["text"], words)])
        found = flagged.where(_MATCHES).drop(_MATCHES)
    return found.withColumn(SHARE, together)


def _is_within_reach(aspect: str, key: ScoreKey, query: Query) -> Column:
    if query.reach == "broad":
        return key.share(aspect) >= _BROAD_PART_OF_EVEN_SHARE / len(key.aspects)
    if isinstance(query.reach, str):
        return F.array_contains("aspects", aspect)
    return key.share(aspect) >= query.reach


def has_keyword(texts: pa.Array, keywords: Sequence[str]) -> pa.Array:
    """In any case or width. A Latin keyword must start a word: "rain" is not in "train"."""
    patterns = [
        (r"\b" if word[:1].isascii() and word[:1].isalnum() else "")
        + "".join(f"\\x{{{ord(letter):x}}}" for letter in word)
        for word in pc.utf8_normalize(as_text_array(keywords), "NFKC").to_pylist()
    ]
    normal = pc.utf8_normalize(texts, "NFKC")
    return pc.match_substring_regex(normal, "|".join(patterns), ignore_case=True)


def time_limit(value: str | None, flag: str, time_zone: str) -> float | None:
    """Seconds since 1970 for `--from` or `--to`. A day given to `--to` is included."""
    if value is None:
        return None
    text = value.strip().replace("/", "-")
    try:
        if ":" in text:
            moment = datetime.fromisoformat(text)
        else:
            moment = datetime.strptime(text, "%Y-%m-%d") + timedelta(days=flag == "--to")
        return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(time_zone)).timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            f"{flag} {value!r} is not a date. Write 2026-06-30 or 2026-06-30T18:00."
        ) from None
