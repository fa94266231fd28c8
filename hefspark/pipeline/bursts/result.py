"""What `bursts` found, and its summary."""

from hefspark.corpus.readers import ReadAccount
from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.result import Lines, Record, TableDoc

_KEY = {
    "period": "The moment at which the period starts in `time_zone`.",
    "topic": "The keyword, hashtag or aspect, or `all posts`.",
}
_EVIDENCE = {
    "chance": "How often shuffled times would give so many posts, or so many new words.",
    "posts": "The number of posts on the topic. What one author repeats counts once.",
    "articles": "The number of news items on the topic.",
}


class BurstCounts(Record):
    posts: int
    undated: int
    periods: int


class TopicFlags(Record):
    """`highest` is the flagged period with the highest focused index."""

    topic: str
    posts: int
    flagged: int
    highest: str | None


class BurstsResult(AnalysisResult):
    tables_written = {
        "flagged": TableDoc(
            meaning="One flagged period of one topic.",
            columns={
                **_KEY,
                "kind": "`focused` if the new information drew attention, or else `unfocused`.",
                "index": "The index of that kind.",
                **_EVIDENCE,
                "new_words": "The 12 commonest new words.",
            },
        ),
        "series": TableDoc(
            meaning="One topic in one period. A period with no posts at all has no row.",
            columns={
                **_KEY,
                "burst": "How far the topic's posts exceed their usual number, from 0 to 1.",
                "information": "The information in its new words, from 0 to 1.",
                "focused": "Burst times information.",
                "unfocused": "One less burst, times information.",
                "flagged": "Whether the focused index is high, beyond what chance gives.",
                "flagged_unfocused": "The same for the unfocused index.",
                **_EVIDENCE,
                "words": "The number of words. A word counts once in each post.",
                "new_words": "The number of words that the topic had not had for a window.",
            },
        ),
        "examples": TableDoc(
            meaning="One of up to three posts that have most of a flagged period's new words.",
            columns={
                **_KEY,
                "id": "The post's id.",
                "text": "Its text, with handles masked, if `scores.text_and_author` is on.",
            },
        ),
    }

    period: str
    time_zone: str
    span: str
    counts: BurstCounts
    news: ReadAccount | None
    within: list[str]  # the aspects that were asked for
    topics: list[TopicFlags]

    def findings(self) -> Lines:
        yield from super().findings()
        periods = f"{self.counts.periods:,} {self.period}s, {self.span} ({self.time_zone})"
        undated = f"; {self.counts.undated:,} posts have no time" if self.counts.undated else ""
        yield "Periods", periods + undated
        if self.news:
            yield "News", f"{self.news.read:,} read, {self.news.rejected:,} rejected"
        for one in self.topics:
            highest = f", highest on {one.highest}" if one.flagged else ""
            yield "Topic", f"{one.topic}: {one.posts:,} posts, {one.flagged:,} flagged{highest}"
