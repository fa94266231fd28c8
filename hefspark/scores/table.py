"""A table of scores to ask questions of: a stored folder, or a Spark or pandas DataFrame."""

from __future__ import annotations

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hefspark.corpus.days import POST_KEY
from hefspark.errors import InputError
from hefspark.model.columns import column_name
from hefspark.scores.filters import Filters
from hefspark.scores.format_one import smoothing_by_model, without_smoothing
from hefspark.scores.joined_table import JoinedTable
from hefspark.scores.local_rows import LocalRows
from hefspark.scores.names import find_name, suggestion
from hefspark.scores.questions import A, Question, Rows, Transform
from hefspark.settings import Settings
from hefspark.spark.connect import is_local
from hefspark.store.locations import LocalLocation, Location, Place, locate
from hefspark.store.manifest import Manifest, peek_manifest, read_manifest
from hefspark.tables import TableInput, is_frame

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

ScoresInput: TypeAlias = "Place | DataFrame | pd.DataFrame"
"""A folder that `run`, `score` or `mood` wrote, the result of one of them, or a frame of scores."""

MAX_LOCAL_BYTES = 1 << 30
"""A larger table, which is one of some five million posts, is read by Spark."""

_TABLES = {"scores": "scores", "mood": "posts"}
_PRIVATE = ("text", "user_id", "screen_name", "profile", "terms")


class Step(NamedTuple):
    """A change to every batch, with the columns that it reads and those that it adds."""

    transform: Transform
    reads: Sequence[str]
    adds: Sequence[str] = ()


