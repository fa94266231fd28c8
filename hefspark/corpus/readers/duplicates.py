"""Posts that are in the input twice, or that a delete notice withdraws."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.readers.sources import FILE, PLATFORM_ID, ROW
from hefspark.runtime.storage import LocalLocation, Location

IS_REPEAT, IS_WITHDRAWN = "_is_repeat", "_is_withdrawn"

_MAX_DRIVER_IDS = 4_000_000
_MAX_BROADCAST_BYTES = 64 << 20

# Orders the rows of a file, and files among themselves.
_POSITION = f"shiftleft(xxhash64({FILE}), 32) + {ROW}"
_MAY_RESTART = f"NOT {PLATFORM_ID} AND octet_length(id) < 15"
_MAY_BE_ROUNDED = f"NOT {PLATFORM_ID} AND endswith(id, '000') AND octet_length(id) > 16"
# An id that may restart in each file, or that Excel may have rounded, needs more to agree.
_CIRCUMSTANCES = f"""CASE
    WHEN NOT ({_MAY_RESTART} OR {_MAY_BE_ROUNDED}) THEN 0L
    WHEN created_at IS NOT NULL THEN xxhash64(created_at, user_id)
    WHEN {_MAY_RESTART} THEN xxhash64({FILE}, user_id)
    ELSE {_POSITION}
END"""
_KEYS = {"_id_hash": "xxhash64(id)", "_post_hash": f"xxhash64(text, {_CIRCUMSTANCES})"}


class IdColumn(NamedTuple):
    file: Location
    name: str


def are_distinct(columns: Sequence[IdColumn], rows: int) -> bool:
    """Whether it can be seen without a Spark job that no id repeats, as is usual."""
    if rows > _MAX_DRIVER_IDS or not all(isinstance(c.file, LocalLocation) for c in columns):
        return False
    chunks = []
    try:
        for file, name in columns:
            table = pq.ParquetFile(file.path).read([name]).flatten()
            chunks += table.column(0).cast(pa.large_string()).chunks
    except (OSError, IndexError, pa.ArrowException):
        return False
    ids = pa.chunked_array(chunks, pa.large_string())
    distinct = bool(pc.count_distinct(ids).as_py() == len(ids) - ids.null_count)
    del ids, chunks
    pa.default_memory_pool().release_unused()
    return distinct


def mark_repeats(rows: DataFrame, folder: Location) -> DataFrame:
    """Add IS_REPEAT. Only three numbers a post are shuffled to find them."""
    keyed = rows.withColumns({name: F.expr(key) for name, key in _KEYS.items()})
    copies = keyed.where("id IS NOT NULL").groupBy(*_KEYS)
    repeated = copies.agg(F.expr(f"min({_POSITION}) AS _first"), F.expr("count(*) AS copies"))
    firsts = _stored(repeated.where("copies > 1").drop("copies"), folder)
    is_repeat = F.expr(f"id IS NOT NULL AND _first != {_POSITION}")
    return keyed.join(firsts, list(_KEYS), "left").withColumn(IS_REPEAT, is_repeat)


def mark_withdrawn(rows: DataFrame, notices: DataFrame, count: int) -> DataFrame:
    """Add IS_WITHDRAWN. A table's own row numbers are not what a notice refers to."""
    ids = notices.selectExpr("id AS _withdrawn_id").distinct()
    ids = F.broadcast(ids) if count * 32 < _MAX_BROADCAST_BYTES else ids
    is_withdrawn = F.expr(f"_withdrawn_id IS NOT NULL AND NOT ({_MAY_RESTART})")
    return rows.join(ids, F.expr("id = _withdrawn_id"), "left").withColumn(
        IS_WITHDRAWN, is_withdrawn
    )


def _stored(frame: DataFrame, folder: Location) -> DataFrame:
    """Written out, the table has a known size, which says whether the posts can stay put."""
    frame.write.parquet(folder.uri, mode="overwrite")
    stored = frame.sparkSession.read.schema(frame.schema).parquet(folder.pattern)
    is_small = sum(file.size for file in folder.files()) < _MAX_BROADCAST_BYTES
    return F.broadcast(stored) if is_small else stored
