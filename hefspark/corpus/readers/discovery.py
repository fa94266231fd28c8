"""From the files, folders and globs that a user gives to the sources of posts."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from hefspark.corpus.readers.archive import archive_context, posts_files
from hefspark.corpus.readers.batches import damage_message
from hefspark.corpus.readers.columns import (
    require_asked_columns,
    require_known_fields,
    require_text,
)
from hefspark.corpus.readers.formats import ZIP_MARK, describe, is_workbook, suffix_of
from hefspark.corpus.readers.outcomes import NoPostsError, NoTextColumnError
from hefspark.corpus.readers.parquet import describe_parquet
from hefspark.corpus.readers.sources import Inputs, Source
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.settings.input import InputSettings
from hefspark.store.locations import FileInfo, LocalLocation, Location, locate
from hefspark.tables.streams import DAMAGE, SAMPLE_BYTES

# Hidden files, markers such as _SUCCESS, Office's lock files and stored manifests.
_HOUSEKEEPING = re.compile(r"(^|/)(\.|_(?![^/]*=)|~\$|manifest\.json$)")
_HIDDEN_DATA = re.compile(r"/_[^/]*\.(csv|tsv|jsonl?|txt|xlsx|parquet)[^/]*$")
_PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]e|changelog|notice)[^/]*$", re.IGNORECASE)


def find_inputs(inputs: Sequence[str], settings: Settings) -> Inputs:
    """Find the files and their formats, and raise whatever error can be seen in their heads."""
    require_known_fields(settings.input)
    search = _Search(settings.input)
    for given in inputs:
        search.add(locate(given))
    if not search.sources:
        raise InputError("No input was given. Name a file, a folder or a glob.")
    require_asked_columns(
        dict.fromkeys(n for source in search.sources for n in source.names), settings.input
    )
    return Inputs(search.sources, [name for name, _ in search.ignored])


@dataclass
class _Search:
    settings: InputSettings
    sources: list[Source] = field(default_factory=list)
    ignored: list[tuple[str, NoPostsError | None]] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    repeats: int = 0

    def add(self, location: Location) -> None:
        sources, ignored, repeats = len(self.sources), len(self.ignored), self.repeats
        try:
            self._add_all(location)
        except DAMAGE as error:
            raise InputError(damage_message(location, error)) from None
        found = self.sources[sources:]
        problems = [(name, error) for name, error in self.ignored[ignored:] if error]
        if not found and self.repeats == repeats:
            errors = [
                e for _, e in problems if isinstance(e, NoTextColumnError) or len(problems) == 1
            ]
            raise (
                errors[0]
                if errors
                else InputError(f"{location} holds no posts. See docs/input.md.")
            )
        # Among files of its own kind, one that lacks the text column would be lost unnoticed.
        kinds = {_kind(str(source)) for source in found}
        for name, problem in problems:
            if isinstance(problem, NoTextColumnError) and _kind(name) in kinds:
                raise problem

    def _add_all(self, location: Location) -> None:
        if location.exists() and not location.is_dir():
            self._add_file(location.files()[0], is_named=True)
            return
        matches = [location] if location.exists() else location.matches()
        if not matches:
            raise InputError(f"There is no file or folder {location}. Check the path.")
        files = {}
        for match in matches:
            root = match.path if isinstance(match, LocalLocation) else match.canonical()
            base = root if match == location else root.rpartition("/")[0]
            for file in match.files():
                path = file.location.path
                if not _HOUSEKEEPING.search(path.removeprefix(base)):
                    files[path] = file
                elif _HIDDEN_DATA.search(path):
                    self.ignored.append((str(file.location), None))
        self._add_collection(
            files,
            lambda path: self._add_file(files[path], is_named=False),
            lambda path: files[path].location.read_bytes(),
        )

    def _add_collection(
        self, paths: Collection[str], add: Callable[[str], None], read: Callable[[str], bytes]
    ) -> None:
        """Of an account archive, only the posts files are opened as posts."""
        parts = posts_files(paths)
        archives = tuple(parts.values())
        for path in paths:
            if path in parts:
                known = len(self.sources)
                add(path)
                context = archive_context(path, paths, read)
                self.sources[known:] = [replace(s, archive=context) for s in self.sources[known:]]
            elif _is_in_archive(path, archives):
                continue
            elif _PAPERWORK.search(path):
                self.ignored.append((path, None))
            else:
                add(path)

    def _add_file(self, file: FileInfo, *, is_named: bool) -> None:
        location = file.location
        if (name := location.canonical()) in self.seen:
            self.repeats += 1
            return
        self.seen.add(name)
        try:
            head = location.head(4)
            if head == b"PAR1" or (head and location.name.endswith(".parquet")):
                self._add_parquet(file)
            elif head == ZIP_MARK or isinstance(location, LocalLocation):
                with location.local_copy() as path, path.open("rb") as stream:
                    if head == ZIP_MARK and not is_workbook(stream):
                        self._add_zip(zipfile.ZipFile(stream), file)
                    else:
                        self._add_stream(stream, file, None, is_named)
            else:
                self._add_stream(io.BytesIO(location.head(2 * SAMPLE_BYTES)), file, None, is_named)
        except (*DAMAGE, RuntimeError) as error:  # zipfile's, for a password or a rare method
            raise InputError(damage_message(location, error)) from None

    def _add_parquet(self, file: FileInfo) -> None:
        source = describe_parquet(file)
        try:
            require_text(source.names, self.settings, source)
            self.sources.append(source)
        except NoPostsError as error:
            self.ignored.append((str(source), error))

    def _add_zip(self, bundle: zipfile.ZipFile, file: FileInfo) -> None:
        def add(member: str) -> None:
            if member.endswith(".parquet"):
                raise InputError(f"{file.location} holds Parquet, such as {member}. Unpack it.")
            with bundle.open(member) as stream:
                self._add_stream(stream, file, member, is_named=False)

        self._add_collection(dict.fromkeys(_members(bundle)), add, bundle.read)

    def _add_stream(
        self, stream: IO[bytes], file: FileInfo, member: str | None, is_named: bool
    ) -> None:
        stream.seek(0)
        try:
            self.sources.append(describe(stream, file, member, self.settings, is_named=is_named))
        except NoPostsError as error:
            self.ignored.append((str(Source(file, "text", member)), error))


def _members(bundle: zipfile.ZipFile) -> Iterator[str]:
    names = sorted(entry.filename for entry in bundle.infolist() if not entry.is_dir())
    return (name for name in names if not _HOUSEKEEPING.search(name))


def _is_in_archive(path: str, archives: tuple[str, ...]) -> bool:
    """Scripts, pages and media; a CSV that someone put beside a lone tweets.js still counts."""
    folders = tuple(f"{root}{name}/" for root in archives for name in ("data", "assets"))
    is_beside = suffix_of(path) in ("js", "html") and path.startswith(archives)
    return is_beside or path.startswith(folders)


def _kind(name: str) -> tuple[str, str]:
    return re.sub(r"(/[^/]*=[^/]*)*/[^/]*$", "", name), suffix_of(name)
