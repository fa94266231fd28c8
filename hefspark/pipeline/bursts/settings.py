"""The settings of `bursts`."""

from typing import Literal

from hefspark.corpus.periods import Period
from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration
from hefspark.settings import CommandSettings
from hefspark.settings.section import Flag, setting


class BurstSettings(CommandSettings):
    group = "bursts"

    period: Period = setting("day", "The length of one period.", Flag("--period"))
    window: int = setting(
        30, "A word is new if the topic has not had it for this many periods.", ge=1
    )
    alpha: float = setting(
        0.05,
        "A flag needs a focused index above this share of the topic's highest.",
        Flag("--alpha", "X"),
        ge=0,
        le=1,
    )
    unfocused_alpha: float = setting(
        0.75, "An unfocused flag needs an index above this share of the highest.", ge=0, le=1
    )
    false_alarms: float = setting(
        0.01,
        "The share of the periods that chance alone may flag, over all topics together.",
        gt=0,
        le=1,
    )
    min_posts: int = setting(
        6, "A flag that no news item supports needs this many posts on the topic.", ge=1
    )
    hashtags: int = setting(
        0,
        "Follow this many of the hashtags that have most authors.",
        Flag("--hashtags", "N"),
        ge=0,
        le=100,
    )
    word_count: Literal["whole", "so_far"] = setting(
        "whole", "A new word is weighed by the topic's words in all periods, or in those so far."
    )


DECLARED = Declaration(settings=("bursts", *SHOWN))
