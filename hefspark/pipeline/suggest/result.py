"""What `suggest` wrote, and what to do with it."""

from hefspark.pipeline.sheet_posts import SheetResult


class SuggestResult(SheetResult):
    """`labels_left_out` is the model's label file, if the sheet does not carry it on."""

    posts: int
    earlier_rows: int
    is_random: bool
    labels_left_out: str | None

    def __str__(self) -> str:
        earlier = f", above {self.earlier_rows:,} earlier rows" if self.earlier_rows else ""
        drawn = "random posts" if self.is_random else "posts"
        use = "`summarize` or `compare` --check" if self.is_random else "`run` or `fit` --labels"
        lines = [
            f"Wrote {self.posts:,} {drawn} to label to {self.file}{earlier}.",
            f"Fill in their aspects, best first, then give {use} {self.file}",
        ]
        if self.is_random:
            lines.append("Label every row from the top down, and do not train on this sheet.")
        elif self.labels_left_out:
            lines.append(
                "It lacks the model's labels. For one sheet with all of them, run this with "
                f"--labels {self.labels_left_out}"
            )
        return "\n".join(lines)
