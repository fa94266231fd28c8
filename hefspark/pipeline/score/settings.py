"""The settings that decide a table of scores."""

from hefspark.pipeline.declaration import Declaration

DECLARED = Declaration(settings=("input", "scores", "time_zone"))
