"""Authors as a matrix of features, and the sets of its columns that are compared. No Spark."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.pipeline.impact.activity import ACTIVITY, Feature

ALL = "all"
_NAMING_TERMS = 3


@dataclass(frozen=True)
class FeatureSpace:
    numeric: list[Feature]  # the activity and profile features that the input has
    aspects: dict[str, str]  # column -> aspect
    vocabulary: list[str]  # most authors first
    word_count: int
    clusters: list[list[int]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """`feature`, `kind`, `title` and `scale` of each column of the matrix."""
        rows = [
            (f.name, "activity" if f in ACTIVITY else "profile", f.title, f.scale)
            for f in self.numeric
        ]
        rows += [(name, "aspect", aspect, "root") for name, aspect in self.aspects.items()]
        rows += [(f"word_{w}", "word", w, "root") for w in self.vocabulary[: self.word_count]]
        rows += [
            (f"cluster_{number}", "cluster", " ".join(terms[:_NAMING_TERMS]), "root")
            for number, terms in enumerate(self.cluster_terms)
        ]
        return pd.DataFrame(rows, columns=["feature", "kind", "title", "scale"])

    @property
    def cluster_terms(self) -> list[list[str]]:
        return [[self.vocabulary[term] for term in cluster] for cluster in self.clusters]

    def columns(self, *kinds: str) -> np.ndarray:
        return np.flatnonzero(self.table["kind"].isin(kinds))

    def sets(self) -> dict[str, np.ndarray]:
        """The slides' A, AW and AC, then ours. Each adds one kind of feature to the activity."""
        added = {"words": "word", "clusters": "cluster", "aspects": "aspect", "profile": "profile"}
        sets = {"activity": self.columns("activity")}
        for name, kind in added.items():
            if len(self.columns(kind)):
                sets[f"activity+{name}"] = self.columns("activity", kind)
        return {**sets, ALL: np.arange(len(self.table))}

    def matrix(self, authors: pa.RecordBatch) -> np.ndarray:
        """(authors, features) in their own units; NaN where one is unknown."""
        names = [*(feature.name for feature in self.numeric), *self.aspects]
        plain = [authors[name].to_numpy(zero_copy_only=False) for name in names]
        uses = self._uses(authors["used"])
        words = uses[:, : self.word_count].toarray() / authors["posts"].to_numpy()[:, None]
        members = np.zeros((len(self.vocabulary), len(self.clusters)))
        for number, cluster in enumerate(self.clusters):
            members[cluster, number] = 1
        in_clusters = uses @ members
        shares = in_clusters / in_clusters.sum(axis=1, keepdims=True).clip(1)
        return np.column_stack([*plain, words, shares]).astype(np.float32)

    def rescaled(self, matrix: np.ndarray) -> np.ndarray:
        """Take logarithms of counts and roots of small shares. This learns nothing from authors."""
        rescaled = matrix.copy()
        for scale, function in (("log", np.log1p), ("root", np.sqrt)):
            columns = np.flatnonzero(self.table["scale"] == scale)
            rescaled[:, columns] = function(matrix[:, columns])
        return rescaled

    def _uses(self, used: pa.ListArray) -> sparse.csr_array:
        terms, uses = used.flatten().flatten()
        rows = np.repeat(np.arange(len(used)), used.value_lengths().fill_null(0).to_numpy())
        columns = pc.index_in(terms, pa.array(self.vocabulary, pa.string())).to_numpy()
        shape = (len(used), len(self.vocabulary))
        return sparse.csr_array((uses.to_numpy(), (rows, columns)), shape=shape)
