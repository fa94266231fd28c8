"""What `mood` found, and its summary."""

from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.result import Lines, Record, TableDoc

_PERIOD = {"period": "The moment at which the period starts in `time_zone`."}
_SCORE = {
    **_PERIOD,
    "mood": "The mood.",
    "score": "The share, standardised: 0 is the usual level, and 1 is a standard deviation more.",
}
_COUNTS = {
    "share": "The share of the period's posts that show the mood.",
    "matches": "The number of those posts.",
    "posts": "The number of posts in the period. What one author repeats in it counts once.",
}
_UNLESS_HIDDEN = "unless `scores.text_and_author` is off"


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


class Learned(Record):
    """The number of labelled posts, and each mood's cross-validated F1 on them."""

    posts: int
    f1: dict[str, float]


class MoodResult(AnalysisResult):
    """`shares` is the share of posts with each mood, and `highest` is each mood's top peak."""

    tables_written = {
        "series": TableDoc(
            meaning="One mood in one period. A period without posts has no row.",
            columns={
                **_SCORE,
                "smoothed": "The mean score of the `mood.smoothing` periods around this one.",
                "shift": "The mean score of as many periods from this one, less the mean before.",
                **_COUNTS,
            },
        ),
        "posts": TableDoc(
            meaning="Each post with its moods, and any columns of `input.keep`.",
            columns={
                "id": "The post's id.",
                "moods": "The list of its moods. It is null in a language that is not covered.",
                "text": f"Its text, {_UNLESS_HIDDEN}.",
                "created_at": "Its time.",
                "has_time": "False where only its day is known.",
                "user_id": f"Its author, {_UNLESS_HIDDEN}.",
                "lang": "Its language.",
                "kind": "Whether it is an original, a reply, a retweet or automatic.",
                "p_MOOD": "One column for each mood: 1 if the post shows it, and else 0.",
            },
        ),
        "peaks": TableDoc(
            meaning="A period in which a mood is far above its usual level.",
            columns={
                **_SCORE,
                **_COUNTS,
                "words": "The mood words that more posts have than is usual.",
                "name": "The terms that set its posts apart from those of the other peaks.",
            },
        ),
        "set_aside": TableDoc(
            meaning="A high period that is no peak, because it rests on one source.",
            columns={
                **_SCORE,
                **_COUNTS,
                "source": "The kind of source: author, word, hashtag, template or automatic.",
            },
        ),
        "examples": TableDoc(
            meaning="Up to three posts for each peak.",
            columns={
                **_PERIOD,
                "mood": "The peak's mood.",
                "id": "The post's id.",
                "text": f"Its text, {_UNLESS_HIDDEN}.",
            },
        ),
        "words": TableDoc(
            meaning="How often each word showed a mood.",
            columns={
                "mood": "The mood.",
                "word": "A lexicon's entry, or the word that the model weighed most in a post.",
                "posts": "The number of those posts.",
            },
        ),
        "projection": TableDoc(
            meaning="Each period on the principal components of its scores.",
            columns={**_PERIOD, "first": "The first component.", "second": "The second component."},
        ),
    }

    method: str
    moods: tuple[str, ...]
    learned: Learned | None
    period: str
    time_zone: str
    span: str
    counts: MoodCounts
    moods_left_out: tuple[str, ...]
    shares: dict[str, float]
    highest: list[Peak]
    set_aside: int

    def findings(self) -> Lines:
        yield from super().findings()
        if self.learned:
            f1 = ", ".join(f"{name} {value:.2f}" for name, value in self.learned.f1.items())
            yield "Labels", f"{self.learned.posts:,} posts; cross-validated F1: {f1}"
        periods = f"{self.counts.periods:,} {self.period}s, {self.span} ({self.time_zone})"
        undated = f"; {self.counts.undated:,} posts have no time" if self.counts.undated else ""
        yield "Periods", periods + undated
        shares = ", ".join(f"{name} {share:.1%}" for name, share in self.shares.items())
        yield "Moods", f"{shares} of {self.counts.posts:,} posts, by the {self.method} method"
        if self.moods_left_out:
            yield "Left out", f"{len(self.moods_left_out)} moods of the lexicon; see mood.moods"
        for peak in self.highest:
            yield "Peak", f"{peak.mood} {peak.score:+.1f} on {peak.period}: {peak.name}"
        if self.set_aside:
            yield (
                "Set aside",
                f"high {self.period}s that rest on one author, word or template: {self.set_aside}",
            )
