"""`manifest.json`: written last, so a folder without one is unfinished."""

import hashlib
import json
from typing import Any

from hefspark.errors import StoredFormatError
from hefspark.runtime.storage import Location

MANIFEST = "manifest.json"
FORMAT_VERSION = 1

Manifest = dict[str, Any]

_WRITTEN_BY = {"corpus": "prepare", "model": "fit", "scores": "score", "evaluation": "evaluate"}


def peek_manifest(folder: Location) -> Manifest | None:
    """The folder's manifest, if it has a readable one that hefspark wrote."""
    if not (folder / MANIFEST).exists():
        return None
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except ValueError:
        return None
    keys = {"hefspark", "kind", "format_version", "contents"}
    return manifest if isinstance(manifest, dict) and keys <= manifest.keys() else None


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
    if manifest["format_version"] > FORMAT_VERSION:
        raise StoredFormatError(
            f"{folder} has format {manifest['format_version']}, from hefspark "
            f"{manifest['hefspark']}; this one reads up to {FORMAT_VERSION}. Upgrade hefspark."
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
    if not content.exists():
        return None
    return sum(info.size for info in content.files() if not info.location.name.startswith("."))


def damaged_contents(folder: Location, manifest: Manifest) -> list[str]:
    sizes = manifest["contents"]
    # People move a report away or annotate it, and nothing reads it back.
    data = (name for name in sizes if not name.endswith(".html"))
    return [name for name in data if content_size(folder / name) != sizes[name]]


def fingerprint(*causes: object) -> str:
    """A short name for everything that decides an output."""
    return hashlib.sha256(json.dumps(causes, sort_keys=True, default=str).encode()).hexdigest()[:16]
