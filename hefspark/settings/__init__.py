"""One frozen, validated settings object, built from a TOML file and `key=value` overrides."""

import difflib
import re
import tomllib
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import Field, ValidationError, field_validator

from hefspark.errors import SettingsError
from hefspark.settings.classifying import ChildAgeSettings, ClassifySettings
from hefspark.settings.evaluating import EvaluateSettings
from hefspark.settings.events import EventSettings
from hefspark.settings.impact import ImpactSettings
from hefspark.settings.learning import FitSettings, MllibSettings, TextSettings, TopicSettings
from hefspark.settings.reading import InputSettings
from hefspark.settings.results import ReportSettings, ScoreSettings
from hefspark.settings.section import Section
from hefspark.settings.trends import BurstSettings, MoodSettings, NowcastSettings

_SECRET = re.compile(r"secret|password|token|credential|key|sas|://[^/]*@", re.IGNORECASE)


class Settings(Section):
    """Every setting; docs/settings.md describes them."""

    master: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    time_zone: str = "UTC"
    input: InputSettings = Field(default_factory=InputSettings)
    text: TextSettings = Field(default_factory=TextSettings)
    topics: TopicSettings = Field(default_factory=TopicSettings)
    mllib: MllibSettings = Field(default_factory=MllibSettings)
    fit: FitSettings = Field(default_factory=FitSettings)
    scores: ScoreSettings = Field(default_factory=ScoreSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    impact: ImpactSettings = Field(default_factory=ImpactSettings)
    events: EventSettings = Field(default_factory=EventSettings)
    classify: ClassifySettings = Field(default_factory=ClassifySettings)
    child_age: ChildAgeSettings = Field(default_factory=ChildAgeSettings)
    mood: MoodSettings = Field(default_factory=MoodSettings)
    bursts: BurstSettings = Field(default_factory=BurstSettings)
    nowcast: NowcastSettings = Field(default_factory=NowcastSettings)
    spark: dict[str, str] = Field(default_factory=dict)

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
        """The settings as JSON values, less any Spark property that may hold a secret."""
        safe = {k: v for k, v in self.spark.items() if not _SECRET.search(f"{k}={v}")}
        return {**self.model_dump(mode="json"), "spark": safe}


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
    known = [name for name, _ in _flatten(Settings().model_dump())]
    close = [name for name in known if name.endswith(f".{key}")]
    close = close or difflib.get_close_matches(key, known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else "docs/settings.md lists them all."
    return f"There is no setting {key}. {remedy}"