@dataclass(frozen=True)
class Scores:
    """`aspects` are the moods for a folder of `mood`. A frame has no `folder` or `manifest`.

    `own_columns` are those of the table and of joined tables. A question may also name those of
    the corpus that was scored. `notes` are sentences for whoever reads an answer.
    """

    rows: Rows
    aspects: list[str]
    time_zone: str
    own_columns: list[str]
    folder: Location | None = None
    manifest: Manifest | None = None
    steps: tuple[Step, ...] = ()
    notes: Sequence[str] = ()

    @classmethod
    def open(cls, given: ScoresInput, settings: Settings) -> Scores:
        """Days follow the time zone that the posts were scored with, unless one is set."""
        if is_frame(given):
            return cls._of_frame(given, settings)
        folder, manifest = find_scores(place := cast("Place", given))
        table = folder / _TABLES[manifest["kind"]]
        if is_read_locally(place, settings):
            rows: Rows = LocalRows.open_beside(table)
        else:
            from hefspark.scores.spark_rows import SparkRows
            from hefspark.spark.session import get_spark

            rows = SparkRows.open(get_spark(settings), table)
        return cls.stored(rows, folder, manifest, settings)

    @classmethod
    def stored(cls, rows: Rows, folder: Location, manifest: Manifest, settings: Settings) -> Scores:
        """The scores in `rows`, as `manifest` describes them."""
        stored_zone = manifest["settings"]["time_zone"]
        zone = settings.time_zone if "time_zone" in settings.model_fields_set else stored_zone
        own = [name for name in rows.columns if name != POST_KEY]
        aspects = manifest["moods" if manifest["kind"] == "mood" else "aspects"]
        scores = cls(_with_corpus(rows, folder, manifest), aspects, zone, own, folder, manifest)
        if scores.is_format_one:
            smoothing, notes = smoothing_by_model(rows, folder, manifest)
            scores = replace(scores, notes=notes)
            scores = scores.then(partial(without_smoothing, aspects, smoothing), ["model_id"])
        if manifest["kind"] == "mood":
            scores = scores.then(_moods_as_aspects, ["moods"], ["aspects"])
        if zone != stored_zone and scores.has("has_time"):
            keep_days = partial(_on_their_own_dates, stored_zone, zone)
            scores = scores.then(keep_days, ["created_at", "has_time"])
        return scores

    @classmethod
    def _of_frame(cls, frame: Any, settings: Settings) -> Scores:
        if hasattr(frame, "sparkSession"):
            from hefspark.scores.spark_rows import SparkRows

            rows: Rows = SparkRows.of_frame(frame)
        else:
            rows = LocalRows.of_pandas(frame)
        shares = [name for name in rows.columns if name.startswith("p_")]
        if not shares or not {"aspect", "aspects"} <= set(rows.columns):
            raise InputError(
                "The DataFrame holds no scores: it needs `aspect`, `aspects` and the `p_` columns. "
                "Give what `model.transform` or `hefspark.score` returned."
            )
        scores = cls(rows, [], settings.time_zone, [n for n in rows.columns if n != POST_KEY])
        listed = scores.ask(Question(["aspects"], _listed_aspects, lambda sets: set().union(*sets)))
        spelled = {column_name(aspect): aspect for aspect in listed}
        return replace(scores, aspects=[spelled.get(n, n[2:].capitalize()) for n in shares])

    @property
    def columns(self) -> list[str]:
        added = (name for step in self.steps for name in step.adds)
        return list(dict.fromkeys([*self.rows.columns, *added]))

    @property
    def is_format_one(self) -> bool:
        return self.manifest is not None and self.manifest["format_version"] == 1

    @property
    def noun(self) -> str:
        """What the table has shares of."""
        return "mood" if self.manifest and self.manifest["kind"] == "mood" else "aspect"

    @property
    def cache_key(self) -> object:
        """What decides the rows. Nothing tells whether two frames hold the same ones."""
        if self.manifest is None:
            return uuid.uuid4()
        return self.manifest["id"], self.manifest["created_at"], self.time_zone, self.columns

    def has(self, name: str) -> bool:
        """Whether there is a `kind`, `has_time` or `topic`. In format 1 it would be the user's."""
        return name in self.rows.columns and not self.is_format_one

    def column(self, name: str, flag: str, others: Collection[str] = ()) -> str:
        """The column that a user gave to `flag`. An error also offers the `others`."""
        if found := find_name(name, self.columns):
            return found
        choices = [*others, *(c for c in self.columns if not c.startswith(("p_", "_")))]
        raise InputError(
            f"{flag} {name!r} is no column of the scores or their corpus. "
            f"{suggestion(name, choices)} To add a column of your own, give --join a table that "
            "has it, with `id` or `user_id`."
        )

    def then(self, transform: Transform, reads: Sequence[str], adds: Sequence[str] = ()) -> Scores:
        """These scores with one more change to every batch."""
        return replace(self, steps=(*self.steps, Step(transform, reads, adds)))

    def filtered(self, filters: Filters) -> Scores:
        """The posts that pass the filters."""
        for name in filters.where:
            self.column(name, "--where")
        selection = filters.for_model(self.aspects).selection(self.columns, self.time_zone)
        return self.then(selection, selection.columns)

    def joined(self, tables: Sequence[TableInput], settings: Settings) -> Scores:
        """These scores with the columns of side tables, or of other results about the posts."""
        scores = self
        for given in tables:
            if stored := None if is_frame(given) else _table_of_posts(locate(cast("Place", given))):
                other = scores.rows.open_beside(stored)
                added = [name for name in other.columns if name not in scores.columns]
                scores = replace(scores, rows=scores.rows.joined(other, added))
            else:
                table = JoinedTable.read(given, settings, scores.columns)
                if not scores.ask(Question(table.matched, partial(_has_match, table), any)):
                    raise InputError(
                        f"No row of {table.source} matches the {' or '.join(table.matched)} of a "
                        "post. Check that it is about these posts."
                    )
                added = list(table.values)
                scores = scores.then(table, table.matched, added)
            scores = replace(scores, own_columns=list(dict.fromkeys(scores.own_columns + added)))
        return scores

    def ask(self, question: Question[A]) -> A:
        """Answer a question, in a loop or on Spark. Its batches may hold further columns."""
        prepare = partial(_prepared, self.steps)
        return self.rows.ask(replace(question, columns=self._read_for(question.columns)), prepare)

    def write(self, columns: Sequence[str], folder: Location) -> None:
        """Write these columns of every row as a Parquet table."""
        steps = (*self.steps, Step(lambda batch: batch.select(list(columns)), ()))
        self.rows.write(self._read_for(columns), partial(_prepared, steps), folder)

    def side_table(self, name: str) -> pa.Table | None:
        """A small table that is stored beside the scores, if it is."""
        if not (self.folder and self.manifest and name in self.manifest["contents"]):
            return None
        with (self.folder / name).local_copy() as path:
            return pa.concat_tables(pq.ParquetFile(p).read() for p in sorted(path.glob("part-*")))

    def _read_for(self, columns: Sequence[str]) -> list[str]:
        needed = dict.fromkeys(columns)
        for step in reversed(self.steps):
            needed = dict.fromkeys([*(n for n in needed if n not in step.adds), *step.reads])
        return list(needed)


