"""Writing a table day by day.

A run replaces the days of its range for which it has posts. A post of another day joins that
day's `late` part, and one with no time joins the `undated` part of the range's last day, unless
it is stored already. So a retry loses nothing that other runs brought, and stores nothing twice.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from hefspark.corpus.days import (
    ARRIVAL,
    DAY,
    LATE,
    ON_TIME,
    UNDATED,
    Days,
    Part,
    Parts,
    total_counts,
)
from hefspark.corpus.stored import REJECTED
from hefspark.errors import OutputError, SettingsError, StoredFormatError
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.manifest import content_size, fingerprint, peek_manifest
from hefspark.store.output import DAY_PARTS, Output, Workspace, move_files
from hefspark.store.parquet import write_table

# Row numbers that serve as ids start again in each file.
_SAME_POST = ("id", "created_at", "text")
_MICROSECONDS_A_DAY = 86_400_000_000


def in_stored_zone(settings: Settings, manifest: Mapping[str, Any] | None) -> Settings:
    """Days keep the time zone that they were first written in."""
    if not manifest or DAY_PARTS not in manifest:
        return settings
    zone = manifest["time_zone"]
    if "time_zone" in settings.model_fields_set and settings.time_zone != zone:
        raise SettingsError(
            f"time_zone is {settings.time_zone}, but the stored days are in {zone}. Leave the "
            "setting out, or write to a new folder."
        )
    return settings.model_copy(update={"time_zone": zone})


def with_parts(posts: DataFrame, days: Days, time_zone: str) -> DataFrame:
    """Add the columns that name each post's part. The session's own time zone plays no role."""
    if taken := {DAY, ARRIVAL} & {name.lower() for name in posts.columns}:
        raise SettingsError(f"Day partitions need the name {min(taken)}. Drop it from input.keep.")
    wall_clock = F.unix_micros(F.from_utc_timestamp("created_at", time_zone))
    day = F.date_from_unix_date(F.floor(wall_clock / _MICROSECONDS_A_DAY).cast("int"))
    day = day.cast("string")
    arrival = F.when(day.isNull(), UNDATED).when(day.between(days.first, days.last), ON_TIME)
    return posts.withColumns(
        {DAY: F.coalesce(day, F.lit(days.last)), ARRIVAL: arrival.otherwise(LATE)}
    )


def read_parts(spark: SparkSession, table: Location, parts: Iterable[object]) -> DataFrame:
    reader = spark.read.option("basePath", table.uri)
    frame = reader.parquet(*((table / str(part)).pattern for part in parts))
    return frame.withColumn(DAY, F.col(DAY).cast("string"))


@dataclass(frozen=True)
class DayWriter:
    """`fixed` is what all the days of the table must share, and joins the manifest."""

    output: Output
    table: str
    days: Days
    workspace: Workspace
    fixed: dict[str, Any]

    def write(self, posts: DataFrame, *, is_settled: bool = False) -> set[Part]:
        """Stage `posts`, which name their parts, and return the stored parts that must go.

        `is_settled`: they are whole parts of a corpus, in which no post stands twice.
        """
        stored = set(map(Part.parse, self._stored))
        fresh = self.workspace.scratch / "days"
        write_table(posts, fresh, [DAY, ARRIVAL])
        arrived = _parts_in(fresh)
        replaced = {part for part in arrived if is_settled or part.arrival == ON_TIME or not stored}
        # A post that came late is no longer so once its own day's input holds it.
        late = {Part(part.day, LATE) for part in replaced if part.arrival == ON_TIME} & stored
        if not is_settled and (late or arrived - replaced):
            late |= self._merge(posts.sparkSession, fresh, arrived - replaced, late, stored)
        for part in replaced:
            move_files(fresh / str(part), self._staged / str(part))
        return replaced | late

    def finish(
        self, spark: SparkSession, replaced: Collection[Part], measures: Mapping[str, str]
    ) -> dict[str, Any]:
        """What the manifest must hold. `measures` are SQL counts, kept for each part."""
        stored = self._stored
        parts = {name: part for name, part in stored.items() if Part.parse(name) not in replaced}
        for part, counts in self._count(spark, measures).items():
            earlier = stored.get(str(part), {}) if part.arrival != ON_TIME else {}
            parts[str(part)] = {
                "id": fingerprint(self.workspace.id, earlier.get("id")),
                "bytes": content_size(self._staged / str(part)),
                "counts": counts,
                "added_on": sorted({*earlier.get("added_on", ()), self._added_on(part)}),
            }
        rejected, run = self.workspace.staging / REJECTED, f"run={self.days}".replace(" ", "_")
        for file in rejected.children() if rejected.exists() else ():
            file.move(rejected / run / file.name)
        return {
            **self.fixed,
            "counts": total_counts(parts),
            "replaced": [*(f"{self.table}/{p}" for p in sorted(replaced)), f"{REJECTED}/{run}"],
            DAY_PARTS: dict(sorted(parts.items())),
        }

    @property
    def _staged(self) -> Location:
        return self.workspace.staging / self.table

    @property
    def _table(self) -> Location:
        return self.output.folder / self.table

    def _added_on(self, part: Part) -> str:
        return part.day if part.day in self.days else self.days.last

    @cached_property
    def _stored(self) -> Parts:
        """The parts that are there. Deleting an old day's folder is how it is retired."""
        manifest = peek_manifest(self.output.folder)
        if manifest is None:
            return {}
        for name, value in self.fixed.items():
            if fingerprint(manifest[name]) != fingerprint(value):
                raise OutputError(
                    f"The days in {self.output.folder} differ from this run in "
                    f"{name.replace('_', ' ')}. Use the same as before, or write to a new folder."
                )
        sizes = {name: content_size(self._table / name) for name in manifest[DAY_PARTS]}
        for name, size in sizes.items():
            if size and size != manifest[DAY_PARTS][name]["bytes"]:
                raise StoredFormatError(
                    f"{self._table / name} is damaged. Restore it, or delete it and run its day."
                )
        return {name: part for name, part in manifest[DAY_PARTS].items() if sizes[name]}

    def _merge(
        self,
        spark: SparkSession,
        fresh: Location,
        strays: set[Part],
        late: set[Part],
        stored: set[Part],
    ) -> set[Part]:
        """Stage the `late` parts and those that gain strays, and return the latter."""
        frames, gaining = [], set()
        if strays:
            added = read_parts(spark, fresh, strays)
            late_days = {part.day for part in strays if part.arrival == LATE}
            is_undated = any(part.arrival == UNDATED for part in strays)
            known = {
                p for p in stored if (is_undated if p.arrival == UNDATED else p.day in late_days)
            }
            if known:
                added = _without(added, read_parts(spark, self._table, known))
            gaining = {Part(*row) for row in added.select(DAY, ARRIVAL).distinct().collect()}
            frames += [added] if gaining else []
        if gaining & stored:
            frames.append(read_parts(spark, self._table, gaining & stored))
        if late:
            on_time = read_parts(spark, fresh, (Part(part.day, ON_TIME) for part in late))
            frames.append(_without(read_parts(spark, self._table, late), on_time))
        if frames:
            write_table(reduce(DataFrame.unionByName, frames), self._staged, [DAY, ARRIVAL])
        return gaining

    def _count(
        self, spark: SparkSession, measures: Mapping[str, str]
    ) -> dict[Part, dict[str, int]]:
        if not (parts := _parts_in(self._staged)):
            return {}
        counts = (F.expr(measure).alias(name) for name, measure in measures.items())
        rows = read_parts(spark, self._staged, parts).groupBy(DAY, ARRIVAL).agg(*counts).collect()
        return {Part(*row[:2]): {name: row[name] for name in measures} for row in rows}


def _parts_in(table: Location) -> set[Part]:
    files = table.files() if table.exists() else ()
    return {Part.parse(info.location.parent.path) for info in files}


def _without(posts: DataFrame, others: DataFrame) -> DataFrame:
    names = [name for name in _SAME_POST if name in posts.columns]
    # Spark's hash passes over a null, where a join on the columns would never match.
    keyed = [frame.withColumn("_post", F.xxhash64(*names)) for frame in (posts, others)]
    return keyed[0].join(keyed[1].select("id", "_post"), ["id", "_post"], "left_anti").drop("_post")
