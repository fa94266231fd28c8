"""Named arrays in one `.npz` file, never with pickles."""

import io
import zipfile
from collections.abc import Mapping

import numpy as np

from hefspark.errors import StoredFormatError
from hefspark.runtime.storage import Location


def write_arrays(file: Location, arrays: Mapping[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    file.write_bytes(buffer.getvalue())


def read_arrays(file: Location) -> dict[str, np.ndarray]:
    """The zip's checksums catch damage."""
    try:
        with file.local_copy() as path, np.load(path, allow_pickle=False) as stored:
            return dict(stored)
    except (zipfile.BadZipFile, ValueError, EOFError) as error:
        raise StoredFormatError(f"{file} is damaged ({error}). Restore or rebuild it.") from None
