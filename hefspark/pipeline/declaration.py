"""What a command depends on, declared once.

Its flags, its up-to-date check and the files that spark-submit ships are all derived from this.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from pydantic.fields import FieldInfo

from hefspark.pipeline.result import Result
from hefspark.settings import Settings, command_group
from hefspark.settings.section import Section
from hefspark.store.locations import Location, Place, named_places
from hefspark.store.output import Output, Workspace
from hefspark.tables import TableInput, is_frame

R = TypeVar("R", bound=Result)
GivenFiles: TypeAlias = "Mapping[SideFile, TableInput | Sequence[Place] | None]"


@dataclass(frozen=True)
class SideFile:
    """A small file that a command reads on the driver, such as labels or a lexicon."""

    name: str
    meaning: str
    required: bool = False
    several: bool = False

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"


@dataclass(frozen=True)
class Declaration:
    """The settings that decide a command's result, by key or by group, and its side files."""

    settings: tuple[str, ...] = ()
    files: tuple[SideFile, ...] = ()

    def produce(
        self,
        result: type[R],
        output: Output,
        write: Callable[[Workspace], R],
        settings: Settings,
        *,
        files: GivenFiles | None = None,
        cache_key: object = None,
        inputs: Iterable[Location] = (),
    ) -> R:
        """Run `write` and commit what it stages, unless the folder already holds that result.

        `cache_key` is whatever else decides the result, such as the ids of stored `inputs`.
        """
        chosen = {file.name: (files or {})[file] for file in self.files}
        given = {name: given_places(file) for name, file in chosen.items()}
        contents = {name: list(map(_state, places)) for name, places in given.items()}
        if any(map(is_frame, chosen.values())):  # nothing tells whether two hold the same rows
            cache_key = uuid.uuid4()
        settings = self._with_own_groups(settings)
        # How a side file is read also depends on the encoding and the order of dates.
        names = (*self.settings, *(["input"] if any(given.values()) else []))
        values = {key: _value(settings, key) for key, _ in fields_of(names)}
        read = [*inputs, *(place for places in given.values() for place in places)]
        manifest = output.produce(
            lambda workspace: write(workspace).model_dump(mode="json"),
            settings,
            (values, contents, cache_key),
            read,
        )
        return result.stored(output.folder, manifest)

    def _with_own_groups(self, settings: Settings) -> Settings:
        """Spell out the command's own groups, so that the manifest records their defaults."""
        names = {name.partition(".")[0] for name in self.settings} - Settings.model_fields.keys()
        groups = filter(None, map(command_group, sorted(names)))
        return settings.model_copy(update={group.group: group.of(settings) for group in groups})


def fields_of(names: Iterable[str]) -> Iterator[tuple[str, FieldInfo]]:
    """Yield the key and the field of each setting named, with groups spelled out."""
    for name in names:
        first, _, inner = name.partition(".")
        field = Settings.model_fields.get(first)
        group = field.annotation if field else command_group(first)
        if isinstance(group, type) and issubclass(group, Section):
            for key in [inner] if inner else group.model_fields:
                yield f"{first}.{key}", group.model_fields[key]
        else:
            yield name, Settings.model_fields[name]


def _value(settings: Settings, key: str) -> object:
    first, _, inner = key.partition(".")
    value = getattr(settings, first)
    return getattr(value, inner) if inner else value


def given_places(given: Any) -> list[Location]:
    """The places that an argument names. A frame, or None, names none."""
    return [] if given is None or is_frame(given) else named_places(given)


def _state(place: Location) -> list[tuple[str, int, float]]:
    """What changes when a file does. A folder or a glob stands for all its files."""
    found = [place] if place.exists() else place.matches()
    return [(i.location.path, i.size, i.modified) for each in found for i in each.files()]
