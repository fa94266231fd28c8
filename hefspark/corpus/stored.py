"""A prepared corpus: posts that were read and tokenized once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hefspark.corpus.days import Days, Part, Parts, total_counts
from hefspark.errors import InputError
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest, fingerprint, read_manifest
from hefspark.store.output import DAY_PARTS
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
        return corpus._with(corpus.parts) if corpus.parts else corpus

    @property
    def tokenizer(self) -> TokenizerSpec:
        return TokenizerSpec.from_json(self.manifest["tokenizer"])

    @property
    def parts(self) -> Parts:
        return self.manifest.get(DAY_PARTS, {})

    def window(self, days: Days, *, with_added: bool = False) -> Corpus:
        """These days' posts. `with_added`: also the late ones that their runs gave other days."""
        if not self.parts:
            raise InputError(
                f"{self.folder} has no day partitions. Prepare it with --from and --to, or leave "
                "them out here."
            )
        chosen = {
            name: part
            for name, part in self.parts.items()
            if Part.parse(name).day in days
            or (with_added and any(day in days for day in part["added_on"]))
        }
        if not chosen:
            first, last = (Part.parse(end(self.parts)).day for end in (min, max))
            raise InputError(
                f"{self.folder} has no posts for {days}. Prepare those days, or choose some from "
                f"{first} to {last}."
            )
        return self._with(chosen)

    def posts(self, spark: SparkSession) -> DataFrame:
        """The post schema, `lang`, `terms` and any kept columns."""
        folders = [self.folder / POSTS / name for name in self.parts] or [self.folder / POSTS]
        return spark.read.parquet(*(folder.pattern for folder in folders))

    def _with(self, parts: Parts) -> Corpus:
        identity = fingerprint({name: part["id"] for name, part in parts.items()})
        chosen = {DAY_PARTS: parts, "id": identity, "counts": total_counts(parts)}
        return Corpus(self.folder, {**self.manifest, **chosen})
