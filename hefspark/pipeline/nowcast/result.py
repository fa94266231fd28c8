"""What `nowcast` found, and its summary."""

from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.nowcast.verdicts import TargetResult
from hefspark.pipeline.result import Lines, Record, TableDoc

_TARGET = {"target": "The column of the target."}
_PERIOD = {"period": "The moment at which the period starts.", **_TARGET}
_ESTIMATES = {
    "predicted": "The estimate, from the posts and the values that were already reported.",
    "text_only": "The estimate from the posts alone.",
    "mean": "A baseline: the mean of the values that were already reported.",
    "last_value": "A baseline: the latest of those values.",
    "seasonal": "A baseline: the mean of the values at this point of earlier seasons. It is null "
    "if the target is shorter than a season.",
    "without_text": "A baseline: the best estimate from the reported values, with no posts.",
}


class NowcastCounts(Record):
    posts: int
    undated: int
    periods: int
    thin_periods: int
    estimated: int
    tested: int


class NowcastResult(AnalysisResult):
    """`delay` and `season` are numbers of periods. `results` has one entry for each target."""

    tables_written = {
        "predictions": TableDoc(
            meaning="Each tested period, estimated before its value was known.",
            columns={**_PERIOD, "actual": "The target's value.", **_ESTIMATES},
        ),
        "metrics": TableDoc(
            meaning="The errors of the estimates and of the baselines on the tested periods.",
            columns={
                **_TARGET,
                "method": "The estimate or the baseline.",
                "rmse": "The root of the mean squared error.",
                "mae": "The mean absolute error.",
                "correlation": "Pearson's correlation with the target.",
            },
        ),
        "estimates": TableDoc(
            meaning="Each period with posts after the target ends.",
            columns={**_PERIOD, **_ESTIMATES},
        ),
        "words": TableDoc(
            meaning="The terms of the model that was fitted to all known periods.",
            columns={
                **_TARGET,
                "term": "The term, or `aspect: NAME` for the share of an aspect.",
                "weight": "The change in the text's estimate for a standard deviation more of it.",
            },
        ),
        "users": TableDoc(
            meaning="The users of that model. Only `ben` and `bgl` write this table.",
            columns={
                **_TARGET,
                "user_id": "The user, unless `scores.text_and_author` is off.",
                "weight": "What the weights of the user's words are multiplied by.",
            },
        ),
        "examples": TableDoc(
            meaning="The five posts that raise each estimate most, and the five that lower it.",
            columns={
                **_PERIOD,
                "id": "The post's id.",
                "weight": "The sum of the weights of its terms.",
                "text": "Its text, unless `scores.text_and_author` is off.",
            },
        ),
    }

    span: str
    time_zone: str
    delay: int
    season: int | None
    min_posts: int
    counts: NowcastCounts
    results: list[TargetResult]

    def findings(self) -> Lines:
        yield from super().findings()
        counts = self.counts
        undated = f"; {counts.undated:,} posts have no time" if counts.undated else ""
        yield "Periods", f"{counts.periods:,} periods, {self.span} ({self.time_zone}){undated}"
        if counts.thin_periods:
            yield (
                "Left out",
                f"periods with under {self.min_posts:,} posts: {counts.thin_periods:,}",
            )
        late = f"{self.delay:,} period{'s' * (self.delay > 1)}"
        yield "Tested", f"the last {counts.tested:,}, with a reporting delay of {late} (--delay)"
        for result in self.results:
            errors = ", ".join(f"{name} {error:#.3g}" for name, error in result.rmse.items())
            yield "RMSE", f"{result.target}: {errors}"
            yield "", result.verdict
        if counts.estimated:
            yield "Estimated", f"{counts.estimated:,} periods after the target ends"
