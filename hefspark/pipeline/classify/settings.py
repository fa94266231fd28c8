"""The settings that decide the results of `classify train` and `classify apply`."""

from hefspark.pipeline.declaration import Declaration

DECLARED = Declaration(settings=("classify", "scores", "report", "seed"))
DECLARED_FOR_APPLY = Declaration(settings=("scores", "report"))
