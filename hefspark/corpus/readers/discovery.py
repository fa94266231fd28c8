"""From the files, folders and globs that a user gives to the sources of posts."""

import io
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

import pyarrow as pa

from hefspark.corpus.readers import archive, formats, parquet
from hefspark.corpus.readers.bundles import Opener, is_tar
from hefspark.corpus.readers.columns import require_asked_columns, require_known_fields
from hefspark.corpus.readers.sources import Inputs, NoPostsError, Source, damage_message
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.store.locations import FileInfo, LocalLocation, Location, locate
from hefspark.store.manifest import MANIFEST, peek_manifest
from hefspark.store.output import WORK_FOLDER
from hefspark.tables import streams
from hefspark.tables.streams import DAMAGE, SAMPLE_BYTES, ZIP_MARK, decompressed, read_sample
from hefspark.tables.workbook import is_workbook

# Hidden files, markers such as _SUCCESS, Office's lock files and stored manifests.
_HOUSEKEEPING = re.compile(r"(^|/)(\.|_(?![^/]*=)|~\$|manifest\.json$)")
_HIDDEN_DATA = re.compile(r"/_[^/]*\.(csv|tsv|jsonl?|txt|xlsx|parquet)[^/]*$")
_PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]e|changelog|notice)[^/]*$", re.IGNORECASE)


def find_inputs(inputs: Sequence[str], settings: Settings) -> Inputs:
    """Find the files and their formats, and raise whatever error can be seen in their heads."""
    require_known_fields(settings.input)
    locations = [*map(locate, inputs)]
    with Opener() as opener:
        search = _Search(settings, opener, archive.other_parts([place.path for place in locations]))
        for location in locations:
            search.add(location)
    if not search.sources:
        raise InputError("No input was given. Name a file, a folder or a glob.")
    found = Inputs(_with_shared_date_order(search.sources), [name for name, _ in search.ignored])
    require_asked_columns(found.names, settings.input)
    return found


def _with_shared_date_order(sources: list[Source]) -> list[Source]:
    """One day's file cannot show the order of day and month, but others with its columns can."""
    orders: dict[tuple[str, ...], set] = {}
    for source in sources:
        orders.setdefault(source.names, set()).update(filter(None, [source.dates.order]))
    return [
        replace(s, dates=replace(s.dates, order=min(shown)))
        if len(shown := orders[s.names]) == 1
        else s
        for s in sources
    ]


