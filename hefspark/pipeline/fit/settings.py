"""The settings and side files of `fit`."""

from hefspark.pipeline.declaration import Declaration, SideFile

LABELS = SideFile("labels", "A table of labelled posts. The default is the starter model.")
ASPECTS = SideFile(
    "aspects", "A table of your own aspects: `aspect`, `keywords` and an optional `description`."
)
DECLARED = Declaration(settings=("fit",), files=(LABELS, ASPECTS))
