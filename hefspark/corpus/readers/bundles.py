"""Opening a source's bytes, whether it is a file or a member of a zip or tar file."""

import io
import posixpath
import tarfile
import zipfile
from contextlib import ExitStack
from typing import IO

from hefspark.corpus.readers.sources import Source
from hefspark.store.locations import Location
from hefspark.tables.streams import CUT_OFF, ZIP_MARK, decompressed, zip_member

_MAX_BESIDE_BYTES = 128 << 20


def is_tar(content: bytes) -> bool:
    return content[257:262] == b"ustar"


class Opener(ExitStack):
    """Keeps the last file open, so that members read in order cost one pass through it."""

    _location: Location | None = None

    def file(self, location: Location) -> IO[bytes]:
        if location != self._location:
            self.close()
            path = self.enter_context(location.local_copy())
            self._file = self.enter_context(path.open("rb", buffering=1 << 18))
            self._location, self._members = location, dict[str, tarfile.TarInfo]()
            self._bundle: zipfile.ZipFile | tarfile.TarFile | None = None
        return self._file

    def members(self, location: Location, until: str | None = None) -> list[str]:
        """Return the names of the files in a bundle; of a tar file, as far as `until`."""
        file = self.file(location)
        if self._bundle is None:
            is_zip = location.head(4) == ZIP_MARK
            file.seek(0)
            self._bundle = (
                zipfile.ZipFile(file) if is_zip else tarfile.TarFile(None, "r", decompressed(file))
            )
        if isinstance(self._bundle, zipfile.ZipFile):
            return [] if until else sorted(n for n in self._bundle.namelist() if n[-1:] != "/")
        try:
            while until not in self._members and (entry := self._bundle.next()):
                if entry.isfile():
                    self._members[posixpath.normpath(entry.name)] = entry
        except CUT_OFF:
            pass  # reading the last member meets the cut again, and counts it
        return [] if until else list(self._members)

    def open(self, location: Location, member: str | None) -> IO[bytes]:
        """Return the bytes as they are stored, from their start."""
        if member is None:
            self.file(location)
            return self.enter_context(open(self._file.name, "rb", 1 << 18))
        self.members(location, until=member)
        if isinstance(self._bundle, zipfile.ZipFile):
            return zip_member(self._bundle, member)
        assert self._bundle is not None
        return self._bundle.extractfile(self._members[member]) or io.BytesIO()

    def beside(self, source: Source, name: str) -> bytes:
        """Return the content of a small file in the source's folder."""
        if source.member:
            path = posixpath.join(posixpath.dirname(source.member), name)
            content = self.open(source.file.location, path).read(_MAX_BESIDE_BYTES + 1)
        else:
            content = (source.file.location.parent / name).head(_MAX_BESIDE_BYTES + 1)
        if len(content) > _MAX_BESIDE_BYTES:
            raise OSError(f"{name} is past the limit of {_MAX_BESIDE_BYTES >> 20} MB")
        return content
