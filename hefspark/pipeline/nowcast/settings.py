"""The settings and side files of `nowcast`."""

from typing import Any, Literal

from pydantic import Field, field_validator

from hefspark.settings import CommandSettings

NowcastMethod = Literal["keyphrase", "ridge", "lasso", "elastic-net", "bolasso", "ben", "bgl"]


class NowcastSettings(CommandSettings):
    group = "nowcast"

    method: NowcastMethod = "elastic-net"
    ngrams: Literal["1", "2", "hybrid"] = "1"
    last_value: bool = True
    dates: Literal["start", "end"] | None = None
    min_posts: int | None = Field(None, ge=1)
    test_periods: int = Field(50, ge=1)
    step: int = Field(5, ge=1)
    max_terms: int | None = Field(None, ge=1, le=100_000)
    max_users: int = Field(1000, ge=2, le=100_000)

    @field_validator("ngrams", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return str(value)