def find_scores(given: Place) -> tuple[Location, Manifest]:
    """The output folder that holds a table of scores. The table's own folder names it too."""
    folder = locate(given)
    if folder.name in _TABLES.values() and not peek_manifest(folder):
        folder = folder.parent if peek_manifest(folder.parent) else folder
    found = peek_manifest(folder)
    is_mood = found and found["kind"] == "mood" and _TABLES["mood"] in found["contents"]
    manifest = read_manifest(folder, "mood" if is_mood else "scores")
    if _TABLES[manifest["kind"]] not in manifest["contents"]:
        raise InputError(f"{folder} holds no posts. Score some into it first.")
    return folder, manifest


def is_read_locally(given: Place, settings: Settings) -> bool:
    """Whether stored scores need no Spark: they are on this disk, few, and no cluster is named."""
    master = settings.master or settings.spark.get("spark.master", "local")
    if not is_local(master) or not isinstance(locate(given), LocalLocation):
        return False
    manifest = find_scores(given)[1]
    return bool(manifest["contents"][_TABLES[manifest["kind"]]] <= MAX_LOCAL_BYTES)


def _with_corpus(rows: Rows, folder: Location, manifest: Manifest) -> Rows:
    """Add the columns of the corpus that was scored, less those that the scores were to hide."""
    places = [folder / "corpus", *([locate(manifest["corpus"])] if manifest.get("corpus") else [])]
    reachable = (
        p for p in places if isinstance(p, LocalLocation) or not isinstance(rows, LocalRows)
    )
    table = next(filter(None, map(_table_of_posts, reachable)), None)
    if table is None:
        return rows
    corpus = rows.open_beside(table)
    hidden = () if manifest["settings"]["scores"]["text_and_author"] else _PRIVATE
    return rows.joined(corpus, [c for c in corpus.columns if c not in (*rows.columns, *hidden)])


def _table_of_posts(place: Location) -> Location | None:
    """The table that has a row for each post, if `place` is a corpus or another such result."""
    manifest = peek_manifest(place) if place.is_dir() else None
    tables = (name for name in _TABLES.values() if manifest and name in manifest["contents"])
    return next((place / name for name in tables), None)


def _prepared(steps: Sequence[Step], batch: pa.RecordBatch) -> pa.RecordBatch:
    for step in steps:
        batch = step.transform(batch)
    return batch


def _has_match(table: JoinedTable, batch: pa.RecordBatch) -> bool:
    return bool(table.places(batch).null_count < len(batch))


def _listed_aspects(batch: pa.RecordBatch) -> set[str]:
    return set(batch["aspects"].cast(pa.list_(pa.string())).flatten().unique().to_pylist())


def _moods_as_aspects(batch: pa.RecordBatch) -> pa.RecordBatch:
    others = batch.select([name for name in batch.schema.names if name != "aspects"])
    return others.append_column("aspects", batch["moods"])


def _on_their_own_dates(stored_zone: str, zone: str, batch: pa.RecordBatch) -> pa.RecordBatch:
    """Move a post that has only a day from its start in `stored_zone` to its start in `zone`."""
    times = batch["created_at"]
    clock = pc.local_timestamp(times.cast(pa.timestamp("us", stored_zone)))
    moved = pc.assume_timezone(clock, zone, ambiguous="earliest", nonexistent="latest")
    times = pc.if_else(batch["has_time"].fill_null(True), times, moved.cast(times.type))
    return batch.set_column(batch.schema.get_field_index("created_at"), "created_at", times)
