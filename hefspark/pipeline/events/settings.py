"""Settings for `events`."""

from typing import Literal

from pydantic import Field

from hefspark.settings import CommandSettings


class EventSettings(CommandSettings):
    group = "events"

    min_posts: int = Field(5, ge=2)
    max_posts: int = Field(100, ge=10, le=1000)
    history_days: int = Field(28, ge=2, le=365)
    threshold: float = Field(0.5, ge=0, le=1)
    features: Literal["aboutness", "basic"] = "aboutness"
    ranking: Literal["aboutness", "tfidf"] = "aboutness"
    max_snapshots: int = Field(20_000, ge=1)
