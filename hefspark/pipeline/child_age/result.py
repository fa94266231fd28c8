"""What `child-age` found, and its summary."""

from hefspark.classify.examples import listed
from hefspark.corpus.readers import ReadAccount
from hefspark.pipeline.child_age.phrases import AGES
from hefspark.pipeline.classify import TrainingResult
from hefspark.pipeline.result import Lines, Record, Result, TableDoc

LEAST_EXAMPLES = 100
"""With a few dozen, a lucky validation makes for confident nonsense."""


class Training(Record):
    """The classifier of posts or of profiles. `authors` counts those who state each age alone."""

    authors: dict[str, int]
    result: TrainingResult | None

    @property
    def examples(self) -> int:
        """How many texts with an age from 0 to 6 it had."""
        return sum(self.result.labels.get(age, 0) for age in AGES) if self.result else 0

    @property
    def is_used(self) -> bool:
        """Whether it may give posts their age."""
        return self.examples >= LEAST_EXAMPLES and bool(self.result and self.result.beats_chance)

    def lines(self, title: str) -> Lines:
        if self.result is None:
            stating = {age: count for age, count in self.authors.items() if count}
            few = f"too few authors state an age to learn from (by age, {listed(stating)})"
            yield title, f"no classifier: {few if stating else 'none states one age from 0 to 6'}"
            return
        yield from self.result.test_lines(title)
        if self.examples < LEAST_EXAMPLES:
            yield (
                "Unused",
                f"it has {self.examples} examples of the ages 0 to 6, and needs {LEAST_EXAMPLES}",
            )
        elif not self.is_used:
            yield "Unused", "it does no better than chance in validation"


class ChildAgeResult(Result):
    """`sources` counts posts by where their age comes from, and `ages` does so for each age."""

    tables_written = {
        "posts": TableDoc(
            meaning="Each parenting post, with the ages of the children that it is about.",
            columns={
                "id": "The post's id.",
                "text": "Its text. Without `--authors`, handles, addresses and links are masked.",
                "created_at": "When it was posted.",
                "user_id": "Its author. Only `--authors` writes this column.",
                "ages": "The ages, from 0 to 6. A post about siblings has several.",
                "source": "Where they come from: stated, profile or predicted. A post with no age "
                "has older or unknown.",
                "probability": "How sure a classifier was, where one chose.",
            },
        )
    }

    input: ReadAccount
    parenting_posts: int
    sources: dict[str, int]
    ages: dict[str, dict[str, int]]
    classifiers: dict[str, Training]

    def findings(self) -> Lines:
        yield from self.input.lines()
        sources = ", ".join(f"{count:,} {source}" for source, count in self.sources.items())
        yield "Parenting", f"{self.parenting_posts:,} posts; ages: {sources}"
        totals = {age: sum(counts.values()) for age, counts in self.ages.items()}
        if any(totals.values()):
            yield "Ages", ", ".join(f"{n:,} posts at {age}" for age, n in totals.items() if n)
        for side, training in self.classifiers.items():
            yield from training.lines(f"{side.title()}s")
