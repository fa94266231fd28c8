"""Safe output folders: stage everything, then move it in, and write the manifest last."""

import json
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from hefspark import __version__
from hefspark.errors import OutputError
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.store.locations import FileInfo, Location
from hefspark.store.lock import locked
from hefspark.store.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    WRITTEN_FILES,
    Manifest,
    content_checksum,
    damaged_contents,
    fingerprint,
    is_hidden,
    peek_manifest,
    visible_files,
    written_files,
)

WORK_FOLDER = "_hefspark"
DAY_PARTS = "day_parts"
"""The manifest's entry in a folder of day partitions."""

_LEFTOVERS = ("staging", "scratch", "cleared")
_DEEPEST_FILE = 4  # table/day/arrival/part


@dataclass(frozen=True)
class Workspace:
    """Where a stage writes. Spark can reach all three folders."""

    id: str
    staging: Location  # becomes the output
    scratch: Location  # emptied before and after each attempt
    checkpoints: Location  # kept for the next attempt with the same id
    replaces: list[str] = field(default_factory=list, kw_only=True)  # what a daily run rewrote


@dataclass(frozen=True)
class Output:
    """A folder that holds one kind of result. `beside` names neighbours that may share it.

    `by_day`: a run keeps the earlier files, except for those in `Workspace.replaces`.
    """

    folder: Location
    kind: str
    beside: Collection[str] = ()
    by_day: bool = False

    def check(self, inputs: Iterable[Location]) -> None:
        """Refuse a folder where writing could destroy something."""
        for source in (m for named in inputs for m in _matches(named)):
            is_neighbour = any((self.folder / name).contains(source) for name in self.beside)
            if source.contains(self.folder) or (self.folder.contains(source) and not is_neighbour):
                raise OutputError(
                    f"--out {self.folder} overlaps the input {source}. Choose a separate folder."
                )
        require_outside_results(self.folder)
        if not self.folder.exists():
            return
        if not self.folder.is_dir():
            raise OutputError(f"--out {self.folder} is a file. Name a new or empty folder.")
        ours: set[str] = set()
        finished, staged = peek_manifest(self.folder), peek_manifest(self._work / "staging")
        for manifest in filter(None, (finished, staged)):
            self._require_same_kind(manifest)
            ours.update(written_files(self.folder, manifest), [MANIFEST])
        ours.update(staged["replaced"] if staged else ())
        tables = {path.partition("/")[0] for path in ours}
        for child in self.folder.children():
            if child.name in (WORK_FOLDER, *self.beside) or is_hidden(child.name):
                continue
            is_ours = child.name in tables
            files = visible_files(self.folder, child.name) if is_ours else _walk(child, child.name)
            if stranger := next((path for path in files if path not in ours), None):
                raise OutputError(
                    f"--out {self.folder} holds other things, such as {stranger}. "
                    "Move them, or name a new or empty folder."
                )

    def produce(
        self,
        write: Callable[[Workspace], dict[str, Any]],
        settings: Settings,
        cache_key: object,
        inputs: Iterable[Location] = (),
    ) -> Manifest:
        """Run `write` and commit what it stages, unless the folder already holds that result.

        `cache_key` is everything that decides the result, as JSON values. What `write` returns
        joins the manifest.
        """
        identity = fingerprint(__version__, self.kind, cache_key)
        with self.held(inputs) as confirm_lock:
            self._commit()  # an attempt that was killed while committing
            manifest = peek_manifest(self.folder)
            if manifest and manifest.get("id") == identity and self._is_whole(manifest):
                log.info("%s is up to date", self.folder)
            else:
                manifest = self._stage(write, settings, identity, confirm_lock)
                self._commit()
            for leftover in _LEFTOVERS:
                (self._work / leftover).delete()
            (self._work / "checkpoints").delete()
            return manifest

    def latest_manifest(self) -> Manifest | None:
        """That of the folder, or of a result that a killed job had begun to move in."""
        return peek_manifest(self._work / "staging") or peek_manifest(self.folder)

    @contextmanager
    def held(self, inputs: Iterable[Location]) -> Iterator[Callable[[], None]]:
        """Check the folder and keep other jobs out of it. Yields a check that they still are."""
        self.check(inputs)
        existed = self.folder.exists()
        try:
            with locked(self._work, self.folder) as confirm_lock:
                yield confirm_lock
        finally:
            for folder in (self._work, *([] if existed else [self.folder])):
                _delete_if_empty(folder)

    @property
    def _work(self) -> Location:
        return self.folder / WORK_FOLDER

    def _require_same_kind(self, manifest: Manifest) -> None:
        if manifest["kind"] != self.kind:
            raise OutputError(
                f"--out {self.folder} holds other things: {manifest['kind']}, not {self.kind}. "
                "Name a new or empty folder."
            )
        if is_daily(manifest) != self.by_day:
            held, remedy = ("no", "Leave out") if self.by_day else ("its", "Give")
            raise OutputError(
                f"--out {self.folder} has {held} day partitions. {remedy} --from and --to, "
                "or name another folder."
            )

    def _is_whole(self, manifest: Manifest) -> bool:
        all_there = all((self.folder / name).exists() for name in manifest["contents"])
        return all_there and not damaged_contents(self.folder, manifest)

    def _stage(
        self,
        write: Callable[[Workspace], dict[str, Any]],
        settings: Settings,
        identity: str,
        confirm_lock: Callable[[], None],
    ) -> Manifest:
        staging, scratch = self._work / "staging", self._work / "scratch"
        started = time.monotonic()
        for leftover in _LEFTOVERS:
            (self._work / leftover).delete()
        try:
            workspace = Workspace(identity, staging, scratch, self._work / "checkpoints" / identity)
            details = write(workspace)
            confirm_lock()
            manifest = {
                "hefspark": __version__,
                "format_version": FORMAT_VERSION,
                "kind": self.kind,
                "id": identity,
                "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
                "seconds": round(time.monotonic() - started, 1),
                **details,
                "settings": settings.public(),
                **self._file_lists(workspace),
            }
            (staging / MANIFEST).write_bytes(
                json.dumps(manifest, ensure_ascii=False, indent=1).encode()
            )
        except BaseException:
            confirm_lock()  # if it was lost, these folders are now another job's
            staging.delete()
            scratch.delete()
            raise
        return manifest

    def _file_lists(self, workspace: Workspace) -> dict[str, Any]:
        """The files and sizes that the folder will have, and the earlier files that must go."""
        manifest = peek_manifest(self.folder) or {"contents": {}}
        earlier = written_files(self.folder, manifest)
        files: dict[str, FileInfo] = {}
        if self.by_day:
            going = tuple(f"{name}/" for name in workspace.replaces)
            for name in manifest["contents"]:
                present = visible_files(self.folder, name).items()
                files |= {
                    p: info for p, info in present if p in earlier and not p.startswith(going)
                }
        replaced = earlier - files.keys()
        files |= {
            p: info for p, info in workspace.staging.inner_files().items() if not is_hidden(p)
        }
        sizes: Counter[str] = Counter()
        for path in sorted(files):
            sizes[path.partition("/")[0]] += files[path].size
        lists = {
            "contents": dict(sizes),
            WRITTEN_FILES: sorted(files),
            "replaced": sorted(replaced),
        }
        if self.kind == "model":  # small, and the one result that gets copied around
            lists["checksums"] = {name: content_checksum(workspace.staging, name) for name in sizes}
        return lists

    def _commit(self) -> None:
        """Move a complete staging folder in. It can be repeated from wherever it was cut off.

        Files move one by one, because an object store cannot rename a folder in one step.
        """
        staging, cleared = self._work / "staging", self._work / "cleared"
        manifest = peek_manifest(staging)
        if manifest is None:
            return
        if not cleared.exists():
            for name in (MANIFEST, *manifest["replaced"]):
                (self.folder / name).delete()
            for name in sorted({f for path in manifest["replaced"] for f in _folders(path)})[::-1]:
                _delete_if_empty(self.folder / name)
            cleared.write_bytes(b"")
        for name in (*manifest["contents"], MANIFEST):
            move_files(staging / name, self.folder / name)


