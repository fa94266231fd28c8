"""The settings and side files of `summarize`."""

from hefspark.pipeline.declaration import Declaration
from hefspark.pipeline.score_questions import CHECK, JOIN

DECLARED = Declaration(settings=("time_zone",), files=(JOIN, CHECK))
