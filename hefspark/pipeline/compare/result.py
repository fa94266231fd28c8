"""What `compare` found, and its summary."""

from typing import Literal

from hefspark.pipeline.result import Lines, Record, TableDoc
from hefspark.pipeline.score_questions import AnswerResult, left_out_lines
from hefspark.report.wording import Wording
from hefspark.scores.checks import SAMPLING, SAMPLING_AND_MODEL

ASPECTS, TERMS, TOPICS = "aspects", "terms", "topics"

_ENGLISH = Wording()
_TEST_COLUMNS = {
    "first": "The share on the first side. When authors are compared with themselves, each has "
    "the same weight on both sides, so this can differ from what `summarize` gives.",
    "second": "The share on the second side.",
    "difference": "`second` less `first`.",
    "low": "The lower end of the difference's interval. All the table's intervals hold at once "
    "with 95% confidence.",
    "high": "The upper end of that interval.",
    "p_value": "The two-sided p-value, multiplied by the number of tests. It is under 0.05 just "
    "when the interval leaves out 0.",
    "interval_covers": "Either `sampling only` or, for aspects with `--check`, `sampling and the "
    "model's errors`.",
}


class Side(Record):
    """`posts` and `authors` are those that the shares count."""

    name: str
    posts: int
    authors: int
    checks: int | None = None


class Change(Record):
    name: str
    first: float
    second: float
    low: float
    high: float
    p_value: float


class CompareResult(AnswerResult):
    """`by` is None for a split in time. `changes` are the aspects that differ, largest first."""

    tables_written = {
        ASPECTS: TableDoc(
            meaning="An aspect's share on the two sides. Rows are in order of their p-values.",
            columns={"aspect": "The aspect, or the mood.", **_TEST_COLUMNS},
        ),
        TERMS: TableDoc(
            meaning="A term that leans to one side, in a random sample of the posts.",
            columns={
                "term": "The term.",
                "first": "The share of the first side's posts that have it.",
                "second": "The same for the second side.",
                "difference": "`second` less `first`.",
                "score": "The weighted log odds ratio over its standard error, which ranks the "
                "terms. It is positive toward the second side.",
                "first_posts": "The number of the first side's sampled posts that have it.",
                "second_posts": "The same for the second side.",
            },
        ),
        TOPICS: TableDoc(
            meaning="One of the topics that differ most, surest first. Its test allows for the "
            "number of all the topics.",
            columns={
                "topic": "The topic's number.",
                "terms": "Its top terms.",
                **_TEST_COLUMNS,
            },
        ),
    }

    noun: str
    by: str | None
    first: Side
    second: Side
    is_paired: bool
    units: Literal["authors", "days", "posts"]
    unpaired_posts: int
    left_out: dict[str, int]
    changes: list[Change]
    leaning_terms: tuple[list[str], list[str]]
    notes: list[str]

    @property
    def interval_covers(self) -> str:
        return SAMPLING if self.first.checks is None else SAMPLING_AND_MODEL

    def side_names(self, _: Wording = _ENGLISH) -> tuple[str, str]:
        if self.by is None:
            return _("before {day}", day=self.first.name), _("from {day}", day=self.first.name)
        return f"{self.by} {self.first.name}", f"{self.by} {self.second.name}"

    def design(self, _: Wording = _ENGLISH) -> str:
        """How the sides were compared, and what the result speaks for."""
        if self.is_paired:
            how = _("Each author is compared with themselves.")
        elif self.first.authors or self.second.authors:
            how = _("All the posts of one side are compared with all those of the other.")
        else:
            return _(
                "The posts name no author, so each counts as independent. If a few people wrote "
                "most of them, the intervals are too narrow."
            )
        if self.units == "authors":
            scope = _(
                "Authors are the units, so the result speaks for people like these, at these times."
            )
        elif self.units == "days":
            scope = _(
                "Days are the units, so the result speaks only for these few accounts, and not "
                "for other people."
            )
        else:
            scope = _(
                "Single posts are the units, so the result speaks only for these few accounts on "
                "these days."
            )
        return f"{how} {scope}"

    def findings(self) -> Lines:
        if self.filters:
            yield "Filters", self.filters
        names = self.side_names()
        for title, name, side in zip(
            ("First", "Second"), names, (self.first, self.second), strict=True
        ):
            authors = f" by {side.authors:,} author{'s' * (side.authors > 1)}" * bool(side.authors)
            checks = "" if side.checks is None else f", {side.checks:,} of them checked"
            yield title, f"{name}: {side.posts:,} posts{authors}{checks}"
        yield from left_out_lines(self.left_out)
        if self.unpaired_posts:
            yield "Left out", f"{self.unpaired_posts:,} posts by authors who are on one side only"
        yield "Method", self.design()
        yield (
            "Intervals",
            f"95% for all {self.noun}s at once; they cover {self.interval_covers}",
        )
        for c in self.changes:
            interval = f"{100 * c.low:+.1f} to {100 * c.high:+.1f}"
            points = f"{100 * (c.second - c.first):+.1f} points ({interval})"
            shares = f"{c.name} {c.first:.1%} to {c.second:.1%}"
            yield (
                "Higher" if c.second > c.first else "Lower",
                f"{shares}: {points}, p {p_text(c.p_value)}",
            )
        if not self.changes:
            yield "Result", f"No {self.noun} differs by more than chance."
        for name, terms in zip(names, self.leaning_terms, strict=True):
            if terms:
                yield "Terms", f"{name}: {', '.join(terms)}"
        yield from (("Note", note) for note in self.notes)


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"= {p_value:.3f}"
