"""Which labelled posts a stored model learned from, and so must not be tested on."""

from hefspark.store.locations import Location
from hefspark.store.parquet import read_small_table


def training_hashes(folder: Location) -> set[str] | None:
    """Read the `post_hashes` kept with a model or its scores. Format 1 keeps none."""
    table = folder / "training_posts"
    return set(read_small_table(table)["hash"].to_pylist()) if table.exists() else None
