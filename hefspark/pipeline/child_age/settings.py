"""The settings and side files of `child-age`."""

from pydantic import Field

from hefspark.settings import CommandSettings


class ChildAgeSettings(CommandSettings):
    group = "child_age"

    terms: str | None = None
    authors: bool = False
    min_probability: float = Field(0.5, ge=0, le=1)
