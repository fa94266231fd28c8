"""What `run` stored, and its summary."""

from typing import TypeVar

from hefspark.model.aspect_model import AspectModel
from hefspark.pipeline.fit import FitResult
from hefspark.pipeline.prepare import PrepareResult
from hefspark.pipeline.result import Lines, Record, Result
from hefspark.pipeline.score import ScoreResult
from hefspark.pipeline.topics import TopicsResult
from hefspark.store.manifest import read_manifest

R = TypeVar("R", bound=Result)

_PRINTED_PEAKS = 3


class Peak(Record):
    """Days on which an aspect, or else a topic, had far more than its usual share."""

    aspect: str | None
    topic: int | None
    first_day: str
    last_day: str
    share: float
    usual_share: float
    posts: int
    words: list[str]


class RunResult(ScoreResult):
    """The scores, with the results of the earlier stages. `stands_out` is as in the report."""

    stands_out: list[Peak] = []

    @property
    def prepared(self) -> PrepareResult:
        return self._stage(PrepareResult, "corpus")

    @property
    def topics(self) -> TopicsResult:
        return self._stage(TopicsResult, "topics")

    @property
    def fitted(self) -> FitResult:
        return self._stage(FitResult, "model")

    @property
    def model(self) -> AspectModel:
        return self.fitted.model

    def findings(self) -> Lines:
        for stage in (self.prepared, self.topics, self.fitted):
            yield from stage.findings()
        yield from self.counts.lines()
        for peak in self.stands_out[:_PRINTED_PEAKS]:
            days = " to ".join(dict.fromkeys((peak.first_day, peak.last_day)))
            shares = f"{peak.share:.0%} against a usual {peak.usual_share:.1%}"
            subject = peak.aspect or f"Topic {peak.topic}"
            yield "Peak", f"{subject}, {days}, {shares}: {' '.join(peak.words[:5])}"

    def _stage(self, result: type[R], name: str) -> R:
        return result.stored(self.folder / name, read_manifest(self.folder / name, name))
