"""The side files of `promote`."""

from hefspark.pipeline.declaration import Declaration, SideFile

LABELS = SideFile("labels", "Held-out labels to compare the two models on.")
TRAINED_ON = SideFile("trained_on", "The labels of a model from 0.1.0, if they have moved.")
DECLARED = Declaration(files=(LABELS, TRAINED_ON))
