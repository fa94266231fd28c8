"""What `promote` decided."""

import html

from hefspark.pipeline.result import Record


class Comparison(Record):
    """The Brier scores of the two models, on so many posts that neither learned from."""

    posts: int
    current_error: float
    candidate_error: float


class Decision(Record):
    """The ids of the model now in use and of the candidate. A first model is not compared."""

    in_use: str
    candidate: str
    comparison: Comparison | None = None

    def __str__(self) -> str:
        is_new = self.in_use == self.candidate
        outcome = "the new model" if is_new else f"as before: {self.candidate} is worse"
        compared = ""
        if found := self.comparison:
            compared = (
                f"{'Compared':<10}Brier score {found.candidate_error:.4f} for the new model and "
                f"{found.current_error:.4f} for the current, on {found.posts:,} held-out posts\n"
            )
        return f"{compared}{'In use':<10}{self.in_use}, {outcome}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
