"""All the inputs as one DataFrame of posts, and the account of every record."""

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import NullType

from hefspark.corpus.readers import duplicates
from hefspark.corpus.readers.batches import DELETED_ID, REJECTION, Tally
from hefspark.corpus.readers.columns import extra_columns, kept_name, pick_columns
from hefspark.corpus.readers.outcomes import BLANK, DELETE_NOTICE, DUPLICATE, PRIVATE, WITHDRAWN
from hefspark.corpus.readers.parquet import read_parquet
from hefspark.corpus.readers.parsed_parts import Staged, stage
from hefspark.corpus.readers.post_schema import BAD_DATE, leaves, made_id, post_columns, quoted
from hefspark.corpus.readers.sources import FILE, IS_PRIVATE, PLATFORM_ID, ROW, SIZE, Inputs, Source
from hefspark.corpus.schema import MAX_POST_CHARACTERS, POST_COLUMNS, TOO_LONG
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.parquet import write_table

_TINY_ROWS = 10_000
_MIN_SPLIT_BYTES = 4 << 20  # Spark's default for spark.sql.files.openCostInBytes
_ALWAYS_KEPT = ("id", "text", "created_at", "user_id")
_LISTED_FILES = 100
_IS_TOO_LONG = (
    f"octet_length(text) > {MAX_POST_CHARACTERS} AND length(text) > {MAX_POST_CHARACTERS}"
)
_READ, _REJECTED = "read", "rejected"


@dataclass
class _Account:
    """What is known before the posts are used."""

    posts: int = 0
    rejected: int = 0
    bad_dates: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    rejections: list[DataFrame] = field(default_factory=list)
    notices: DataFrame | None = None
    may_be_empty: bool = False


class Reading:
    """`posts` is to be used in exactly one action, which also counts them; then call `finish`."""

    def __init__(self, rows: DataFrame, inputs: Inputs, settings: Settings, account: _Account):
        self._rows, self._inputs, self._account = rows, inputs, account
        self.notices = account.notices
        kept = dict.fromkeys(map(kept_name, settings.input.keep))
        self.kept_columns = [name for name in kept if name not in _ALWAYS_KEPT]
        marks = {duplicates.IS_WITHDRAWN: WITHDRAWN, duplicates.IS_REPEAT: DUPLICATE}
        fates = {
            **({IS_PRIVATE: PRIVATE.reason} if IS_PRIVATE in rows.columns else {}),
            _IS_TOO_LONG: _REJECTED,
            "id IS NULL AND NOT text RLIKE '(?U)\\\\S'": BLANK.reason,
            **{mark: fate for mark, fate in marks.items() if mark in rows.columns},
        }
        # Numbers, since every row carries its fate to the point where it is counted.
        cases = " ".join(f"WHEN {condition} THEN {n}" for n, condition in enumerate(fates, 1))
        counts = {fate: f"_fate = {n}" for n, fate in enumerate((_READ, *fates.values()))}
        counts["made_ids"] = "_fate = 0 AND _lacks_id"
        counts["with_text"] = "_fate = 0 AND text != ''"
        counts["bad_dates"] = BAD_DATE
        # The folder is no part of the id, so moving the files changes nothing.
        made = made_id(f"substring_index({FILE}, '/', -1)", ROW, "text", "created_at")
        names = [quoted(name) for name in (*POST_COLUMNS, *extra_columns(settings.input))]
        judged = rows.selectExpr(
            f"coalesce(id, {made}) AS id",
            *names[1:],
            f"CASE {cases} ELSE 0 END AS _fate",
            "id IS NULL AS _lacks_id",
            BAD_DATE,
        )
        self._observation = Observation()
        metrics = (F.expr(f"count_if({condition}) AS {name}") for name, condition in counts.items())
        self.posts = (
            judged.observe(self._observation, *metrics).where("_fate = 0").selectExpr(*names)
        )

    def finish(self, rejected_table: Location) -> dict[str, Any]:
        """Write the rejected records, if any, and return the counts as JSON values."""
        seen, account = Counter(self._observation.get), self._account
        rejections = list(account.rejections)
        if seen[_REJECTED]:
            too_long = self._rows.where(_IS_TOO_LONG).withColumn(REJECTION, F.lit(TOO_LONG))
            rejections.append(_rejection_table(too_long, "row"))
        if rejections:
            write_table(reduce(DataFrame.union, rejections).coalesce(1), rejected_table)
        skipped = account.skipped + Counter(
            {r: seen[r] for r in (BLANK.reason, PRIVATE.reason, DUPLICATE, WITHDRAWN)}
        )
        rejected = account.rejected + seen[_REJECTED]
        if not seen["with_text"] and not account.may_be_empty:
            raise _no_posts(self._inputs, skipped, rejected)
        sources = self._inputs.sources
        return {
            "read": seen[_READ],
            "skipped": dict(sorted(skipped.items())),
            "rejected": rejected,
            "bad_dates": account.bad_dates + seen["bad_dates"],
            "made_ids": seen["made_ids"],
            "files": len(sources),
            "encodings": dict(Counter(s.encoding for s in sources if s.encoding != "utf_8")),
            "ignored_files": len(self._inputs.ignored),
            "ignored_file_names": self._inputs.ignored[:_LISTED_FILES],
        }


