"""`find` and `summarize`: stored scores to posts to read, and to aspect shares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import TimestampType

from hefspark.errors import InputError, OutputError
from hefspark.pipeline.find.query import SHARE, Query, find_posts
from hefspark.pipeline.score import SCORES
from hefspark.scores.key import ScoreKey
from hefspark.scores.shares import summarize_scores
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest, peek_manifest, read_manifest
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_table
from hefspark.tables.sheets import check_sheet, is_sheet, write_sheet

_MAX_COLLECTED_POSTS = 100_000


@dataclass(frozen=True)
class StoredScores:
    """What `run` or `score` wrote. Opening a local folder needs no JVM."""

    folder: Location
    manifest: Manifest
    key: ScoreKey
    settings: Settings

    @classmethod
    def open(cls, path: Place, settings: Settings) -> StoredScores:
        """Days follow the time zone that the posts were scored with, unless one is set."""
        folder = locate(path)
        if folder.name == SCORES and not peek_manifest(folder) and peek_manifest(folder.parent):
            folder = folder.parent
        manifest = read_manifest(folder, "scores")
        is_set = "time_zone" in settings.model_fields_set
        zone = settings.time_zone if is_set else manifest["settings"]["time_zone"]
        key = ScoreKey(manifest["aspects"], manifest["smoothing"], zone)
        return cls(folder, manifest, key, settings)

    def frame(self) -> DataFrame:
        return get_spark(self.settings).read.parquet((self.folder / SCORES).pattern)


def list_posts(scores: StoredScores, query: Query, limit: int) -> tuple[list[dict[str, Any]], int]:
    """The best matches, with times in the scores' time zone, and the number of all matches."""
    if limit > _MAX_COLLECTED_POSTS:
        raise InputError(
            f"--limit {limit} is over {_MAX_COLLECTED_POSTS:,}. Give --out a folder for so many."
        )
    found, zone = _matches(scores, query), ZoneInfo(scores.key.time_zone)
    times = [field.name for field in found.schema if isinstance(field.dataType, TimestampType)]
    # Collected as they are, times would be in the driver's own zone.
    in_seconds = found.withColumns({name: F.unix_seconds(column(name)) for name in times})
    posts = [row.asDict() for row in _best(in_seconds, limit).collect()]
    for post in posts:
        post |= {n: datetime.fromtimestamp(post[n], zone) for n in times if post[n] is not None}
    return posts, found.count() if len(posts) == limit else len(posts)


def export_posts(
    scores: StoredScores, query: Query, limit: int | None, out: Place, *, overwrite: bool = False
) -> int:
    """Write the matches to a sheet, or else to a folder as Parquet, and return their number."""
    target = locate(out)
    if not is_sheet(target):
        return _export_table(scores, query, limit, target)
    check_sheet(target, overwrite=overwrite)
    posts, total = list_posts(scores, query, limit or _MAX_COLLECTED_POSTS)
    if limit is None and total > len(posts):
        raise OutputError(
            f"{total:,} posts match, and a sheet takes {_MAX_COLLECTED_POSTS:,}. Add --limit, "
            "or give --out a folder."
        )
    columns = list(posts[0]) if posts else [*scores.frame().columns, SHARE]
    write_sheet(target, columns, (list(post.values()) for post in posts))
    return len(posts)


def summarize(scores: StoredScores, by: Sequence[str], aspects: Sequence[str]) -> pa.Table:
    chosen = scores.key.named(aspects) or scores.key.aspects
    return summarize_scores(scores.frame(), scores.key, list(dict.fromkeys(by)), chosen)


def _matches(scores: StoredScores, query: Query) -> DataFrame:
    if query.keywords and not scores.manifest["settings"]["scores"]["text_and_author"]:
        raise InputError(
            f"{scores.folder} was scored with scores.text_and_author=false, so --keyword has no "
            "text to search. Leave it out, or score the posts again."
        )
    return find_posts(scores.frame(), scores.key, query)


def _best(found: DataFrame, limit: int) -> DataFrame:
    return found.orderBy(F.desc(SHARE), "id").limit(limit)


def _export_table(scores: StoredScores, query: Query, limit: int | None, out: Location) -> int:
    if not out.is_dir() and out.name.lower().endswith((".tsv", ".xls", ".json", ".jsonl", ".txt")):
        raise OutputError(f"Cannot write {out}. Name a .xlsx or .csv file, or a folder.")

    def write(workspace: Workspace) -> dict[str, Any]:
        found, table = _matches(scores, query), workspace.staging / "posts"
        write_table(_best(found, limit) if limit else found, table)
        count = found.sparkSession.read.parquet(table.pattern).count()
        return {"scores_id": scores.manifest["id"], "query": asdict(query), "posts": count}

    cache_key = (scores.manifest["id"], asdict(query), limit)
    return int(
        Output(out, "found").produce(write, scores.settings, cache_key, [scores.folder])["posts"]
    )
