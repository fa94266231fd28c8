"""The settings and side files of `compare`."""

from typing import Literal

from hefspark.pipeline.declaration import Declaration
from hefspark.pipeline.score_questions import CHECK, JOIN
from hefspark.settings import CommandSettings
from hefspark.settings.section import Flag, setting


class CompareSettings(CommandSettings):
    group = "compare"

    units: Literal["auto", "authors", "days", "posts"] = setting(
        "auto",
        "What counts as one independent observation. `auto` takes authors, or days if there are "
        "very few authors, or posts if there are very few days too.",
        Flag("--units"),
    )
    terms: int = setting(50, "How many terms to list for each side.", ge=1, le=10_000)
    topics: int = setting(20, "How many topics to list.", ge=1, le=200)


DECLARED = Declaration(
    settings=("compare", "scores", "report", "time_zone", "seed"), files=(JOIN, CHECK)
)
