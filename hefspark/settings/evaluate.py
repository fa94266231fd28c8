"""Settings for `evaluate`. An empty list means: those that apply."""

from typing import Annotated, Literal

from pydantic import Field

from hefspark.settings.section import WORDS, Section

Method = Literal[
    "calibrated",
    "calibrated_no_starter",
    "calibrated_no_encoder",
    "paper",
    "uniform",
    "prior",
    "naive_bayes",
    "svm",
    "labeled_lda",
    "logistic",
    "encoder_logistic",
]
Comparison = Literal["training_sets", "selections", "topic_counts"]


class EvaluateSettings(Section):
    methods: Annotated[tuple[Method, ...], WORDS] = ()
    training_sets: Annotated[tuple[Literal["ranked", "multi", "single"], ...], WORDS] = ()
    folds: int = Field(10, ge=2)
    training_posts: int | None = Field(None, ge=2)
    compare: bool = False
    comparisons: Annotated[tuple[Comparison, ...], WORDS] = (
        "training_sets",
        "selections",
        "topic_counts",
    )
    compared_methods: Annotated[tuple[Literal["calibrated", "paper"], ...], WORDS] = Field(
        ("paper",), min_length=1
    )
    topic_counts: Annotated[tuple[Annotated[int, Field(ge=2, le=10_000)], ...], WORDS] = Field(
        (50, 100, 200, 500, 1000), min_length=1
    )

    def compares(self, comparison: Comparison) -> bool:
        return self.compare and comparison in self.comparisons
