"""What `score` stored, and its summary."""

from __future__ import annotations

from collections import Counter

from hefspark.pipeline.daily import DAY_COLUMNS, READING_TABLES, PostTableResult
from hefspark.pipeline.prepare import POST_DOCS
from hefspark.pipeline.result import Lines, Record, TableDoc

SCORES, TOPIC_TERMS, TRAINING_POSTS = "scores", "topic_terms", "training_posts"
FROM_THE_POST = ("id", "text", "created_at", "user_id", "has_time")
UNCOVERED = "uncovered "
"""With a language after it, the name of a count of posts that the model has no labels for."""

_SHOWN_LANGUAGES = 6
_MODEL_ID = "The `id` in the manifest of the model."


class ScoreCounts(Record):
    """`unscored` is by reason, and `uncovered_languages` parts one of the reasons by language."""

    posts: int
    scored: int
    unscored: dict[str, int]
    uncovered_languages: dict[str, int] = {}

    @classmethod
    def of(cls, counts: Counter[str]) -> ScoreCounts:
        named = (pair for pair in counts.most_common() if pair[0].startswith(UNCOVERED))
        languages = {name.removeprefix(UNCOVERED): posts for name, posts in named}
        uncovered = sum(languages.values())
        unscored = {
            "with_no_known_term": counts["posts"] - counts["scored"] - uncovered,
            "in_a_language_without_labels": uncovered,
        }
        return cls(
            posts=counts["posts"],
            scored=counts["scored"],
            unscored=unscored,
            uncovered_languages=languages,
        )

    def lines(self) -> Lines:
        yield "Scored", f"{self.scored:,} of {self.posts:,} posts"
        reasons = ", ".join(
            f"{n:,} {why.replace('_', ' ')}" for why, n in self.unscored.items() if n
        )
        if languages := [f"{name} {n:,}" for name, n in self.uncovered_languages.items()]:
            more = len(languages[_SHOWN_LANGUAGES:])
            shown = ", ".join(languages[:_SHOWN_LANGUAGES]) + f" and {more} more" * bool(more)
            remedy = "To score a language, train with --aspects keywords or --labels in it."
            reasons += f" ({shown}). {remedy}"
        if reasons:
            yield "Unscored", reasons


class ScoreResult(PostTableResult):
    """After a daily run, `counts` is of all the stored days, and `model_id` is of that run."""

    tables_written = {
        SCORES: TableDoc(
            meaning="A post and its scores. Columns named in `input.keep` are added to these. A "
            "post that could not be scored has null in `aspect`, `aspects` and every `p_` column.",
            columns={
                **{name: POST_DOCS[name] for name in (*FROM_THE_POST, "lang")},
                "model_id": _MODEL_ID,
                "aspect": "The aspect with the largest share.",
                "aspects": "Every aspect that the post is about, strongest first.",
                "known_terms": "The number of the post's distinct terms that the model knows.",
                "topic": "The post's main topic, whose terms are in `topic_terms`.",
                "p_<aspect>": "The aspect's share of the post; a post's shares sum to 1. The name "
                "is in lower case, with `_` for spaces and punctuation.",
                **DAY_COLUMNS,
            },
        ),
        TOPIC_TERMS: TableDoc(
            meaning="A topic of a model that scored the posts.",
            columns={"model_id": _MODEL_ID, "topic": "Its number.", "terms": "Its top terms."},
        ),
        TRAINING_POSTS: TableDoc(
            meaning="A labelled post that a model learned from. Checks of the scores leave it out.",
            columns={"model_id": _MODEL_ID, "hash": "A hash of the post's wording."},
        ),
        **READING_TABLES,
    }

    counts: ScoreCounts
    model_id: str
    aspects: list[str]
    text_and_author: bool
    tokenizer: dict[str, object]
    corpus: str | None  # the folder that was scored, if it was a corpus
    smoothing: float = 0.0

    def findings(self) -> Lines:
        yield from self.input.lines()
        yield from self.counts.lines()
        yield from self.day_findings()
