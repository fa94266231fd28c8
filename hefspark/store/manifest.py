"""`manifest.json`: written last, so a folder without one is unfinished."""

import hashlib
import json
import re
import zlib
from typing import Any, NoReturn

from hefspark.errors import StoredFormatError
from hefspark.store.locations import FileInfo, Location

MANIFEST = "manifest.json"
FORMAT_VERSION = 2
WRITTEN_FILES = "written_files"
"""The entry that lists every file of the result. Nothing else is ever deleted."""

Manifest = dict[str, Any]

_WRITTEN_BY = {"corpus": "prepare", "model": "fit", "scores": "score", "evaluation": "evaluate"}
_PART = re.compile(r"(^|/)part-\d{5}[-.\w]*\.parquet$")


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
    names += tuple(manifest.get(WRITTEN_FILES, ()))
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
        if strangers := visible_files(folder, damaged[0]).keys() - written_files(folder, manifest):
            raise StoredFormatError(
                f"{folder / min(strangers)} is no part of this result. Move it elsewhere."
            )
        raise StoredFormatError(
            f"{folder / damaged[0]} is missing or damaged. Restore it, or run {command} again."
        )
    return manifest


def is_hidden(path: str) -> bool:
    """Whether a file is of the kind that file browsers, notebooks and Hadoop leave behind."""
    return "/." in f"/{path}"


def visible_files(folder: Location, name: str) -> dict[str, FileInfo]:
    """The file or table `name`, as files by their paths inside `folder`."""
    found = (folder / name).inner_files().items()
    return {f"{name}/{path}".rstrip("/"): info for path, info in found if not is_hidden(path)}


def written_files(folder: Location, manifest: Manifest) -> set[str]:
    """The paths of the files that hefspark wrote for this result."""
    if WRITTEN_FILES in manifest:
        return set(manifest[WRITTEN_FILES])
    # Format 1 has only sizes. In a table of another size, trust nothing but its parts.
    written: set[str] = set()
    for name, size in manifest["contents"].items():
        files = visible_files(folder, name)
        is_untouched = sum(info.size for info in files.values()) == size
        written.update(p for p in files if is_untouched or p == name or _PART.search(p))
    return written


def content_size(folder: Location, name: str) -> int:
    """The bytes in a file or table, which are none if it is missing."""
    return sum(info.size for info in visible_files(folder, name).values())


def content_checksum(folder: Location, name: str) -> int:
    """Checksum what the driver can afford to read. Parquet's own checksums leave out its footer."""
    checksum = 0
    for info in visible_files(folder, name).values():
        checksum = zlib.crc32(info.location.read_bytes(), checksum)
    return checksum


def damaged_contents(folder: Location, manifest: Manifest) -> list[str]:
    sizes, checksums = manifest["contents"], manifest.get("checksums", {})
    # People move a report away or annotate it, and nothing reads it back.
    data = (name for name in sizes if not name.endswith(".html"))
    return [
        name
        for name in data
        if content_size(folder, name) != sizes[name]
        or (name in checksums and content_checksum(folder, name) != checksums[name])
    ]


def fingerprint(*cache_key: object) -> str:
    """A short name for everything that decides an output."""
    text = json.dumps(cache_key, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
