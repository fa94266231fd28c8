"""Settings for `evaluate`."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from hefspark.settings.section import WORDS, Flag, Section, setting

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
    methods: Annotated[tuple[Method, ...], WORDS] = setting(
        (),
        "The methods to cross-validate. The default is all that apply, but past 10,000 posts or "
        "50 aspects `svm` runs only if it is named.",
    )
    training_sets: Annotated[tuple[Literal["ranked", "multi", "single"], ...], WORDS] = setting(
        (), "Every method trains on each of these. By default each trains on its usual one."
    )
    folds: int = setting(10, "The number of folds, if the labels have no `fold` column.", ge=2)
    training_posts: int | None = setting(
        None, "Train on this many posts for each fold, drawn at random. The default is all.", ge=2
    )
    compare: bool = setting(
        False,
        "Also compare training sets, topic selections and topic counts, which is slow.",
        Flag("--compare"),
    )
    comparisons: Annotated[tuple[Comparison, ...], WORDS] = setting(
        get_args(Comparison), "The comparisons that `--compare` makes."
    )
    compared_methods: Annotated[tuple[Literal["calibrated", "paper"], ...], WORDS] = setting(
        ("paper",), "The methods whose topic selections and counts are compared.", min_length=1
    )
    topic_counts: Annotated[tuple[Annotated[int, Field(ge=2, le=10_000)], ...], WORDS] = setting(
        (50, 100, 200, 500, 1000),
        "The numbers of topics to compare. Each is trained as the given topics were.",
        min_length=1,
    )

    def compares(self, comparison: Comparison) -> bool:
        return self.compare and comparison in self.comparisons
