"""Settings for what the results show."""

from hefspark.settings.section import Section


class ScoreSettings(Section):
    text_and_author: bool = True

    @property
    def hidden(self) -> tuple[str, ...]:
        """The columns that results leave out."""
        return () if self.text_and_author else ("text", "user_id", "screen_name", "profile")


class ReportSettings(Section):
    quotes: bool = True
