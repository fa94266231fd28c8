"""A prepared corpus: posts that were read and tokenized once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hefspark.runtime.manifest import Manifest, read_manifest
from hefspark.runtime.storage import Location
from hefspark.text.tokenizer import TokenizerSpec

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

POSTS, REJECTED = "posts", "rejected"


@dataclass(frozen=True)
class Corpus:
    folder: Location
    manifest: Manifest

    @classmethod
    def open(cls, folder: Location) -> Corpus:
        return cls(folder, read_manifest(folder, "corpus"))

    @property
    def tokenizer(self) -> TokenizerSpec:
        return TokenizerSpec.from_json(self.manifest["tokenizer"])

    def posts(self, spark: SparkSession) -> DataFrame:
        """The post schema, `lang`, `terms` and any kept columns."""
        return spark.read.parquet((self.folder / POSTS).pattern)
