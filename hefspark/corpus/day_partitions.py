"""Adding a daily run to a stored table, by the rules in day_rules.py.

Only the parts that change are written again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from hefspark.corpus import day_rules as rules
from hefspark.corpus.day_columns import key_without_text, read_parts
from hefspark.corpus.days import (
    ARRIVAL,
    DAY,
    POST_KEY,
    UNDATED,
    WITHDRAWN,
    Days,
    Part,
    PartEntry,
    Parts,
    parts_of,
)
from hefspark.corpus.format_one import kept_columns
from hefspark.corpus.source import Posts
from hefspark.corpus.stored import REJECTED
from hefspark.errors import OutputError, SettingsError, StoredFormatError
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.spark.session import KEEP_OBSERVATIONS, with_properties
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest, content_size, fingerprint, peek_manifest
from hefspark.store.output import Workspace, is_daily, move_files
from hefspark.store.parquet import stored, write_table

_PART_COLUMNS = [DAY, ARRIVAL]


@dataclass(frozen=True)
class DailyRun:
    """What the manifest says of a daily run: its days, and the posts that each change met.

    `days_run` holds every range so far. `has_keys_without_text`: see `key_without_text`.
    """

    days: Days
    changes: dict[str, int]
    days_run: list[Days]
    has_keys_without_text: bool = False


class DayTable(NamedTuple):
    """What the corpus and the scores each tell a `DayWriter` about their table."""

    name: str
    version: str  # SQL; a stored post is renewed by a copy that has another value
    measures: Mapping[str, str]  # for `count_posts`
    upgrade: Callable[[DataFrame, Manifest], DataFrame]  # rows of format 1 to today's


def in_stored_zone(settings: Settings, manifest: Manifest | None) -> Settings:
    """Return the settings with the time zone that the stored days were first written in."""
    if not manifest or not is_daily(manifest):
        return settings
    zone = manifest["time_zone"]
    if "time_zone" in settings.model_fields_set and settings.time_zone != zone:
        raise SettingsError(
            f"time_zone is {settings.time_zone}, but the stored days are in {zone}. Leave the "
            "setting out, or write to a new folder."
        )
    return settings.model_copy(update={"time_zone": zone})


def count_posts(
    posts: DataFrame, measures: Mapping[str, str], *by: str
) -> defaultdict[tuple[str, ...], Counter[str]]:
    """Add up SQL counts for each group. A name that holds {lang} is counted for each language."""
    counts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    with with_properties(posts.sparkSession, KEEP_OBSERVATIONS):
        rows = posts.groupBy(*by, "lang").agg(*map(F.expr, measures.values())).collect()
    for row in rows:
        names = (name.format(lang=row["lang"]) for name in measures)
        counts[row[: len(by)]] += Counter(dict(zip(names, row[len(by) + 1 :], strict=True)))
    return counts


@dataclass(frozen=True)
class DayWriter:
    """Stages one run. `replace`: the stored posts of `days` that the run lacks are removed."""

    spark: SparkSession
    folder: Location
    table: DayTable
    days: Days
    workspace: Workspace
    replace: bool = False

    def require_same(self, **values: object) -> None:
        """Refuse a run that differs from the stored days in what they must all share."""
        if not self.earlier:
            return
        shared = {**self.earlier, "kept_columns": kept_columns(self.earlier)}
        for name, value in values.items():
            if fingerprint(shared[name]) != fingerprint(value):
                raise OutputError(
                    f"The days in {self.folder} differ from this run in {name.replace('_', ' ')}. "
                    "Use the same as before, or write to a new folder."
                )

    def add(self, posts: Posts) -> tuple[Parts, DailyRun]:
        """Stage `posts`, which have their parts and keys, and return what the table will hold."""
        scratch = self.workspace.scratch / "arrived"
        with with_properties(self.spark, KEEP_OBSERVATIONS):
            write_table(posts.frame, scratch, _PART_COLUMNS)
        posts.finish()
        self._file_rejected()
        touched = _parts_in(scratch)
        arrived = self.spark.read.schema(posts.frame.schema).parquet(scratch.pattern)
        known = {part for part in self._parts if self._may_meet(part, touched)}
        changes: dict[Part, Counter[str]] | None = None
        if known or self._is_old or posts.notices is not None or self._withdrawn is not None:
            changes = self._merge(arrived, known, posts.notices)
        else:  # the usual day, which is all new
            move_files(scratch, self._staged)
        written = self._written_parts()
        if changes is None:
            changes = {p: Counter({rules.ADDED: e.counts["posts"]}) for p, e in written.items()}
        for part in (part for part, change in changes.items() if change[rules.ADDED]):
            run_day = part.day if part.day in self.days else self.days.last
            written[part] = replace(
                written[part], added_on=sorted({*written[part].added_on, run_day})
            )
        rewritten = {*changes, *written}
        self.workspace.replaces.extend(f"{self.table.name}/{part}" for part in rewritten)
        parts = {p: entry for p, entry in self._parts.items() if p not in rewritten} | written
        days_run = [Days(**days) for days in self._earlier_run.get("days_run", ())]
        run = DailyRun(
            self.days,
            dict(sum(changes.values(), Counter())),
            list(dict.fromkeys([*days_run, self.days])),
            self._has_keys_without_text,
        )
        return dict(sorted(parts.items())), run

    @cached_property
    def earlier(self) -> Manifest:
        """The manifest of the stored days, which is empty before the first run."""
        return peek_manifest(self.folder) or {}

    @property
    def _earlier_run(self) -> Manifest:
        return self.earlier.get("daily_run", {})

    @property
    def _is_old(self) -> bool:
        return self.earlier.get("format_version") == 1

    @property
    def _has_keys_without_text(self) -> bool:
        had_no_text = self._is_old and self.earlier.get("text_and_author") is False
        return had_no_text or self._earlier_run.get("has_keys_without_text", False)

    @property
    def _staged(self) -> Location:
        return self.workspace.staging / self.table.name

    @cached_property
    def _parts(self) -> Parts:
        """The stored parts. Deleting an old day's folder is how it is retired."""
        parts = {}
        for part, entry in parts_of(self.earlier).items():
            if (size := content_size(self.folder / self.table.name, str(part))) == entry.bytes:
                parts[part] = entry
            elif size:
                raise StoredFormatError(
                    f"{self.folder / self.table.name / str(part)} is damaged. Restore it, or "
                    "delete it and run its day."
                )
        return parts

    @cached_property
    def _withdrawn(self) -> DataFrame | None:
        if WITHDRAWN not in self.earlier.get("contents", ()):
            return None
        if content_size(self.folder, WITHDRAWN) != self.earlier["contents"][WITHDRAWN]:
            raise StoredFormatError(
                f"{self.folder / WITHDRAWN} is missing or damaged, so deleted posts could come "
                "back. Restore it."
            )
        return self.spark.read.parquet((self.folder / WITHDRAWN).pattern)

    @cached_property
    def _stored_table(self) -> Location:
        """Where the stored parts are in today's format."""
        table, upgraded = self.folder / self.table.name, self.workspace.scratch / "upgraded"
        if not self._is_old:
            return table
        log.info("Rewriting the days in %s in the current format, which is done once", self.folder)
        rows = self.table.upgrade(read_parts(self.spark, table, self._parts), self.earlier)
        write_table(rows, upgraded, _PART_COLUMNS)
        return upgraded

    def _may_meet(self, part: Part, touched: set[Part]) -> bool:
        """Whether the run can hold a copy of one of this stored part's posts, or replaces it."""
        if self.replace and part.day in self.days:
            return True
        if part.arrival == UNDATED:
            return any(other.arrival == UNDATED for other in touched)
        return any(other.day == part.day and other.arrival != UNDATED for other in touched)

    def _merge(
        self, arrived: DataFrame, known: set[Part], notices: DataFrame | None
    ) -> dict[Part, Counter[str]]:
        """Stage the parts that change, and count their changes."""

        def rows_of(parts: Collection[Part]) -> DataFrame:
            return read_parts(self.spark, self._stored_table, parts) if parts else arrived.limit(0)

        def index(rows: DataFrame) -> DataFrame:
            return rows.selectExpr(POST_KEY, "id", DAY, ARRIVAL, f"{self.table.version} AS version")

        known_rows, no_ids = index(rows_of(known)), arrived.select("id").limit(0)
        if self._has_keys_without_text:
            arrived = _with_earlier_keys(arrived, known_rows)
        withdrawn = no_ids if self._withdrawn is None else self._withdrawn
        notices = None if notices is None else self._stage_notices(notices.subtract(withdrawn))
        changes = self.spark.sql(
            rules.CHANGES,
            arrived=index(arrived),
            known=known_rows,
            stored=index(rows_of(() if notices is None else self._parts)),
            notices=no_ids if notices is None else notices,
            withdrawn=withdrawn if notices is None else withdrawn.union(notices),
            replace=self.replace,
            first=self.days.first,
            last=self.days.last,
        )
        changes = stored(changes, self.workspace.scratch / "changes")
        counts: defaultdict[Part, Counter[str]] = defaultdict(Counter)
        for day, arrival, change, posts in (
            changes.groupBy(*_PART_COLUMNS, "change").count().collect()
        ):
            counts[Part(day, arrival)][change] = posts
        if rewritten := {*counts, *(self._parts if self._is_old else ())}:
            staying = rows_of(rewritten & self._parts.keys()).join(changes, POST_KEY, "left_anti")
            coming = changes.where(F.col("change").isin(rules.ADDED, rules.RENEWED))
            new = arrived.drop(*_PART_COLUMNS).join(coming.drop("change"), POST_KEY)
            rows = staying.unionByName(new).select(*(f"`{name}`" for name in arrived.columns))
            write_table(rows, self._staged, _PART_COLUMNS)
        return counts

    def _stage_notices(self, notices: DataFrame) -> DataFrame | None:
        """Add the new notices to the stored ones, and return them if there are any."""
        folder = self.workspace.staging / WITHDRAWN
        notices = stored(notices, folder)
        if not notices.isEmpty():
            return notices
        folder.delete()
        return None

    def _written_parts(self) -> Parts:
        if not (parts := _parts_in(self._staged)):
            return {}
        rows, written = read_parts(self.spark, self._staged, parts), {}
        for names, counts in count_posts(rows, self.table.measures, *_PART_COLUMNS).items():
            before = self._parts.get(part := Part(*names), PartEntry("", 0, {}, []))
            identity = fingerprint(self.workspace.id, before.id)
            size = content_size(self._staged, str(part))
            written[part] = PartEntry(identity, size, dict(counts), before.added_on)
        return written

    def _file_rejected(self) -> None:
        """Keep each range's rejected records apart, so that a retry replaces only its own."""
        run = f"{REJECTED}/run={self.days}".replace(" ", "_")
        move_files(self.workspace.staging / REJECTED, self.workspace.staging / run)
        self.workspace.replaces.append(run)


def _parts_in(table: Location) -> set[Part]:
    return set(map(Part.parse, table.inner_files()))


def _with_earlier_keys(arrived: DataFrame, known: DataFrame) -> DataFrame:
    """Give a post the key of its stored copy, if that one was keyed without its text."""
    earlier = known.select(F.col(POST_KEY).alias("_earlier"))
    keyed = arrived.withColumn("_key", key_without_text())
    joined = keyed.join(earlier, F.col("_key") == F.col("_earlier"), "left")
    return joined.withColumn(POST_KEY, F.coalesce("_earlier", POST_KEY)).drop("_key", "_earlier")
