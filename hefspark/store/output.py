"""Safe output folders: stage everything, then move it in, and write the manifest last."""

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from hefspark import __version__
from hefspark.errors import OutputError
from hefspark.settings import Settings
from hefspark.spark.progress import log
from hefspark.store.locations import Location
from hefspark.store.lock import locked
from hefspark.store.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    Manifest,
    content_checksum,
    content_size,
    damaged_contents,
    fingerprint,
    peek_manifest,
)

WORK_FOLDER = "_hefspark"
DAY_PARTS = "day_parts"
"""The manifest's entry in a folder of day partitions."""

_LEFTOVERS = ("staging", "scratch", "cleared")


@dataclass(frozen=True)
class Workspace:
    """Where a stage writes. Spark can reach all three folders."""

    id: str
    staging: Location  # becomes the output
    scratch: Location  # emptied before and after each attempt
    checkpoints: Location  # kept for the next attempt with the same id


@dataclass(frozen=True)
class Output:
    """A folder that holds one kind of result. `beside` names neighbours that may share it.

    `by_day`: a run replaces only the inner folders that `write` lists under "replaced".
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
        if not self.folder.exists():
            return
        if not self.folder.is_dir():
            raise OutputError(f"--out {self.folder} is a file. Name a new or empty folder.")
        ours = {WORK_FOLDER, *self.beside}
        finished, staged = peek_manifest(self.folder), peek_manifest(self._work / "staging")
        for manifest in filter(None, (finished, staged)):
            self._require_same_kind(manifest)
            ours.update(manifest["contents"], [MANIFEST])
        ours.update(name.partition("/")[0] for name in (staged or {}).get("replaced", ()))
        for child in self.folder.children():
            if child.name not in ours and not child.name.startswith("."):
                raise OutputError(
                    f"--out {self.folder} holds other things, such as {child.name}. "
                    "Name a new or empty folder."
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
                if folder.exists() and not folder.children():
                    folder.delete()

    @property
    def _work(self) -> Location:
        return self.folder / WORK_FOLDER

    def _require_same_kind(self, manifest: Manifest) -> None:
        if manifest["kind"] != self.kind:
            raise OutputError(
                f"--out {self.folder} holds other things: {manifest['kind']}, not {self.kind}. "
                "Name a new or empty folder."
            )
        if (DAY_PARTS in manifest) != self.by_day:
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
            details = write(
                Workspace(identity, staging, scratch, self._work / "checkpoints" / identity)
            )
            confirm_lock()
            manifest = {
                "hefspark": __version__,
                "format_version": FORMAT_VERSION,
                "kind": self.kind,
                "id": identity,
                "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
                "seconds": round(time.monotonic() - started, 1),
                **self._contents(details["replaced"] if self.by_day else None),
                **details,
                "settings": settings.public(),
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

    def _contents(self, replaced: list[str] | None) -> dict[str, Any]:
        """The sizes that the folder will have, and what must go first: by default, everything."""
        staging = self._work / "staging"
        earlier = (peek_manifest(self.folder) or {"contents": {}})["contents"]
        staged = staging.children() if staging.exists() else []
        sizes = {c.name: content_size(c) or 0 for c in staged if not c.name.startswith(".")}
        if replaced is None:
            entries = {"contents": sizes, "replaced": sorted({*earlier, *sizes})}
            if self.kind == "model":  # small, and the one result that gets copied around
                entries["checksums"] = {name: content_checksum(staging / name) for name in sizes}
            return entries
        for name in earlier:
            if (kept := content_size(self.folder / name)) is not None:
                doomed = (inner for inner in replaced if inner.startswith(f"{name}/"))
                freed = sum(content_size(self.folder / inner) or 0 for inner in doomed)
                sizes[name] = sizes.get(name, 0) + kept - freed
        return {"contents": {name: size for name, size in sizes.items() if size}}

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
            cleared.write_bytes(b"")
        for name in manifest["contents"]:
            if (staging / name).exists():
                move_files(staging / name, self.folder / name)
        for name in {name.partition("/")[0] for name in manifest["replaced"]}:
            if name not in manifest["contents"]:  # a table that has lost its last part
                (self.folder / name).delete()
        move_files(staging / MANIFEST, self.folder / MANIFEST)


def move_files(source: Location, target: Location) -> None:
    """Move a file, or a folder's files one by one, over any of the same name."""
    root = source.canonical()
    for info in source.files():
        inner = info.location.canonical().removeprefix(root).lstrip("/")
        destination = target / inner if inner else target
        destination.delete()
        info.location.move(destination)


def _matches(named: Location) -> list[Location]:
    """An input may be a glob."""
    return [named] if named.exists() else [named, *named.matches()]
