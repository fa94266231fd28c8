"""Named arrays in one `.npz` file, never with pickles."""

import io
from collections.abc import Mapping

import numpy as np

from hefspark.errors import StoredFormatError
from hefspark.store.locations import Location


def write_arrays(file: Location, arrays: Mapping[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    file.write_bytes(buffer.getvalue())


def read_arrays(file: Location) -> dict[str, np.ndarray]:
    """The zip's checksums catch damage."""
    with file.local_copy() as path, path.open("rb") as stream:
        try:
            return dict(np.load(stream, allow_pickle=False))
        except MemoryError:
            raise
        except Exception:  # a damaged header can fail anywhere in zipfile or NumPy
            raise StoredFormatError(f"{file} is damaged. Restore or rebuild it.") from None
