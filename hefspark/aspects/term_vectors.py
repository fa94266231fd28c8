"""The shipped vectors of common terms, and the usual spellings of Japanese ones.

benchmarks/term_vectors.py builds the files, and data/CREDITS.md says from what.
"""

import functools
from collections.abc import Sequence
from importlib import resources

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hefspark.model.term_tables import rows_of
from hefspark.text.language import JAPANESE, SUPPORTED
from hefspark.text.tokenizer import Tokenizer

DIMENSIONS = 160

_KANA_WORD = "^[ぁ-ゖァ-ヺー]{3,}$"  # shorter ones have too many homophones


def term_vectors(terms: pa.Array, languages: Sequence[str] = SUPPORTED) -> np.ndarray:
    """(terms, DIMENSIONS for each of the languages that ships). A vector has length 1, or is 0."""
    blocks = [np.zeros((len(terms), 0), np.float32)]
    for table in (_table(language) for language in SUPPORTED if language in languages):
        rows, column = rows_of(terms, table["term"]), table["vector"].chunk(0)
        distinct = bytes_as_rows(column.dictionary)
        block = np.zeros((len(terms), DIMENSIONS), np.float32)
        found = distinct[column.indices.to_numpy()[rows[rows >= 0]]].astype(np.float32)
        block[rows >= 0] = found / np.linalg.norm(found, axis=1, keepdims=True).clip(1)
        blocks.append(block)
    return np.hstack(blocks)


def common_terms(languages: Sequence[str]) -> pa.Array:
    """The terms of these languages that a model should know even if its corpus lacks them."""
    tables = [_table(language) for language in SUPPORTED if language in languages]
    parts = [chunk for table in tables for chunk in table["term"].filter(table["common"]).chunks]
    return pa.concat_arrays([pa.array([], pa.string()), *parts])


def usual_spellings(terms: pa.Array, tokenizer: Tokenizer) -> pa.Array:
    """The terms, with each unknown one in kana replaced by the commonest of the same reading."""
    is_kana = pc.match_substring_regex(terms, _KANA_WORD)
    if not pc.any(is_kana).as_py():
        return terms
    table = _table(JAPANESE)
    is_odd = pc.and_not(is_kana, pc.is_in(terms, table["term"]))
    odd = terms.filter(is_odd)
    readings = pa.array(tokenizer.readings(odd.to_pylist()), pa.string())
    usual = table["term"].chunk(0).take(pc.index_in(readings, table["reading"]))
    return pc.replace_with_mask(terms, is_odd, pc.coalesce(usual, odd))


def bytes_as_rows(values: pa.BinaryArray) -> np.ndarray:
    """(values, bytes) the signed bytes of binary values that are all of one length."""
    size = len(values[0].as_py())
    return np.frombuffer(values.buffers()[2], np.int8, len(values) * size).reshape(-1, size)


@functools.cache
def shipped_table(name: str) -> pa.Table:
    """A Parquet file of the package's data."""
    content = (resources.files("hefspark.aspects") / "data" / f"{name}.parquet").read_bytes()
    return pq.ParquetFile(pa.BufferReader(content)).read().combine_chunks()


def _table(language: str) -> pa.Table:
    """`term`, commonest first; `common`; `reading`, of common ones; and `vector`."""
    return shipped_table(f"vectors_{language}")
