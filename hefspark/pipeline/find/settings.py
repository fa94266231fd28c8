"""The settings and side files of `find`."""

from hefspark.pipeline.declaration import Declaration
from hefspark.pipeline.score_questions import JOIN

DECLARED = Declaration(settings=("time_zone",), files=(JOIN,))
