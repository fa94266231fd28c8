"""The aspect model, complete in itself: texts in, distributions over aspects out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.model.encoder import encode
from hefspark.model.term_tables import TermTables, count_terms
from hefspark.store.arrays import read_arrays, write_arrays
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.parquet import read_small_table, write_small_table
from hefspark.text.normal_form import as_text_array, clean
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_TERMS, _ARRAYS = "terms", "model.npz"
_LEAST_SHARE_OF_TOP = 1 / 3


class Prediction(NamedTuple):
    shares: np.ndarray  # (posts, aspects) without smoothing; a row of NaN is a post not scored
    known_terms: np.ndarray  # (posts,) distinct terms that the model knows
    language: pa.Array


@dataclass(frozen=True, repr=False)
class AspectModel:
    """`smoothing` is the even share that equation 9 added to the labels, and so to predictions."""

    id: str
    method: str
    aspects: list[str]
    languages: list[str]
    smoothing: float
    tokenizer: TokenizerSpec
    terms: pa.Array
    tables: TermTables
    encoder: str | None
    encoder_weights: np.ndarray  # (dimensions, aspects); no rows without an encoder

    def __repr__(self) -> str:
        return f"<AspectModel {self.id}: {len(self.aspects)} aspects, {len(self.terms):,} terms>"

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """(texts, aspects) distributions; a row of NaN where a text cannot be scored."""
        if isinstance(texts, str):
            raise TypeError("predict_proba takes several texts: pass [text] for one.")
        return self.smoothed(self.predict(as_text_array(texts)).shares)

    def transform(self, posts: DataFrame, text_column: str = "text", prefix: str = "") -> DataFrame:
        """A Spark DataFrame, streaming or not, with the scores after its own columns."""
        from hefspark.api import score  # Spark is loaded only for those who use it

        return score(self, posts, text_column, prefix)

    def predict(self, texts: pa.Array) -> Prediction:
        _, language, terms = open_tokenizer(self.tokenizer)(texts)
        return self.predict_tokenized(texts, language, terms)

    def predict_tokenized(
        self, texts: pa.Array, language: pa.Array, terms: pa.ListArray
    ) -> Prediction:
        """For posts that this model's tokenizer has already seen."""
        present = count_terms(terms, self.terms).sign()
        known_terms = np.diff(present.indptr).astype(np.int32)
        covered = pc.index_in(language, pa.array(self.languages)).fill_null(-1).to_numpy()
        rows = np.flatnonzero((known_terms > 0) & (covered >= 0))
        offset: np.ndarray | float = 0.0
        if self.encoder and len(rows):
            cleaned = clean(texts.take(rows)).to_pylist()
            offset = encode(self.encoder, cleaned) @ self.encoder_weights
        shares = np.full((len(known_terms), len(self.aspects)), np.nan, np.float32)
        shares[rows] = self.tables.shares(present[rows], covered[rows], offset)
        return Prediction(shares, known_terms, language)

    def smoothed(self, shares: np.ndarray) -> np.ndarray:
        return smooth(shares, self.smoothing)

    def save(self, folder: Location) -> dict[str, Any]:
        """Write the files, and return what the manifest must hold."""
        write_small_table(pa.table({"term": self.terms}), folder / _TERMS)
        arrays = {**vars(self.tables), "encoder_weights": self.encoder_weights}
        write_arrays(folder / _ARRAYS, arrays)
        plain = ("method", "aspects", "languages", "smoothing", "encoder")
        return {**{k: getattr(self, k) for k in plain}, "tokenizer": self.tokenizer.to_json()}

    @classmethod
    def load(cls, path: Place) -> AspectModel:
        folder = locate(path)
        manifest, arrays = read_manifest(folder, "model"), read_arrays(folder / _ARRAYS)
        return cls(
            id=manifest["id"],
            method=manifest["method"],
            aspects=manifest["aspects"],
            languages=manifest["languages"],
            smoothing=manifest["smoothing"],
            tokenizer=TokenizerSpec.from_json(manifest["tokenizer"]),
            terms=read_small_table(folder / _TERMS)["term"].combine_chunks(),
            tables=TermTables(**{field.name: arrays[field.name] for field in fields(TermTables)}),
            encoder=manifest["encoder"],
            encoder_weights=arrays["encoder_weights"],
        )


def smooth(shares: np.ndarray, smoothing: float) -> np.ndarray:
    """Spread `smoothing` of each row evenly over the aspects."""
    return (1 - smoothing) * shares + smoothing / shares.shape[-1]


def is_about(shares: np.ndarray) -> np.ndarray:
    """Which aspects a post is about: those at or above its mean and a third of its largest."""
    top = shares.max(axis=1, keepdims=True)
    return shares >= np.maximum(top * _LEAST_SHARE_OF_TOP, np.minimum(top, 1 / shares.shape[1]))


def column_name(aspect: str) -> str:
    """The column of the scores that holds this aspect's probability."""
    return "p_" + (re.sub(r"\W+", "_", aspect.lower()).strip("_") or aspect)
