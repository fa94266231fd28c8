"""What `mood` found, and its summary."""

from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.result import Lines, Record, TableDoc


class MoodCounts(Record):
    posts: int
    undated: int
    negated: int
    periods: int


class Peak(Record):
    period: str
    mood: str
    score: float
    name: str


class MoodResult(AnalysisResult):
    """`shares` is the share of posts with each mood, and `highest` is each mood's top peak."""

    tables_written = {
        "words": TableDoc(
            meaning="How often each entry of the lexicon was found.",
            columns={
                "mood": "The entry's mood.",
                "word": "The entry.",
                "posts": "The number of posts that hold it.",
            },
        ),
    }

    period: str
    time_zone: str
    span: str
    counts: MoodCounts
    moods_left_out: tuple[str, ...]
    shares: dict[str, float]
    highest: list[Peak]

    def findings(self) -> Lines:
        yield from super().findings()
        periods = f"{self.counts.periods:,} {self.period}s, {self.span} ({self.time_zone})"
        undated = f"; {self.counts.undated:,} posts have no time" if self.counts.undated else ""
        yield "Periods", periods + undated
        shares = ", ".join(f"{name} {share:.1%}" for name, share in self.shares.items())
        yield "Moods", f"{shares} of posts"
        if self.moods_left_out:
            yield "Left out", f"{len(self.moods_left_out)} moods of the lexicon; see mood.moods"
        for peak in self.highest:
            yield "Peak", f"{peak.mood} {peak.score:+.1f} on {peak.period}: {peak.name}"
