"""What `run` takes: the declarations of its stages, and the settings of its report."""

from hefspark.pipeline import fit, topics
from hefspark.pipeline.declaration import Declaration

REPORTED = Declaration(settings=("scores", "report", "time_zone", "seed"))
"""What decides the scores and the report, besides the results of the earlier stages."""

DECLARED = Declaration(
    settings=(*fit.DECLARED.settings, *topics.DECLARED.settings, *REPORTED.settings),
    files=fit.DECLARED.files,
)
