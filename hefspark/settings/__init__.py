"""One frozen, validated settings object, built from a TOML file and `key=value` overrides."""

import difflib
import tomllib
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any, ClassVar, Self

from pydantic import (
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from hefspark.commands import COMMANDS
from hefspark.errors import SettingsError
from hefspark.settings.classify import ClassifySettings
from hefspark.settings.evaluate import EvaluateSettings
from hefspark.settings.input import InputSettings
from hefspark.settings.model import FitSettings, MllibSettings, TextSettings, TopicSettings
from hefspark.settings.results import ReportSettings, ScoreSettings
from hefspark.settings.secrets import split_properties, without_credentials
from hefspark.settings.section import Flag, Section, setting


class Settings(Section):
    """Every setting; docs/reference/settings.md describes them.

    The fields are the groups that several commands share. A command's own group, such as `mood`,
    is declared in its folder as a `CommandSettings`, and is loaded when something names it.
    """

    model_config = ConfigDict(extra="allow")

    master: str | None = setting(
        None, "Spark's master. The default, `local[*]`, uses every core.", Flag("--master", "URL")
    )
    seed: int = setting(
        0, "The same seed and input give the same result.", Flag("--seed", "S"), ge=0, lt=2**31
    )
    time_zone: str = setting(
        "UTC",
        "The zone of days and hours in results, and of input times that have no offset, such as "
        "`Asia/Tokyo`.",
        Flag("--time-zone", "ZONE"),
    )
    input: InputSettings = Field(default_factory=InputSettings)
    text: TextSettings = Field(default_factory=TextSettings)
    topics: TopicSettings = Field(default_factory=TopicSettings)
    mllib: MllibSettings = Field(default_factory=MllibSettings)
    fit: FitSettings = Field(default_factory=FitSettings)
    scores: ScoreSettings = Field(default_factory=ScoreSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    classify: ClassifySettings = Field(default_factory=ClassifySettings)
    spark: dict[str, str] = setting({}, "Any Spark property, such as `spark.driver.memory=8g`.")

    @model_validator(mode="before")
    @classmethod
    def _with_command_groups(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        checked = dict(values)
        for name in values.keys() - cls.model_fields.keys():
            group: Any = command_group(name)
            # Validated under its name, so that an error gives the whole key.
            checker = TypeAdapter(dict[str, group] if group else Section)
            checked |= checker.validate_python({name: values[name]})
        return checked

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("use an IANA name such as Asia/Tokyo") from None
        return name

    @field_validator("spark", mode="before")
    @classmethod
    def _property_names(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        return {
            f"spark.{key.removeprefix('spark.')}": (
                str(value).lower() if isinstance(value, bool) else str(value)
            )
            for key, value in _flatten(table)
        }

    def public(self) -> dict[str, Any]:
        """Return the settings as JSON values, less whatever may be a secret."""
        harmless, _ = split_properties(self.spark)
        return {**without_credentials(self.model_dump(mode="json")), "spark": harmless}


class CommandSettings(Section):
    """The base of a group of settings that belongs to one command. `group` is its folder."""

    group: ClassVar[str]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """This group's values in `settings`, or its defaults."""
        return getattr(settings, cls.group, None) or cls()


def command_group(name: str) -> type[CommandSettings] | None:
    """Load the group that the command of this name declares, if there is one."""
    for command in COMMANDS:
        if command.key == name and find_spec(f"hefspark.pipeline.{name}.settings"):
            command.module("settings")
    return next((group for group in CommandSettings.__subclasses__() if group.group == name), None)


def all_groups() -> dict[str, type[Section]]:
    """Every group of settings by name, the shared ones first. It loads all the commands."""
    shared = {name: type(value) for name, value in Settings() if isinstance(value, Section)}
    own = {command.key: command_group(command.key) for command in COMMANDS}
    return shared | {name: group for name, group in own.items() if group}


def build_settings(toml: str = "", overrides: Iterable[str] = ()) -> Settings:
    """Settings from the text of a TOML file, then overrides such as `topics.count=500`."""
    try:
        values = tomllib.loads(toml)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"The settings file is not valid TOML: {error}.") from None
    for override in overrides:
        _apply(values, override)
    try:
        return Settings(**values)
    except ValidationError as error:
        raise SettingsError(_describe(error.errors()[0])) from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _apply(values: dict[str, Any], override: str) -> None:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise SettingsError(f"--set {override} has no value. Write key=value.")
    # A Spark property is one name, and may be the prefix of another.
    *parents, name = key.split(".", 1 if key.startswith("spark.") else -1)
    for parent in parents:
        if not isinstance(values.setdefault(parent, {}), dict):
            raise SettingsError(f"{parent} is a setting, not a group, in --set {override}.")
        values = values[parent]
    try:
        # Scalars stay text for pydantic to convert, so a column called 2024 is still a name.
        is_toml = text.startswith(("[", "{", '"'))
        values[name] = tomllib.loads(f"value = {text}")["value"] if is_toml else text
    except tomllib.TOMLDecodeError:
        raise SettingsError(f'Cannot read --set {override}. Write a list as ["a", "b"].') from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        reason = problem["msg"].removeprefix("Value error, ")
        return f"The setting {key} cannot be {problem['input']!r}: {reason}."
    groups = {name: group().model_dump() for name, group in all_groups().items()}
    known = [name for name, _ in _flatten(Settings().model_dump() | groups)]
    close = [name for name in known if name.endswith(f".{key}")]
    close = close or difflib.get_close_matches(key, known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else "docs/reference/settings.md lists them all."
    return f"There is no setting {key}. {remedy}"
