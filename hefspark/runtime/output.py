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
from hefspark.runtime.lock import locked
from hefspark.runtime.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    Manifest,
    content_size,
    damaged_contents,
    fingerprint,
    peek_manifest,
)
from hefspark.runtime.progress import log
from hefspark.runtime.storage import Location
from hefspark.settings import Settings

WORK_FOLDER = "_hefspark"


@dataclass(frozen=True)
class Workspace:
    """Where a stage writes. Spark can reach all three folders."""

    id: str
    staging: Location  # becomes the output
    scratch: Location  # emptied before and after each attempt
    checkpoints: Location  # kept for the next attempt with the same id


@dataclass(frozen=True)
class Output:
    """A folder that holds one kind of result. `beside` names neighbours that may share it."""

    folder: Location
    kind: str
    beside: Collection[str] = ()

    def check(self, inputs: Iterable[Location]) -> None:
        """Refuse a folder where writing could destroy something."""
        for source in inputs:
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
        for manifest in filter(None, map(peek_manifest, (self.folder, self._work / "staging"))):
            if manifest["kind"] == self.kind:
                ours.update(manifest["contents"], [MANIFEST])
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
        causes: object,
        inputs: Iterable[Location] = (),
    ) -> Manifest:
        """Run `write` and commit what it stages, unless the folder already holds that result.

        `causes` is everything that decides the result, as JSON values. What `write` returns
        joins the manifest.
        """
        identity = fingerprint(__version__, self.kind, causes)
        with self.held(inputs):
            self._commit()  # an attempt that was killed while committing
            earlier = peek_manifest(self.folder)
            if earlier and earlier["id"] == identity and self._is_whole(earlier):
                log.info("%s is up to date", self.folder)
                return earlier
            manifest = self._stage(write, settings, identity)
            self._commit()
            (self._work / "checkpoints").delete()
            return manifest

    @contextmanager
    def held(self, inputs: Iterable[Location]) -> Iterator[None]:
        """Check the folder and keep other jobs out of it."""
        self.check(inputs)
        existed = self.folder.exists()
        try:
            with locked(self._work / "lock", self.folder):
                yield
        finally:
            for folder in (self._work, *([] if existed else [self.folder])):
                if folder.exists() and not folder.children():
                    folder.delete()

    @property
    def _work(self) -> Location:
        return self.folder / WORK_FOLDER

    def _is_whole(self, manifest: Manifest) -> bool:
        all_there = all((self.folder / name).exists() for name in manifest["contents"])
        return all_there and not damaged_contents(self.folder, manifest)

    def _stage(
        self, write: Callable[[Workspace], dict[str, Any]], settings: Settings, identity: str
    ) -> Manifest:
        staging, scratch = self._work / "staging", self._work / "scratch"
        started = time.monotonic()
        for leftover in (staging, scratch, self._work / "cleared"):
            leftover.delete()
        try:
            details = write(
                Workspace(identity, staging, scratch, self._work / "checkpoints" / identity)
            )
            contents = (child for child in staging.children() if not child.name.startswith("."))
            manifest = {
                "hefspark": __version__,
                "format_version": FORMAT_VERSION,
                "kind": self.kind,
                "id": identity,
                "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
                "seconds": round(time.monotonic() - started, 1),
                "contents": {child.name: content_size(child) for child in contents},
                **details,
                "settings": settings.public(),
            }
            (staging / MANIFEST).write_bytes(
                json.dumps(manifest, ensure_ascii=False, indent=1).encode()
            )
        except BaseException:
            staging.delete()
            raise
        finally:
            scratch.delete()
        return manifest

    def _commit(self) -> None:
        """Move a complete staging folder in. It can be repeated from wherever it was cut off.

        Files move one by one, because an object store cannot rename a folder in one step.
        """
        staging, cleared = self._work / "staging", self._work / "cleared"
        manifest = peek_manifest(staging)
        if manifest is None:
            return
        if not cleared.exists():
            earlier = peek_manifest(self.folder) or {"contents": {}}
            cleared.write_bytes(json.dumps([*earlier["contents"], *manifest["contents"]]).encode())
        if doomed := json.loads(cleared.read_bytes()):
            for name in (MANIFEST, *doomed):
                (self.folder / name).delete()
            cleared.write_bytes(b"[]")
        for name in manifest["contents"]:
            for info in (staging / name).files() if (staging / name).exists() else ():
                inner = info.location.canonical().removeprefix(f"{staging.canonical()}/")
                (self.folder / inner).delete()
                info.location.move(self.folder / inner)
        (self.folder / MANIFEST).write_bytes((staging / MANIFEST).read_bytes())
        (staging / MANIFEST).delete()
        staging.delete()
        cleared.delete()
