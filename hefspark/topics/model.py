"""The stored topic model: all that is learned without labels, the same for both engines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from hefspark.store.arrays import read_arrays, write_arrays
from hefspark.store.locations import Location
from hefspark.store.manifest import read_manifest
from hefspark.store.parquet import read_small_table, write_small_table
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.plan import LdaSpec

_VOCABULARY, _ARRAYS, _SUMMARY = "vocabulary", "topics.npz", "topics"
_CSR_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class LdaRun:
    """counts: (terms, topics) n_wk, not normalised; expected counts where MLlib trained it.

    log_likelihood: log p(w, z) a token, and curve: (sweeps, log p(w | z) a token), from Gibbs.
    """

    spec: LdaSpec
    counts: sparse.csr_array
    log_likelihood: float | None = None
    curve: Sequence[tuple[int, float]] = ()

    def top_terms(self, count: int) -> list[np.ndarray]:
        """The numbers of each topic's most frequent terms."""
        by_topic = self.counts.tocsc()
        spans = map(slice, by_topic.indptr[:-1], by_topic.indptr[1:])
        return [
            by_topic.indices[span][np.argsort(-by_topic.data[span], kind="stable")[:count]]
            for span in spans
        ]


@dataclass(frozen=True)
class TopicModel:
    """Topics are numbered from 0 through the runs, in order."""

    id: str
    terms: pa.Array
    term_posts: np.ndarray  # (terms,) the training posts that hold each term
    posts: int
    runs: tuple[LdaRun, ...]
    word_vectors: np.ndarray  # (terms, dimensions), rows of length 1 or 0; there may be no column
    tokenizer: TokenizerSpec
    corpus: str
    sample: sparse.csr_array | None = None  # (some training posts, terms) of 0 and 1
    sample_languages: np.ndarray | None = None  # (those posts,)

    @property
    def idf(self) -> np.ndarray:
        return (np.log((1 + self.posts) / (1 + self.term_posts)) + 1).astype(np.float32)

    def summary(self, terms_a_topic: int = 10) -> pa.Table:
        """A row for each topic: `topic`, `run`, `tokens` and its top `terms`."""
        tops = [top for run in self.runs for top in run.top_terms(terms_a_topic)]
        offsets = np.cumsum([0, *map(len, tops)])
        return pa.table(
            {
                "topic": np.arange(len(tops)),
                "run": np.repeat(range(len(self.runs)), [r.spec.topic_count for r in self.runs]),
                "tokens": np.concatenate([run.counts.sum(axis=0) for run in self.runs]),
                "terms": pa.ListArray.from_arrays(offsets, self.terms.take(np.concatenate(tops))),
            }
        )

    def save(self, folder: Location) -> dict[str, Any]:
        """Write the files, and return what the manifest must hold."""
        vocabulary = pa.table({"term": self.terms, "posts": self.term_posts, "idf": self.idf})
        write_small_table(vocabulary, folder / _VOCABULARY)
        write_small_table(self.summary(), folder / _SUMMARY)
        arrays = {
            f"run{number}_{part}": getattr(run.counts, part)
            for number, run in enumerate(self.runs)
            for part in _CSR_PARTS
        }
        if self.sample is not None:
            arrays |= {"sample_indices": self.sample.indices, "sample_indptr": self.sample.indptr}
            arrays["sample_languages"] = np.asarray(self.sample_languages, str)
        write_arrays(folder / _ARRAYS, {**arrays, "word_vectors": self.word_vectors})
        return {
            "corpus": self.corpus,
            "training_posts": self.posts,
            "runs": [
                {**asdict(run.spec), "log_likelihood": run.log_likelihood, "curve": run.curve}
                for run in self.runs
            ],
            "tokenizer": self.tokenizer.to_json(),
        }

    @classmethod
    def load(cls, folder: Location) -> TopicModel:
        manifest = read_manifest(folder, "topics")
        vocabulary, arrays = read_small_table(folder / _VOCABULARY), read_arrays(folder / _ARRAYS)
        runs = []
        for number, run in enumerate(manifest["runs"]):
            spec = LdaSpec(run["topic_count"], run["alpha"], run["beta"], run["iterations"])
            parts = tuple(arrays[f"run{number}_{part}"] for part in _CSR_PARTS)
            counts = sparse.csr_array(parts, shape=(len(vocabulary), spec.topic_count))
            runs.append(LdaRun(spec, counts, run["log_likelihood"], run["curve"]))
        return cls(
            id=manifest["id"],
            terms=vocabulary["term"].combine_chunks(),
            term_posts=vocabulary["posts"].to_numpy(),
            posts=manifest["training_posts"],
            runs=tuple(runs),
            word_vectors=arrays["word_vectors"],
            tokenizer=TokenizerSpec.from_json(manifest["tokenizer"]),
            corpus=manifest["corpus"],
            sample=_stored_sample(arrays, len(vocabulary)),
            sample_languages=arrays.get("sample_languages"),
        )


def _stored_sample(arrays: Mapping[str, np.ndarray], term_count: int) -> sparse.csr_array | None:
    if "sample_indices" not in arrays:  # format 1
        return None
    indices, starts = arrays["sample_indices"], arrays["sample_indptr"]
    ones = np.ones(len(indices), np.float32)
    return sparse.csr_array((ones, indices, starts), shape=(len(starts) - 1, term_count))
