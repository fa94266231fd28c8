"""What `score` stored, and its summary."""

from __future__ import annotations

from collections import Counter

from hefspark.corpus.days import by_language
from hefspark.pipeline.daily import DAY_COLUMNS, READING_TABLES, PostTableResult, listed_languages
from hefspark.pipeline.prepare import POST_DOCS
from hefspark.pipeline.result import Lines, Record, TableDoc

SCORES, TOPIC_TERMS, TRAINING_POSTS = "scores", "topic_terms", "training_posts"
FROM_THE_POST = ("id", "text", "created_at", "user_id", "has_time", "kind")

_MODEL_ID = "The `id` in the manifest of the model."


class ScoreCounts(Record):
    """`unscored` is by reason, and `uncovered_languages` parts one of the reasons by language."""

    posts: int
    scored: int
    unscored: dict[str, int]
    uncovered_languages: dict[str, int] = {}

    @classmethod
    def of(cls, counts: Counter[str]) -> ScoreCounts:
        languages = by_language(counts, "uncovered")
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
        if self.uncovered_languages:
            remedy = "To score a language, fit with --labels or --aspects in that language."
            reasons += f" ({listed_languages(self.uncovered_languages)}). {remedy}"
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

    def findings(self) -> Lines:
        yield from self.input.lines()
        yield from self.counts.lines()
        yield from self.day_findings()
