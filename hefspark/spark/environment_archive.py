"""Archives of hefspark and the libraries it needs, for executors that have only a Python.

A packed virtual environment would link to this machine's interpreter and hold everything else
that is installed, so the archives are made from the installed packages' own lists of files.
"""

import hashlib
import io
import os
import sys
import tarfile
import uuid
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import hefspark
from hefspark.errors import SetupError

_CODE, _LIBRARIES = "hefspark_code", "hefspark_libraries"
PYTHON = f"./{_CODE}/python"
"""The executors' interpreter, once Spark has unpacked the archives."""

_SUPPLIED_BY_SPARK = {"pyspark", "py4j"}
_FOR_COMPILERS = {".h", ".hpp", ".cc", ".pyi", ".pxd", ".pxi", ".pyx"}
_VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
# -S keeps the machine's own packages out.
_LAUNCHER = f"""#!/bin/sh
if ! command -v {_VERSION} >/dev/null; then
    echo "hefspark.errors.SetupError: $(hostname) has no {_VERSION} on its PATH. Install it there, \
or ship an interpreter as docs/clusters.md shows." >&2
    exit 127
fi
export PYTHONPATH="$PWD/{_CODE}:$PWD/{_LIBRARIES}${{PYTHONPATH:+:$PYTHONPATH}}"
exec {_VERSION} -S "$@"
"""


def pack_environment(cache: Path, extras: Collection[str] = ()) -> list[str]:
    """Entries for --archives. The large one is packed again only when a library changes."""
    libraries = {
        str(file): Path(str(file.locate()))
        for package in required_packages(extras)
        for file in package.files or ()
        if file.parts[0] != ".." and "tests" not in file.parts and file.suffix not in _FOR_COMPILERS
    }
    code = {f"hefspark/{name}": file for name, file in _files(Path(hefspark.__path__[0])).items()}
    return [_pack(cache, _LIBRARIES, libraries), _pack(cache, _CODE, code, _LAUNCHER)]


def pack_folder(cache: Path, folder: Path, name: str) -> str:
    """Return an entry for --archives that gives each executor the folder under this name."""
    return _pack(cache, name, _files(folder))


def extra_names() -> list[str]:
    """The extras that can be shipped."""
    return metadata.metadata("hefspark").get_all("Provides-Extra", [])


def required_packages(extras: Collection[str] = ()) -> list[metadata.Distribution]:
    """All that hefspark needs with these extras, directly or not, as it is installed here."""
    found: dict[str, metadata.Distribution] = {}
    seen, waiting = set(), [("hefspark", extra) for extra in ("", *extras)]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or name in _SUPPLIED_BY_SPARK:
            continue
        seen.add(wanted)
        try:
            found[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            target = f".[{','.join(sorted(extras))}]" if extras else "."
            raise SetupError(
                f"{name} cannot be shipped, as it is not installed. In the checkout run: "
                f'pip install "{target}"'
            ) from None
        for needed in map(Requirement, found[name].requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), e) for e in ("", *needed.extras)]
    return [found[name] for name in sorted(found) if name != "hefspark"]


def _files(folder: Path) -> dict[str, Path]:
    return {str(file.relative_to(folder)): file for file in folder.rglob("*")}


def _pack(cache: Path, name: str, files: Mapping[str, Path], launcher: str = "") -> str:
    present = sorted((inner, file) for inner, file in files.items() if file.is_file())
    sources = ((inner, file.stat()) for inner, file in present if file.suffix != ".pyc")
    state = [(inner, status.st_size, status.st_mtime) for inner, status in sources]
    digest = hashlib.sha256(repr((state, launcher)).encode()).hexdigest()
    archive = cache.absolute() / f"{name}-{digest[:16]}.tar.gz"
    if not archive.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial = cache / f".{uuid.uuid4().hex}"
        try:
            with tarfile.open(partial, "w:gz", compresslevel=1, dereference=True) as tar:
                for inner, file in present:
                    tar.add(file, inner)
                if launcher:
                    entry = tarfile.TarInfo("python")
                    entry.size, entry.mode = len(launcher), 0o755
                    tar.addfile(entry, io.BytesIO(launcher.encode()))
            os.replace(partial, archive)
        finally:
            partial.unlink(missing_ok=True)
    return f"{archive.as_uri()}#{name}"
