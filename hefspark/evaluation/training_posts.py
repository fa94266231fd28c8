"""Which labelled posts a stored model learned from, and so must not be tested on."""

import pyarrow.dataset as ds

from hefspark.store.locations import Location


def training_hashes(folder: Location) -> set[str] | None:
    """Read the `post_hashes` kept with a model or its scores. Format 1 keeps none."""
    table = folder / "training_posts"
    if not table.exists():
        return None
    with table.local_copy() as path:
        return set(ds.dataset(path).to_table()["hash"].to_pylist())
