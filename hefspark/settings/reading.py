"""Settings for reading posts and tables."""

from pydantic import Field

from hefspark.settings.section import Section


class InputSettings(Section):
    columns: dict[str, str] = Field(default_factory=dict)
    keep: tuple[str, ...] = ()
    encoding: str | None = None
    day_first: bool | None = None
    max_rejected_share: float = Field(0.5, ge=0, le=1)