@dataclass
class _Search:
    settings: Settings
    opener: Opener
    passed_over: set[str]  # the parts of exports that are not their posts
    sources: list[Source] = field(default_factory=list)
    ignored: list[tuple[str, NoPostsError | None]] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    repeats: int = 0
    parquet_by_schema: dict[pa.Schema, Source] = field(default_factory=dict)

    def add(self, location: Location) -> None:
        if location.path in self.passed_over:
            return
        sources, ignored, repeats = len(self.sources), len(self.ignored), self.repeats
        try:
            self._add_all(location)
        except DAMAGE as error:
            raise InputError(damage_message(location, error)) from None
        found = self.sources[sources:]
        problems = [(name, error) for name, error in self.ignored[ignored:] if error]
        if not found and self.repeats == repeats:
            errors = [error for _, error in problems if error.names or len(problems) == 1]
            raise next(iter(errors), InputError(f"{location} holds no posts. See docs/input.md."))
        # Among files of its own kind, one that lacks the text column would be lost unnoticed.
        kinds = {(_kind(source.path), source.names) for source in found if not source.sheet}
        for name, problem in problems:
            shared = (
                set(problem.names) & set(names) for kind, names in kinds if kind == _kind(name)
            )
            if problem.names and any(2 * len(names) >= len(problem.names) for names in shared):
                raise problem

    def _add_all(self, location: Location) -> None:
        if location.exists() and not location.is_dir():
            self._add_file(location.files()[0], is_named=True)
            return
        matches = [location] if location.exists() else location.matches()
        if not matches:
            raise InputError(f"There is no file or folder {location}. Check the path.")
        fixed = re.sub(r"/[^/]*[*?[{].*", "", location.path) if matches != [location] else None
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
        outputs = _outputs_among(files.values(), locate(fixed) if fixed else location)
        self.ignored += [(f"{folder} (an earlier output)", None) for folder in outputs]
        inside = tuple(f"{folder.path}/" for folder in outputs)
        paths = [path for path in files if not path.startswith(inside)]
        first = len(self.sources)
        self._add_collection(paths, lambda path: self._add_file(files[path], is_named=False))
        self._drop_own_sheets(first)

    def _add_collection(self, paths: Collection[str], add: Callable[[str], None]) -> None:
        others = archive.other_parts(paths)
        for path in paths:
            if path not in others and not _PAPERWORK.search(path):
                add(path)
            elif path not in others or path.endswith("tweets.csv"):
                self.ignored.append((path, None))

    def _add_file(self, file: FileInfo, *, is_named: bool) -> None:
        location = file.location
        if (name := location.canonical()) in self.seen:
            self.repeats += 1
            return
        self.seen.add(name)
        beside = [n for n in archive.files_beside(location.path) if (location.parent / n).exists()]
        source = Source(file, beside=tuple(beside))
        is_local = isinstance(location, LocalLocation)
        try:
            if (head := location.head(4)) != b"PAR1":
                head = location.head(SAMPLE_BYTES if is_local else 2 * SAMPLE_BYTES)
            if head.startswith(b"PAR1") or (head and location.name.endswith(".parquet")):
                self._keep(
                    source,
                    lambda: parquet.describe(file, self.settings, is_named, self.parquet_by_schema),
                )
            elif head.startswith(ZIP_MARK) and is_workbook(self.opener.file(location)):
                self._add_stream(source, lambda: self.opener.open(location, None), is_named)
            elif head.startswith(ZIP_MARK) or is_tar(
                read_sample(decompressed(io.BytesIO(head)), 512)
            ):
                self._add_bundle(file)
            elif is_local:
                self._add_stream(source, lambda: self.opener.open(location, None), is_named)
            else:
                self._add_stream(source, lambda: io.BytesIO(head), is_named)
        except (*DAMAGE, RuntimeError) as error:  # zipfile's, for a password or a rare method
            raise InputError(damage_message(location, error)) from None

    def _add_bundle(self, file: FileInfo) -> None:
        location, listed = file.location, self.opener.members(file.location)
        if "content.xml" in listed and "mimetype" in listed:
            raise InputError(f"{location} is an OpenDocument file. Save it as xlsx or CSV.")
        members = dict.fromkeys(name for name in listed if not _HOUSEKEEPING.search(name))

        def add(member: str) -> None:
            if member.endswith(".parquet"):
                raise InputError(f"{location} holds Parquet, such as {member}. Unpack it.")
            folder = posixpath.dirname(member)
            beside = [
                n for n in archive.files_beside(member) if posixpath.join(folder, n) in members
            ]
            # Held in memory, since going back in a compressed tar file starts it afresh.
            head = read_sample(stream := self.opener.open(location, member), 4 * SAMPLE_BYTES)
            head += stream.read() if head.startswith(ZIP_MARK) and member.endswith("xlsx") else b""
            self._add_stream(
                Source(file, member=member, beside=tuple(beside)), lambda: io.BytesIO(head), False
            )

        self._add_collection(members, add)

    def _add_stream(self, source: Source, opened: Callable[[], IO[bytes]], is_named: bool) -> None:
        source = replace(source, compression=streams.compression_of(opened().read(10)))
        head = read_sample(decompressed(opened()), 512)
        if is_tar(head) or (
            head.startswith(ZIP_MARK) and source.member and not source.member.endswith("xlsx")
        ):
            raise InputError(f"{source} is an archive inside another. Unpack the outer one.")
        if not head.startswith(ZIP_MARK):
            arguments = (lambda: decompressed(opened()), self.opener, self.settings, is_named)
            self._keep(source, lambda: formats.describe(source, *arguments))
            return
        for sheet in formats.describe_sheets(source, decompressed(opened()), self.settings):
            if isinstance(sheet, Source):
                self.sources.append(sheet)
            else:
                self.ignored.append((re.split(" is hidden| has no", str(sheet))[0], sheet))

    def _drop_own_sheets(self, first: int) -> None:
        """Leave out, of the sources from `first` on, the sheets of scored posts from hefspark."""
        for source in self.sources[first:]:
            is_scored = any(re.fullmatch("aspects?|p_.+", name) for name in source.names)
            if is_scored and "model_id" in source.names and source.format != "Parquet":
                self.sources.remove(source)
                self.ignored.append((f"{source} (an earlier output)", None))

    def _keep(self, source: Source, describe: Callable[[], Source]) -> None:
        try:
            self.sources.append(describe())
        except NoPostsError as error:
            self.ignored.append((str(source), error))


def _outputs_among(files: Collection[FileInfo], given: Location) -> list[Location]:
    """The folders under `given` that hefspark wrote or is writing, and which hold such files."""

    def folders() -> Iterator[Location]:
        depth = given.canonical().count("/") if "://" in given.path else given.path.count("/")
        for folder in {file.location.parent for file in files}:
            while folder.path.count("/") > depth:
                yield folder
                folder = folder.parent

    def is_output(folder: Location) -> bool:
        return (folder / WORK_FOLDER).exists() or bool(
            (folder / MANIFEST).exists() and peek_manifest(folder)
        )

    outputs = sorted(filter(is_output, set(folders())))
    return [folder for folder in outputs if folder.parent not in outputs]


def _kind(name: str) -> tuple[str, str]:
    return re.sub(r"(/[^/]*=[^/]*)*/[^/]*$", "", name), formats.suffix_of(name)
