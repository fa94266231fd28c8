"""What `find` found, and how it is shown."""

from collections.abc import Iterator

from hefspark.pipeline.find.query import SHARE
from hefspark.pipeline.result import Lines, TableDoc
from hefspark.pipeline.score_questions import AnswerResult, local_rows
from hefspark.pipeline.screen import one_line

POSTS = "posts"

_LISTED_CHARACTERS = 500


class FindResult(AnswerResult):
    """`posts` is the number in the table, which a limit may keep under that of the `matches`."""

    tables_written = {
        POSTS: TableDoc(
            meaning="A post that matches, with every column of the scores and of joined tables.",
            columns={SHARE: "With `--aspect`, the share that those aspects hold together."},
        )
    }

    posts: int
    matches: int

    def findings(self) -> Lines:
        if self.filters:
            yield "Filters", self.filters
        yield "Found", f"{self.posts:,} of {self.matches:,} matching posts"

    def post_lines(self) -> Iterator[str]:
        """Each post as two lines for a terminal: its facts, and its text."""
        table = self.read()
        for row in local_rows(table, self.time_zone):
            post = dict(zip(table.column_names, row, strict=True))
            facts = [
                f"{post[SHARE]:.2f}" if SHARE in post else "",
                _when(post),
                ", ".join(post.get("aspects") or post.get("moods") or ()),
                post["kind"] if post.get("kind") in ("retweet", "automatic") else "",
                f"id {post['id']}",
            ]
            yield "  ".join(one_line(fact) for fact in facts if fact)
            if text := one_line(post.get("text") or ""):
                yield f"      {text[:_LISTED_CHARACTERS]}{'…' * (len(text) > _LISTED_CHARACTERS)}"


def _when(post: dict) -> str:
    if not post.get("created_at"):
        return "undated"
    return format(
        post["created_at"], "%Y-%m-%d" if post.get("has_time") is False else "%Y-%m-%d %H:%M"
    )
