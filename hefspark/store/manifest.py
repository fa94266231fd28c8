"""`manifest.json`: written last, so a folder without one is unfinished."""

import hashlib
import json
import zlib
from typing import Any, NoReturn

from hefspark.errors import StoredFormatError
from hefspark.store.locations import FileInfo, Location

MANIFEST = "manifest.json"
FORMAT_VERSION = 1

Manifest = dict[str, Any]

_WRITTEN_BY = {"corpus": "prepare", "model": "fit", "scores": "score", "evaluation": "evaluate"}


class _StoredManifest(Manifest):
    def __init__(self, values: Manifest, file: Location) -> None:
        super().__init__(values)
        self._file = file

    def __missing__(self, key: str) -> NoReturn:
        raise StoredFormatError(f"{self._file} is damaged: it has no {key}. Restore or rebuild it.")


def peek_manifest(folder: Location) -> Manifest | None:
    """The folder's manifest, if it has a readable one that hefspark wrote."""
    file = folder / MANIFEST
    if not file.exists() or file.is_dir():
        return None
    try:
        manifest = json.loads(file.read_bytes())
    except ValueError:
        return None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
        return None
    # Whatever else a later format changes, it must be named as such and never overwritten.
    if manifest["format_version"] > FORMAT_VERSION and "hefspark" in manifest:
        raise StoredFormatError(
            f"{folder} has format {manifest['format_version']}, from hefspark "
            f"{manifest['hefspark']}; this one reads up to {FORMAT_VERSION}. Upgrade hefspark."
        )
    if not {"hefspark", "kind"} <= manifest.keys() or not isinstance(
        manifest.get("contents"), dict
    ):
        return None
    # These get deleted, so none may lead out of the folder.
    names = (*manifest["contents"], *manifest.get("replaced", ()))
    if any({"", ".", ".."} & set(name.split("/")) for name in names):
        return None
    return _StoredManifest(manifest, file)


def read_manifest(folder: Location, kind: str) -> Manifest:
    """The manifest of a finished, whole output of this kind."""
    command = f"`hefspark {_WRITTEN_BY.get(kind, kind)}`"
    if not folder.exists():
        raise StoredFormatError(f"{folder} does not exist. Give a folder that {command} wrote.")
    manifest = peek_manifest(folder)
    if manifest is None:
        raise StoredFormatError(
            f"{folder} has no readable {MANIFEST}: it is unfinished, or not from {command}. "
            f"Run {command} to write it."
        )
    if manifest["kind"] != kind:
        inside = (folder / kind / MANIFEST).exists()
        remedy = f"Give {folder / kind}." if inside else f"Give a folder that {command} wrote."
        raise StoredFormatError(f"{folder} holds {manifest['kind']}, not {kind}. {remedy}")
    if damaged := damaged_contents(folder, manifest):
        raise StoredFormatError(
            f"{folder / damaged[0]} is missing or damaged. Restore it, or run {command} again."
        )
    return manifest


def content_size(content: Location) -> int | None:
    """Bytes in a file or table, less what file browsers and Hadoop drop beside them."""
    return sum(info.size for info in _own_files(content)) if content.exists() else None


def content_checksum(content: Location) -> int:
    """For what the driver can afford to read. Parquet's own checksums leave out its footer."""
    checksum = 0
    for info in _own_files(content):
        checksum = zlib.crc32(info.location.read_bytes(), checksum)
    return checksum


def _own_files(content: Location) -> list[FileInfo]:
    return [info for info in content.files() if not info.location.name.startswith(".")]


def damaged_contents(folder: Location, manifest: Manifest) -> list[str]:
    sizes, checksums = manifest["contents"], manifest.get("checksums", {})
    # People move a report away or annotate it, and nothing reads it back.
    data = (name for name in sizes if not name.endswith(".html"))
    return [
        name
        for name in data
        if content_size(folder / name) != sizes[name]
        or (name in checksums and content_checksum(folder / name) != checksums[name])
    ]


def fingerprint(*cache_key: object) -> str:
    """A short name for everything that decides an output."""
    return hashlib.sha256(json.dumps(cache_key, sort_keys=True, default=str).encode()).hexdigest()[
        :16
    ]