def read_posts(
    spark: SparkSession,
    inputs: Inputs,
    settings: Settings,
    scratch: Location,
    *,
    may_be_empty: bool = False,
) -> Reading:
    """Parse what needs parsing into `scratch`, which must last until the posts have been used."""
    tables = [source for source in inputs.sources if source.footer]
    others = [source for source in inputs.sources if not source.footer]
    account = _Account(posts=sum(source.footer.rows for source in tables if source.footer))
    frames = list(read_parquet(spark, tables, settings))
    ids = [
        duplicates.IdColumn(source.file.location, name)
        for source in tables
        for name in pick_columns(source.names, settings.input).get("id", ())
    ]
    size = sum(source.file.size for source in tables)
    staged = stage(spark, others, settings, scratch / "parsed") if others else None
    if staged:
        frames.append(_staged_posts(staged, others, settings, account))
        parts = [f for f in (scratch / "parsed").files() if f.location.name.endswith(".parquet")]
        ids += [duplicates.IdColumn(part.location, "id") for part in parts]
        size += sum(part.size for part in parts)
    account.may_be_empty = may_be_empty and bool(frames)
    if not account.posts and not account.may_be_empty:
        raise _no_posts(inputs, account.skipped, account.rejected)
    rows = _union(frames, list(extra_columns(settings.input)))
    if not duplicates.are_distinct(ids, account.posts):
        rows = duplicates.mark_repeats(rows, scratch / "repeats")
    if staged and (count := account.skipped[DELETE_NOTICE]):
        notices = staged.rows.selectExpr(f"{DELETED_ID} AS id").dropna()
        rows = duplicates.mark_withdrawn(rows, notices, count)
        account.notices = notices
    cores = spark.sparkContext.defaultParallelism
    # Spark splits files by size, and never inside a row group.
    largest = max((source.footer.largest_group for source in tables if source.footer), default=0)
    is_lumpy = largest * 2 * cores > account.posts or size < cores * _MIN_SPLIT_BYTES
    if is_lumpy and cores > 1 and account.posts > _TINY_ROWS:
        rows = rows.repartition(cores, ROW, SIZE)
    return Reading(rows, inputs, settings, account)


def _staged_posts(
    staged: Staged, sources: list[Source], settings: Settings, account: _Account
) -> DataFrame:
    present, tidy = set(), set(POST_COLUMNS) - {"hashtags"}
    for number, tallies in staged.tallies.items():
        _require_readable(sources[number], tallies, settings)
        for tally in tallies:
            account.posts += tally.posts
            account.rejected += tally.rejected
            account.bad_dates += tally.bad_dates
            account.skipped += tally.skipped
            present |= tally.columns
            tidy -= tally.untidy
    if account.rejected:
        account.rejections.append(_rejection_table(staged.rows.dropna(subset=REJECTION), "line"))
    posts = staged.rows.where(f"{REJECTION} IS NULL AND {DELETED_ID} IS NULL")
    fields = {name: found for name, found in leaves(posts.schema) if name in present}
    return posts.select(
        *post_columns(posts, fields, settings, sources[0], tidy),
        *(FILE, SIZE, ROW, F.expr(f"nvl({PLATFORM_ID}, false) AS {PLATFORM_ID}")),
    )


def _require_readable(source: Source, tallies: list[Tally], settings: Settings) -> None:
    if failure := next((tally.failure for tally in tallies if tally.failure), None):
        raise InputError(failure)
    rejected = sum(tally.rejected for tally in tallies)
    records = rejected + sum(t.posts + t.skipped.total() - t.skipped[BLANK.reason] for t in tallies)
    lines_before = 0
    for tally in tallies:
        if tally.first_rejection and rejected > settings.input.max_rejected_share * records:
            line, reason = tally.first_rejection
            raise InputError(
                f"{source} is mostly unreadable: {rejected:,} of {records:,} records, the first at "
                f"line {lines_before + line:,} ({reason}). Repair it, leave it out, or raise "
                "input.max_rejected_share."
            )
        lines_before += tally.last_row


def _union(frames: list[DataFrame], kept: list[str]) -> DataFrame:
    """A kept column whose type differs between inputs becomes text."""
    for name in kept:
        kinds = {frame.schema[name].dataType for frame in frames} - {NullType()}
        if len(kinds) != 1:
            frames = [f.withColumn(name, f[quoted(name)].cast("string")) for f in frames]
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), frames)


def _rejection_table(rows: DataFrame, unit: str) -> DataFrame:
    return rows.selectExpr(
        f"regexp_replace({FILE}, '(?<=://)[^/@]*:[^/@]*@', '') AS file",
        f"concat('{unit} ', {ROW}) AS place",
        f"{REJECTION} AS reason",
    )


def _no_posts(inputs: Inputs, skipped: Counter[str], rejected: int) -> InputError:
    first, more = inputs.sources[0], len(inputs.sources) - 1
    counts = (skipped + Counter({_REJECTED: rejected})).items()
    found = ", ".join(f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts)
    return InputError(
        f"There are no posts with text in {first}{f' and {more} more' if more else ''}"
        f"{f' ({found})' if found else ''}. Check the input and input.columns.text."
    )
