"""The settings and side file of `label`."""

from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import Flag, setting


class LabelSettings(CommandSettings):
    group = "label"

    parallel: int = setting(
        4, "How many requests may be open at once.", Flag("--parallel", "N"), ge=1, le=64
    )
    requests_per_minute: float | None = setting(
        None,
        "The most requests to start in a minute. By default, only the server sets a limit.",
        Flag("--requests-per-minute", "N"),
        gt=0,
    )
    timeout_seconds: float = setting(300, "How long to wait for one reply.", gt=0)
    retries: int = setting(
        8, "How often to repeat a request that the server could not answer.", ge=0, le=100
    )


ASPECTS = SideFile(
    "aspects", "A table of your own aspects and their descriptions, in place of the life aspects."
)
DECLARED = Declaration(settings=("label", "fit.other"), files=(ASPECTS,))
