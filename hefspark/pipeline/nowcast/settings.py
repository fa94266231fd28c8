"""The settings and side files of `nowcast`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import Flag, setting

NowcastMethod = Literal["keyphrase", "ridge", "lasso", "elastic-net", "bolasso", "ben", "bgl"]


class NowcastSettings(CommandSettings):
    group = "nowcast"

    method: NowcastMethod = setting(
        "elastic-net", "The model that ties words to the target.", Flag("--method")
    )
    delay: int = setting(
        1,
        "How many periods late the target is reported. With 1, the estimate of a period and its "
        "baselines know the value of the period before it.",
        Flag("--delay", "N"),
        ge=1,
        le=10_000,
    )
    season: int | None = setting(
        None,
        "The number of periods after which the target repeats itself. The default is a day, a "
        "week or a year, whichever fits the earlier values best.",
        ge=2,
    )
    ngrams: Annotated[Literal["1", "2", "hybrid"], BeforeValidator(str)] = setting(
        "1", "Whether to count single terms, two terms in a row, or both.", Flag("--ngrams")
    )
    last_value: bool = setting(
        True,
        "Whether the estimate also uses the target's earlier values. The flag turns that off.",
        Flag("--text-only"),
    )
    dates: Literal["start", "end"] | None = setting(
        None,
        "Whether a date of the target is the start or the end of its period. By default it is the "
        'start, unless the column\'s name has "end" or every date ends a month.',
    )
    min_posts: int | None = setting(
        None,
        "A period with fewer posts is left out. The default is 100, or half of the median period "
        "if that is less.",
        ge=1,
    )
    test_periods: int = setting(
        50, "How many of the last periods to test on. At most half of all are used.", ge=1
    )
    step: int = setting(5, "The model is fitted again after this many periods.", ge=1)
    max_terms: int | None = setting(
        None,
        "How many of the commonest terms the model may use. The default is 5,000, or 2,000 for "
        "`ben` and `bgl`.",
        ge=1,
        le=100_000,
    )
    max_users: int = setting(
        1000, "How many of the busiest users `ben` and `bgl` may use.", ge=2, le=100_000
    )

    @property
    def is_bilinear(self) -> bool:
        return self.method in ("ben", "bgl")


TARGET = SideFile("target", "A table of dates and the values to estimate.", required=True)
TERMS = SideFile("terms", "The only words and phrases to use, one a line.")
DECLARED = Declaration(settings=("nowcast", *SHOWN), files=(TARGET, TERMS))
