"""The settings and side files of `evaluate`."""

from hefspark.pipeline.declaration import Declaration, SideFile

LABELS = SideFile("labels", "A table of labelled posts.", required=True)
DECLARED = Declaration(settings=("evaluate", "fit", "scores", "report", "seed"), files=(LABELS,))
