"""Settings for what the results show."""

from hefspark.settings.section import Section


class ScoreSettings(Section):
    text_and_author: bool = True


class ReportSettings(Section):
    quotes: bool = True
