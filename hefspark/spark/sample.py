"""Random draws that depend on a row's values and the seed, never on order or partitions."""

from pyspark.sql import Column
from pyspark.sql import functions as F

_HASH_RANGE = 1 << 30


def random_order(seed: int, *keys: Column | str) -> Column:
    """A number to sort by. Rows with the same keys, by default `id`, get the same one."""
    return F.xxhash64(*(keys or ["id"]), F.lit(seed))


def random_bucket(count: Column | int, seed: int, *keys: Column | str) -> Column:
    """A number from 0 to `count` - 1, each as likely as the others."""
    return F.pmod(random_order(seed, *keys), F.lit(count))


def is_drawn(share: Column | float, seed: int, *keys: Column | str) -> Column:
    """Whether a row is in a sample of about this share."""
    return random_bucket(_HASH_RANGE, seed, *keys) < share * _HASH_RANGE
