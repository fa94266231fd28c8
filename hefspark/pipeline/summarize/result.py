"""What `summarize` found, and how it is shown."""

from collections.abc import Iterator
from itertools import groupby, islice

from hefspark.pipeline.result import Lines, TableDoc
from hefspark.pipeline.score_questions import AnswerResult, left_out_lines
from hefspark.pipeline.screen import bar, one_line, padded
from hefspark.scores.checks import MIN_CHECKS, SAMPLING

SHARES = "shares"

_PRINTED_LINES = 32


class SummarizeResult(AnswerResult):
    """`noun` is aspect, mood or topic. `left_out` counts the posts that shares omit, by reason."""

    tables_written = {
        SHARES: TableDoc(
            meaning="The share of one aspect, mood or topic in one group of posts.",
            columns={
                "<by>": "A column for each name given to `--by`: the group's period or value.",
                "aspect": "The aspect. The column is `mood` for moods, and `topic` for topics.",
                "terms": "For a topic, its top terms.",
                "posts": "The number of the group's posts that were counted.",
                "share": "The aspect's mean share in those posts. For a mood or a topic, the "
                "share of the posts that have it.",
                "low": "The lower end of the 95% interval.",
                "high": "The upper end of the 95% interval.",
                "checks": "With `--check`, the number of the group's posts that were labelled.",
                "interval_covers": "Either `sampling only` or, for a share that `--check` "
                "corrected, `sampling and the model's errors`.",
            },
        )
    }

    noun: str
    by: list[str]
    left_out: dict[str, int]
    checks: int | None = None
    groups_not_corrected: int = 0
    notes: list[str] = []

    def findings(self) -> Lines:
        if self.filters:
            yield "Filters", self.filters
        yield from left_out_lines(self.left_out)
        zone = f"Times are in {self.time_zone}."
        if self.checks is None:
            remedy = "; --check adds them" * (self.noun == "aspect")
            yield "Intervals", f"95%, for {SAMPLING}, without the model's errors{remedy}. {zone}"
        else:
            covered = "for sampling and the model's errors"
            yield "Intervals", f"95%, {covered}. Shares are corrected by {self.checks:,} checks."
        if self.groups_not_corrected:
            few = f"{self.groups_not_corrected:,} groups have under {MIN_CHECKS} checks"
            yield "Note", f"{few}. They are not corrected, and their intervals cover {SAMPLING}."
        yield from (("Note", note) for note in self.notes)

    def __str__(self) -> str:
        first = [line.rstrip() for line in islice(self.table_lines(), _PRINTED_LINES + 1)]
        shown = [*first[:_PRINTED_LINES], *["..."] * (len(first) > _PRINTED_LINES)]
        return "\n".join([*shown, super().__str__()])

    def table_lines(self) -> Iterator[str]:
        """Each group's shares as lines for a terminal, largest first."""
        rows = self.read().to_pylist()
        if not rows:
            yield "No post is left to count."
        for keys, group in groupby(rows, lambda row: [row[name] for name in self.by]):
            members = sorted(group, key=lambda row: -row["share"])
            title = ", ".join("(none)" if key is None else one_line(key) for key in keys)
            is_apart = self.checks is not None and members[0]["interval_covers"] == SAMPLING
            yield f"{title or 'All'}: {members[0]['posts']:,} posts{' (not corrected)' * is_apart}"
            for name, row in zip(padded([r[self.noun] for r in members]), members, strict=True):
                figures = f"{row['share']:6.1%}  {row['low']:6.1%} to {row['high']:6.1%}"
                yield f"  {name}  {figures}  {one_line(row.get('terms') or bar(row['share']))}"
