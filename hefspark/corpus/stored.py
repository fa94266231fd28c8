"""A prepared corpus: posts that were read and tokenized once."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from hefspark.corpus.days import (
    POST_KEY,
    WITHDRAWN,
    Days,
    Parts,
    by_language,
    parts_of,
    total_counts,
)
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest, fingerprint, read_manifest
from hefspark.store.output import DAY_PARTS, is_daily
from hefspark.text.tokenizer import TokenizerSpec

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

POSTS, REJECTED = "posts", "rejected"


@dataclass(frozen=True)
class Corpus:
    """Of a corpus in day partitions, `manifest` describes the chosen parts only."""

    folder: Location
    manifest: Manifest

    @classmethod
    def open(cls, folder: Location) -> Corpus:
        corpus = cls(folder, read_manifest(folder, "corpus"))
        return corpus._with(corpus.parts) if corpus.is_daily else corpus

    @property
    def tokenizer(self) -> TokenizerSpec:
        return TokenizerSpec.from_json(self.manifest["tokenizer"])

    @property
    def languages(self) -> dict[str, int]:
        """The number of posts in each language. Format 1 counted only those that had terms."""
        counts = self.manifest["counts"]
        if self.manifest["format_version"] == 1:
            return {"ja": counts["japanese"], "en": counts["english"]}
        return dict(counts["languages"])

    @property
    def is_daily(self) -> bool:
        return is_daily(self.manifest)

    @property
    def parts(self) -> Parts:
        return parts_of(self.manifest)

    @property
    def kept_columns(self) -> list[str]:
        from hefspark.corpus.format_one import kept_columns

        return kept_columns(self.manifest)

    def window(self, days: Days, *, with_added: bool = False) -> Corpus:
        """Keep these days' posts. `with_added`: also those that their runs gave other days."""
        if not self.is_daily:
            raise InputError(
                f"{self.folder} has no day partitions. Prepare it with --from and --to, or leave "
                "them out here."
            )
        chosen = {
            part: entry
            for part, entry in self.parts.items()
            if part.day in days or (with_added and any(day in days for day in entry.added_on))
        }
        # A run may have brought nothing but delete notices, or posts that were there already.
        runs = self.manifest.get("daily_run", {}).get("days_run", ())
        was_run = any(run["first"] <= days.last and days.first <= run["last"] for run in runs)
        if not chosen and not (with_added and was_run):
            held = sorted(part.day for part in self.parts)
            others = f", or choose some from {held[0]} to {held[-1]}" if held else ""
            raise InputError(f"{self.folder} has no posts for {days}. Prepare those days{others}.")
        return self._with(chosen)

    def posts(self, spark: SparkSession, *, with_parts: bool = False) -> DataFrame:
        """Open the post schema, `kind`, `lang`, `terms` and any kept columns.

        `with_parts`: also `day`, `arrival` and `post_key`, of a corpus in day partitions.
        """
        from hefspark.corpus.day_columns import read_parts
        from hefspark.corpus.format_one import upgrade_posts

        if not self.is_daily:
            rows = spark.read.parquet((self.folder / POSTS).pattern)
        elif self.parts:
            rows = read_parts(spark, self.folder / POSTS, self.parts)
        else:
            rows = self._no_posts(spark)
        if self.manifest["format_version"] == 1:
            rows = upgrade_posts(rows, self.manifest)
        return rows.drop("day", "arrival", POST_KEY) if self.is_daily and not with_parts else rows

    def notices(self, spark: SparkSession) -> DataFrame | None:
        """Open the ids that delete notices have named in daily runs, if there are any."""
        if WITHDRAWN not in self.manifest["contents"]:
            return None
        return spark.read.parquet((self.folder / WITHDRAWN).pattern)

    def _no_posts(self, spark: SparkSession) -> DataFrame:
        texts = (*self.kept_columns, "kind", "lang", "day", "arrival")
        types = dict.fromkeys(texts, "string") | POST_COLUMNS
        types |= {"terms": "array<string>", POST_KEY: "bigint"}
        return spark.range(0).selectExpr(*(f"CAST(NULL AS {t}) `{n}`" for n, t in types.items()))

    def _with(self, parts: Parts) -> Corpus:
        listed = {str(part): asdict(entry) for part, entry in parts.items()}
        identity = fingerprint({name: entry["id"] for name, entry in listed.items()})
        totals = total_counts(parts)
        counts = defaultdict(int, {**totals, "languages": by_language(totals, "in")})
        chosen = {DAY_PARTS: listed, "id": identity, "counts": counts}
        return Corpus(self.folder, {**self.manifest, **chosen})
