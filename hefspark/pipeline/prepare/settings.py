"""The settings that decide a corpus."""

from hefspark.pipeline.declaration import Declaration

DECLARED = Declaration(settings=("input", "text", "time_zone"))