def is_daily(manifest: Manifest) -> bool:
    """Whether a result is stored in day partitions."""
    return manifest.get(DAY_PARTS) is not None


def require_outside_results(place: Location) -> None:
    """Refuse to write inside a stored table, which could no longer be read as one."""
    inner = place
    for _ in range(_DEEPEST_FILE):
        manifest = None
        with suppress(Exception):  # a folder higher up may be closed to us, or be no folder
            manifest = peek_manifest(inner.parent)
        if manifest and inner.name in (*manifest["contents"], MANIFEST):
            raise OutputError(
                f"--out {place} is inside the result in {inner.parent}. Choose a place outside it."
            )
        inner = inner.parent
        if not inner.name or inner.parent.path.endswith(":/"):
            return


def move_files(source: Location, target: Location) -> None:
    """Move a file, or a folder's files one by one, over any of the same name."""
    for path, info in source.inner_files().items():
        destination = target / path if path else target
        destination.delete()
        info.location.move(destination)


def _walk(place: Location, path: str) -> Iterator[str]:
    """Yield the visible files one at a time, since a wrong --out may hold millions."""
    if not place.is_dir():
        yield path
        return
    for child in place.children():
        if not is_hidden(child.name):
            yield from _walk(child, f"{path}/{child.name}")


def _folders(path: str) -> list[str]:
    return [path[:at] for at, character in enumerate(path) if character == "/"]


def _delete_if_empty(folder: Location) -> None:
    if folder.is_dir() and not folder.children():
        folder.delete()


def _matches(named: Location) -> list[Location]:
    """An input may be a glob."""
    return [named] if named.exists() else [named, *named.matches()]
