"""Settings for what the results show."""

from typing import Literal

from hefspark.settings.section import Section, setting


class ScoreSettings(Section):
    text_and_author: bool = setting(
        True, "Whether stored results hold the text and the author of each post."
    )

    @property
    def hidden(self) -> tuple[str, ...]:
        """The columns that results leave out."""
        return () if self.text_and_author else ("text", "user_id", "screen_name", "profile")


class ReportSettings(Section):
    quotes: bool = setting(True, "Whether reports quote posts. Turn it off to share a report.")
    language: Literal["en", "ja"] = setting(
        "en", "The language of reports, and of the built-in aspects' names in them."
    )
