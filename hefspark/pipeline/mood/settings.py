"""The settings and side files of `mood`."""

from typing import Annotated

from hefspark.corpus.periods import Period
from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import NAMES, Flag, setting


class MoodSettings(CommandSettings):
    group = "mood"

    period: Period = setting("day", "The length of one period.", Flag("--period"))
    smoothing: int = setting(
        14,
        "The number of periods in the moving mean, and on each side of a shift.",
        ge=1,
        le=10_000,
    )
    moods: Annotated[tuple[str, ...], NAMES] = setting(
        (), "Which of the lexicon's moods to use, 12 at most. The default is all of them."
    )


LEXICON = SideFile("lexicon", "A table of terms and their moods, in place of the shipped one.")
DECLARED = Declaration(settings=("mood", *SHOWN), files=(LEXICON,))
