"""A folder of models, one of which is in use.

`versions/` holds a copy of each model under its id. Each change adds a small numbered file to
`in_use/`, and the last whole one counts, so no file is ever rewritten or renamed.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from hefspark.errors import StoredFormatError
from hefspark.model.aspect_model import AspectModel
from hefspark.store.locations import Location, Place, locate

VERSIONS, IN_USE = "versions", "in_use"


def load_model(model: AspectModel | Place) -> AspectModel:
    """Load the model at a path, or the one in use there. A loaded model is returned as it is."""
    return model if isinstance(model, AspectModel) else AspectModel.load(model_folder_of(model))


def model_folder_of(path: Place) -> Location:
    """The model itself, or the one in use if `path` is a folder of models."""
    folder = locate(path)
    if not (folder / IN_USE).exists():
        return folder
    if not (lineage := read_lineage(folder)):
        raise StoredFormatError(f"No model of {folder} is in use. Run `hefspark promote`.")
    return folder / VERSIONS / lineage[-1]


def read_lineage(folder: Location) -> list[str]:
    """The id of the model in use, last, after those that undoing would bring back."""
    for change in reversed(_changes(folder)):
        with suppress(ValueError):  # its writer was killed, so the change never took place
            return list(json.loads(change.read_bytes())["lineage"])
    return []


def write_lineage(folder: Location, lineage: list[str], reason: dict[str, Any]) -> None:
    number = 1 + max((int(change.name[:-5]) for change in _changes(folder)), default=0)
    change = {"lineage": lineage, "at": datetime.now(UTC).isoformat(timespec="seconds"), **reason}
    (folder / IN_USE / f"{number:06}.json").write_bytes(json.dumps(change, indent=1).encode())


def _changes(folder: Location) -> list[Location]:
    files = (folder / IN_USE).children() if (folder / IN_USE).exists() else []
    return [file for file in files if file.name.endswith(".json") and file.name[:-5].isdecimal()]
