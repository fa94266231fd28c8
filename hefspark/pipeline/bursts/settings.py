"""The settings and side files of `bursts`."""

from typing import Literal

from pydantic import Field

from hefspark.corpus.periods import Period
from hefspark.settings import CommandSettings


class BurstSettings(CommandSettings):
    group = "bursts"

    period: Period = "day"
    window: int = Field(30, ge=1)
    alpha: float = Field(0.09, ge=0, le=1)
    unfocused_alpha: float = Field(0.75, ge=0, le=1)
    hashtags: int = Field(0, ge=0, le=100)
    word_count: Literal["whole", "so_far"] = "whole"
