"""The settings and side files of `mood`."""

from typing import Annotated, Literal

from hefspark.corpus.periods import Period
from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import NAMES, Flag, setting


class MoodSettings(CommandSettings):
    group = "mood"

    method: Literal["learned", "lexicon"] | None = setting(
        None,
        "Whether a learned model or a list of words tells a post's moods. The default is "
        "`learned`, or `lexicon` with `--lexicon`.",
        Flag("--method"),
    )
    period: Period = setting("day", "The length of one period.", Flag("--period"))
    smoothing: int = setting(
        14,
        "The number of periods in the moving mean, and on each side of a shift.",
        ge=1,
        le=10_000,
    )
    moods: Annotated[tuple[str, ...], NAMES] = setting(
        (), "Which of the moods to measure, 12 at most. The default is all of them."
    )


LEXICON = SideFile("lexicon", "A table of terms and their moods, to use in place of the model.")
LABELS = SideFile("labels", "A table of posts and their moods, for the model to learn from.")
DECLARED = Declaration(settings=("mood", *SHOWN), files=(LEXICON, LABELS))
