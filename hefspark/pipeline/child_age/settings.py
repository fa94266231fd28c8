"""The settings and side files of `child-age`."""

from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import Flag, setting


class ChildAgeSettings(CommandSettings):
    group = "child_age"

    terms: str | None = setting(None, "The list of parenting terms to use without `--terms`.")
    authors: bool = setting(False, "Keep author ids, handles and links.", Flag("--authors"))
    min_probability: float = setting(0.5, "The least probability of a predicted age.", ge=0, le=1)


TERMS = SideFile("terms", "A list of parenting terms, in place of the shipped one.")
DECLARED = Declaration(("child_age", "classify", "scores", "report", "seed"), files=(TERMS,))
