"""Posts that are in the input twice, or that a delete notice withdraws."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.readers.batches import DELETED_ID
from hefspark.corpus.readers.sources import FILE, ITEM, PLATFORM_ID, ROW
from hefspark.store.locations import LocalLocation, Location
from hefspark.store.parquet import stored

IS_REPEAT, IS_WITHDRAWN = "_is_repeat", "_is_withdrawn"

_MAX_DRIVER_IDS = 4_000_000  # eight bytes each
_HASHED_BYTES = 120
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=17, dtype=np.uint64) | np.uint64(1)
_MAX_BROADCAST_BYTES = 64 << 20

# Orders the rows of a file, and files among themselves.
_POSITION = f"shiftleft(xxhash64({FILE}, {ITEM}), 32) + {ROW}"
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


def are_distinct(parts: Sequence[Location], count: int) -> bool:
    """Whether it can be seen without a Spark job that none of the posts' ids repeats."""
    if count > _MAX_DRIVER_IDS or not all(isinstance(part, LocalLocation) for part in parts):
        return False
    hashes = [np.empty(0, np.uint64)]
    for part in parts:
        for batch in pq.ParquetFile(part.path).iter_batches(columns=["id", DELETED_ID]):
            if len(ids := batch["id"].filter(batch[DELETED_ID].is_null()).drop_null()):
                hashes.append(_hashed(ids))
    ordered = np.sort(np.concatenate(hashes))
    return not np.any(ordered[1:] == ordered[:-1])


def _hashed(ids: pa.Array) -> np.ndarray:
    """64 bits for each id, eight bytes at a time: a tenth of the cost of a hash table."""
    tails = pc.binary_slice(ids.view(pa.binary()), -_HASHED_BYTES, 2**31 - 1).view(pa.string())
    width = (pc.max(pc.binary_length(tails)).as_py() or 0) // 8 + 1
    padded = pc.ascii_rpad(tails, 8 * width, "\0")
    words = np.frombuffer(padded.buffers()[2], np.uint64, len(ids) * width).reshape(-1, width)
    mixed = words * _MULTIPLIERS[:width]  # padding stays zero, so the width does not matter
    return ((mixed ^ (mixed >> np.uint64(29))) * _MULTIPLIERS[-1]).sum(axis=1)


def mark_repeats(rows: DataFrame, folder: Location) -> DataFrame:
    """Add IS_REPEAT. Only three numbers a post are shuffled to find them."""
    keyed = rows.withColumns({name: F.expr(key) for name, key in _KEYS.items()})
    copies = keyed.where("id IS NOT NULL").groupBy(*_KEYS)
    repeated = copies.agg(F.expr(f"min({_POSITION}) AS _first"), F.expr("count(*) AS copies"))
    firsts = _joinable(repeated.where("copies > 1").drop("copies"), folder)
    is_repeat = F.expr(f"id IS NOT NULL AND nvl(_first != {_POSITION}, false)")
    return keyed.join(firsts, list(_KEYS), "left").withColumn(IS_REPEAT, is_repeat)


def mark_withdrawn(rows: DataFrame, notices: DataFrame, count: int) -> DataFrame:
    """Add IS_WITHDRAWN. A table's own row numbers are not what a notice refers to."""
    ids = notices.selectExpr("id AS _withdrawn_id")
    is_small = count * 32 < _MAX_BROADCAST_BYTES
    ids = F.broadcast(ids.coalesce(1).distinct()) if is_small else ids.distinct()
    is_withdrawn = F.expr(f"_withdrawn_id IS NOT NULL AND NOT ({_MAY_RESTART})")
    return rows.join(ids, F.expr("id = _withdrawn_id"), "left").withColumn(
        IS_WITHDRAWN, is_withdrawn
    )


def _joinable(frame: DataFrame, folder: Location) -> DataFrame:
    """Written out, the table has a known size, which says whether the posts can stay put."""
    frame = stored(frame, folder)
    is_small = sum(file.size for file in folder.files()) < _MAX_BROADCAST_BYTES
    return F.broadcast(frame) if is_small else frame
