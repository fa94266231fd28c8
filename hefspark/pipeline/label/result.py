"""What `label` wrote, and what it cost."""

from hefspark.pipeline.sheet_posts import SheetResult


class LabelResult(SheetResult):
    """Of the `posts` drawn, `sent` were sent by this run. `aspects` counts the main aspects."""

    annotator: str
    posts: int
    sent: int
    unusable: int
    aspects: dict[str, int]

    def __str__(self) -> str:
        labelled, kept = self.posts - self.unusable, self.posts - self.sent
        counts = ", ".join(f"{name} {count:,}" for name, count in self.aspects.items())
        return "\n".join(
            [
                f"Wrote {labelled:,} posts labelled by {self.annotator} to {self.file}.",
                f"Sent {self.sent:,} posts; {kept:,} were answered before. "
                f"Replies that could not be used: {self.unusable:,}.",
                f"Main aspects: {counts}.",
                f"Read some of them, then give `run` or `fit` --labels {self.file}",
            ]
        )
