"""Files and folders on the local disk or behind any URI that Spark can reach."""

from __future__ import annotations

import glob
import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hefspark.errors import InputError, OutputError
from hefspark.settings.secrets import without_credentials
from hefspark.spark.connect import require_classic
from hefspark.spark.session import get_spark

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:/")
_GLOB_CHARACTER = re.compile(r"([*?\[\]{}\\])")


class FileInfo(NamedTuple):
    location: Location
    size: int
    modified: float


def locate(path: Place) -> Location:
    """A path with no scheme is on the driver's own disk, whatever Hadoop's default is."""
    if isinstance(path, Location):
        return path
    text = re.sub(r"^file:(//)?(?=/)", "", os.fspath(path))
    if _SCHEME.match(text):
        return HadoopLocation(text.rstrip("/"))
    return LocalLocation(os.path.abspath(os.path.expanduser(text)))


def named_places(paths: Place | Sequence[Place]) -> list[Location]:
    """Locate one path, or each of several."""
    if isinstance(paths, str | os.PathLike | Location):
        return [locate(paths)]
    return [locate(path) for path in paths]


@dataclass(frozen=True, order=True)
class Location(ABC):
    """A file or folder. Its methods run on the driver only."""

    path: str

    def __str__(self) -> str:
        return without_credentials(self.path)

    def __truediv__(self, name: str) -> Location:
        return type(self)(f"{self.path.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> Location:
        return type(self)(self.path.rpartition("/")[0] or "/")

    @property
    def uri(self) -> str:
        """The name to give Spark's writers."""
        return self.path

    @property
    def pattern(self) -> str:
        """The name to give Spark's readers, which take it as a glob."""
        return _GLOB_CHARACTER.sub(r"\\\1", self.uri)

    def contains(self, other: Location) -> bool:
        """Whether `other` is this location or lies under it."""
        return f"{other.canonical()}/".startswith(f"{self.canonical().rstrip('/')}/")

    def require_file(self, what: str) -> Location:
        if not self.exists() or self.is_dir():
            raise InputError(f"The {what} {self} is not a file. Check the path.")
        return self

    def read_bytes(self) -> bytes:
        with self.local_copy() as path:
            return path.read_bytes()

    def inner_files(self) -> dict[str, FileInfo]:
        """Every file under this folder, by its path inside it. A missing folder has none."""
        root = self.path if isinstance(self, LocalLocation) else self.canonical()
        found = self.files() if self.exists() else ()
        return {info.location.path.removeprefix(root).lstrip("/"): info for info in found}

    @abstractmethod
    def canonical(self) -> str:
        """One spelling for all the names of this location."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_dir(self) -> bool: ...

    @abstractmethod
    def children(self) -> list[Location]: ...

    @abstractmethod
    def files(self) -> list[FileInfo]:
        """This file, or every file under this folder, sorted."""

    @abstractmethod
    def matches(self) -> list[Location]:
        """What this path matches as a glob, sorted."""

    @abstractmethod
    def head(self, size: int) -> bytes:
        """At most the first `size` bytes."""

    @abstractmethod
    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        """This file or folder on the local disk, for reading."""

    @abstractmethod
    def write_bytes(self, data: bytes) -> None:
        """Write the file, making its folder if need be."""

    @abstractmethod
    def delete(self) -> None:
        """Remove this file or folder, if it is there."""

    @abstractmethod
    def move(self, target: Location) -> None:
        """Rename to a name that is free. For a folder on an object store it is not atomic."""


Place = str | os.PathLike[str] | Location
"""A path or URI as a caller gives it."""


class LocalLocation(Location):
    @property
    def uri(self) -> str:
        return f"file://{self.path}"

    def canonical(self) -> str:
        return os.path.realpath(self.path)

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def is_dir(self) -> bool:
        return os.path.isdir(self.path)

    def children(self) -> list[Location]:
        return [self / name for name in sorted(os.listdir(self.path))]

    def files(self) -> list[FileInfo]:
        if self.is_dir():
            return [info for child in self.children() if child.exists() for info in child.files()]
        status = os.stat(self.path)
        return [FileInfo(self, status.st_size, status.st_mtime)]

    def matches(self) -> list[Location]:
        return [LocalLocation(path) for path in sorted(glob.glob(self.path, recursive=True))]

    def head(self, size: int) -> bytes:
        with open(self.path, "rb") as file:
            return file.read(size)

    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        yield Path(self.path)

    def write_bytes(self, data: bytes) -> None:
        os.makedirs(self.parent.path, exist_ok=True)
        partial = Path(self.parent.path, f".{self.name}.partial")
        partial.write_bytes(data)
        partial.replace(self.path)

    def delete(self) -> None:
        if self.is_dir() and not os.path.islink(self.path):
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)

    def move(self, target: Location) -> None:
        os.makedirs(target.parent.path, exist_ok=True)
        os.rename(self.path, target.path)


class HadoopLocation(Location):
    """Reached through the running session's Hadoop client, with its settings and credentials."""

    def _hadoop(self) -> tuple[Any, Any]:
        context = _spark_context()
        path = context._jvm.org.apache.hadoop.fs.Path(self.path)
        return path.getFileSystem(context._jsc.hadoopConfiguration()), path

    def canonical(self) -> str:
        file_system, path = self._hadoop()
        return str(file_system.makeQualified(path).toString())

    def exists(self) -> bool:
        file_system, path = self._hadoop()
        return bool(file_system.exists(path))

    def is_dir(self) -> bool:
        file_system, path = self._hadoop()
        return self.exists() and file_system.getFileStatus(path).isDirectory()

    def children(self) -> list[Location]:
        file_system, path = self._hadoop()
        return sorted(self / status.getPath().getName() for status in file_system.listStatus(path))

    def files(self) -> list[FileInfo]:
        file_system, path = self._hadoop()
        listing, found = file_system.listFiles(path, True), []
        while listing.hasNext():
            status = listing.next()
            location = HadoopLocation(status.getPath().toString())
            found.append(FileInfo(location, status.getLen(), status.getModificationTime() / 1000))
        return sorted(found)

    def matches(self) -> list[Location]:
        file_system, path = self._hadoop()
        statuses = file_system.globStatus(path) or []
        return sorted(HadoopLocation(status.getPath().toString()) for status in statuses)

    def head(self, size: int) -> bytes:
        file_system, path = self._hadoop()
        with closing(file_system.open(path)) as stream:
            return bytes(stream.readNBytes(size))

    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        file_system, path = self._hadoop()
        with tempfile.TemporaryDirectory(prefix="hefspark-") as folder:
            copy = Path(folder, self.name)
            target = _spark_context()._jvm.org.apache.hadoop.fs.Path(f"file://{copy}")
            file_system.copyToLocalFile(False, path, target, True)
            yield copy

    def write_bytes(self, data: bytes) -> None:
        file_system, path = self._hadoop()
        with closing(file_system.create(path, True)) as stream:
            for start in range(0, len(data), 1 << 22):  # Py4J holds a call's bytes several times
                stream.write(bytearray(data[start : start + (1 << 22)]))

    def delete(self) -> None:
        file_system, path = self._hadoop()
        file_system.delete(path, True)

    def move(self, target: Location) -> None:
        file_system, path = self._hadoop()
        destination = _spark_context()._jvm.org.apache.hadoop.fs.Path(target.path)
        file_system.mkdirs(destination.getParent())
        # Hadoop's rename onto a folder nests inside it and reports success.
        if target.exists() or not file_system.rename(path, destination):
            raise OutputError(f"Cannot move {self} to {target}. Check the folder's permissions.")


def _spark_context() -> Any:
    from pyspark import SparkContext

    if SparkContext._active_spark_context is not None:
        return SparkContext._active_spark_context
    require_classic(spark := get_spark(), "Opening a URI")
    return spark.sparkContext
