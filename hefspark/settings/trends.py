"""Settings for `mood`, `bursts` and `nowcast`."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from hefspark.settings.section import NAMES, Section

Period = Literal["hour", "day", "week"]
NowcastMethod = Literal["keyphrase", "ridge", "lasso", "elastic-net", "bolasso", "ben", "bgl"]


class MoodSettings(Section):
    period: Period = "day"
    smoothing: int = Field(14, ge=1, le=10_000)
    moods: Annotated[tuple[str, ...], NAMES] = ()


class BurstSettings(Section):
    period: Period = "day"
    window: int = Field(30, ge=1)
    alpha: float = Field(0.09, ge=0, le=1)
    unfocused_alpha: float = Field(0.75, ge=0, le=1)
    hashtags: int = Field(0, ge=0, le=100)
    word_count: Literal["whole", "so_far"] = "whole"


class NowcastSettings(Section):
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
