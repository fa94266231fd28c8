"""The side file of `suggest`."""

from hefspark.pipeline.declaration import Declaration, SideFile

LABELS = SideFile("labels", "An earlier sheet. Its rows are carried on below the new posts.")
DECLARED = Declaration(files=(LABELS,))
