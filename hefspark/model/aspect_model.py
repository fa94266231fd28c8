"""The aspect model, complete in itself: texts in, distributions over aspects out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.model.columns import column_name, is_about
from hefspark.model.cues import TermFinder
from hefspark.model.encoder import encode
from hefspark.model.main_topics import main_topic, shares_from_table, shares_to_table
from hefspark.model.term_tables import TermTables
from hefspark.store.arrays import read_arrays, write_arrays
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.parquet import read_small_table, write_small_table
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

_TERMS, _TERM_TOPICS, _ARRAYS = "terms", "term_topics", "model.npz"
ASSOCIATIONS, _TOPICS, _TRAINING_POSTS = "associations", "topics", "training_posts"

Frame = TypeVar("Frame", bound="DataFrame | pd.DataFrame")


class Prediction(NamedTuple):
    shares: np.ndarray  # (posts, aspects), rows summing to 1; a row of NaN is a post not scored
    known_terms: np.ndarray  # (posts,) distinct terms that the model knows
    language: pa.Array
    topic: pa.Array  # the main one; null where no term has a main topic


@dataclass(frozen=True, repr=False)
class AspectModel:
    """Gives each text its share of each aspect. `hefspark.load` opens a stored one."""

    id: str
    method: str
    aspects: list[str]
    languages: list[str]
    tokenizer: TokenizerSpec
    terms: pa.Array
    tables: TermTables
    encoder: str | None
    encoder_weights: np.ndarray  # (dimensions, aspects); no rows without an encoder
    term_topics: sparse.csr_array  # (terms, topics) p(t | w) in the first LDA run, main topics only
    topic_terms: pa.Table | None = None  # `topic`, `run`, `tokens` and its top `terms`
    training_posts: pa.Array | None = None  # hashes of the user's labelled posts; not in format 1
    tied_topics: frozenset[tuple[str, int]] = (
        frozenset()
    )  # each aspect with its kept topics of run 0

    def __repr__(self) -> str:
        return f"<AspectModel {self.id}: {len(self.aspects)} aspects, {len(self.terms):,} terms>"

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """(texts, aspects) shares; a row of NaN where a text cannot be scored."""
        if isinstance(texts, str):
            raise TypeError("predict_proba takes several texts: pass [text] for one.")
        return self.predict(as_text_array(texts)).shares

    def transform(self, posts: Frame, text_column: str = "text", prefix: str = "") -> Frame:
        """Add the scores to a pandas or Spark DataFrame, with `prefix` before their names."""
        import pandas as pd  # slow to load, and `predict` has no need of it

        from hefspark.model.frames import score_pandas, score_spark

        score: Any = score_pandas if isinstance(posts, pd.DataFrame) else score_spark
        return score(self, posts, text_column, prefix)

    @cached_property
    def finder(self) -> TermFinder:
        return TermFinder.of(self.terms)

    def predict(self, texts: pa.Array) -> Prediction:
        _, language, terms = open_tokenizer(self.tokenizer)(texts, self.languages)
        return self.predict_tokenized(texts, language, terms)

    def predict_tokenized(
        self, texts: pa.Array, language: pa.Array, terms: pa.ListArray
    ) -> Prediction:
        """For posts that this model's tokenizer has already seen."""
        present, known_terms = self.finder.find(texts, language, terms)
        covered = pc.index_in(language, pa.array(self.languages)).fill_null(-1).to_numpy()
        known_terms[covered < 0] = 0
        rows = np.flatnonzero(known_terms)
        offset: np.ndarray | float = 0.0
        if self.encoder and len(rows):
            cleaned = open_tokenizer(self.tokenizer).clean(texts.take(rows)).to_pylist()
            offset = encode(self.encoder, cleaned) @ self.encoder_weights
        shares = np.full((len(known_terms), len(self.aspects)), np.nan, np.float32)
        shares[rows] = self.tables.shares(present[rows], covered[rows], offset)
        topic = pc.if_else(known_terms > 0, main_topic(present, self.term_topics), None)
        return Prediction(shares, known_terms, language, topic)

    @property
    def score_schema(self) -> pa.Schema:
        """The columns of `score_table`. A post that is not scored has null aspects and shares."""
        return pa.schema(
            {
                "lang": pa.string(),
                "model_id": pa.string(),
                "aspect": pa.string(),
                "aspects": pa.list_(pa.string()),
                "known_terms": pa.int32(),
                "topic": pa.int32(),
                **{column_name(aspect): pa.float32() for aspect in self.aspects},
            }
        )

    def score_table(self, prediction: Prediction) -> pa.Table:
        """A prediction as the columns that scoring adds to posts."""
        shares, names = prediction.shares, pa.array(self.aspects)
        unscored = np.isnan(shares[:, 0])
        rows, chosen = np.nonzero(is_about(shares))
        strongest_first = chosen[np.lexsort((-shares[rows, chosen], rows))]
        starts = np.searchsorted(rows, np.arange(len(shares) + 1)).astype(np.int32)
        columns = [
            prediction.language,
            pa.repeat(self.id, len(shares)),
            names.take(pa.array(shares.argmax(axis=1), mask=unscored)),
            pa.ListArray.from_arrays(starts, names.take(strongest_first), mask=pa.array(unscored)),
            prediction.known_terms,
            prediction.topic,
            *(pa.array(column, mask=unscored) for column in shares.T.copy()),
        ]
        return pa.table(columns, schema=self.score_schema)

    def save(self, folder: Location) -> dict[str, Any]:
        """Write the files, and return what the manifest must hold."""
        write_small_table(pa.table({"term": self.terms}), folder / _TERMS)
        write_small_table(shares_to_table(self.term_topics, self.terms), folder / _TERM_TOPICS)
        if self.topic_terms is not None:
            write_small_table(self.topic_terms, folder / _TOPICS)
        if self.training_posts is not None:
            write_small_table(pa.table({"hash": self.training_posts}), folder / _TRAINING_POSTS)
        arrays = {**vars(self.tables), "encoder_weights": self.encoder_weights}
        write_arrays(folder / _ARRAYS, arrays)
        plain = ("method", "aspects", "languages", "encoder")
        return {**{k: getattr(self, k) for k in plain}, "tokenizer": self.tokenizer.to_json()}

    @classmethod
    def load(cls, path: Place) -> AspectModel:
        folder = locate(path)
        manifest, arrays = read_manifest(folder, "model"), read_arrays(folder / _ARRAYS)
        terms = read_small_table(folder / _TERMS)["term"].combine_chunks()
        term_topics = sparse.csr_array((len(terms), 1), dtype=np.float32)
        optional = (
            _TERM_TOPICS,
            _TOPICS,
            _TRAINING_POSTS,
            ASSOCIATIONS,
        )  # a pyspark.ml stage has fewer
        stored = {n: read_small_table(folder / n) for n in optional if n in manifest["contents"]}
        if _TERM_TOPICS in stored:
            term_topics = shares_from_table(stored[_TERM_TOPICS], terms)
        hashes = stored.get(_TRAINING_POSTS)
        return cls(
            id=manifest["id"],
            method=manifest["method"],
            aspects=manifest["aspects"],
            languages=manifest["languages"],
            tokenizer=TokenizerSpec.from_json(manifest["tokenizer"]),
            terms=terms,
            tables=TermTables(**{field.name: arrays[field.name] for field in fields(TermTables)}),
            encoder=manifest["encoder"],
            encoder_weights=arrays["encoder_weights"],
            term_topics=term_topics,
            topic_terms=stored.get(_TOPICS),
            training_posts=hashes["hash"].combine_chunks() if hashes is not None else None,
            tied_topics=_tied_topics(stored[ASSOCIATIONS])
            if ASSOCIATIONS in stored
            else frozenset(),
        )


def _tied_topics(associations: pa.Table) -> frozenset[tuple[str, int]]:
    kept = associations.filter(pc.and_(associations["kept"], pc.equal(associations["run"], 0)))
    return frozenset(zip(kept["aspect"].to_pylist(), kept["topic"].to_pylist(), strict=True))
