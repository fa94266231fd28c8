"""Settings for `evaluate`. An empty list means: those that apply."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from hefspark.settings.section import Section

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
    methods: tuple[Method, ...] = ()
    training_sets: tuple[Literal["ranked", "multi", "single"], ...] = ()
    folds: int = Field(10, ge=2)
    training_posts: int | None = Field(None, ge=2)
    compare: bool = False
    comparisons: tuple[Comparison, ...] = ("training_sets", "selections", "topic_counts")
    compared_methods: tuple[Literal["calibrated", "paper"], ...] = Field(("paper",), min_length=1)
    topic_counts: tuple[Annotated[int, Field(ge=2, le=10_000)], ...] = Field(
        (50, 100, 200, 500, 1000), min_length=1
    )

    @field_validator(
        "methods", "training_sets", "comparisons", "compared_methods", "topic_counts", mode="before"
    )
    @classmethod
    def _split_list(cls, values: Any) -> Any:
        return values.replace(",", " ").split() if isinstance(values, str) else values

    def compares(self, comparison: Comparison) -> bool:
        return self.compare and comparison in self.comparisons
