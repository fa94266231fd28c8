"""What `topics` learned, and its summary."""

from typing import Any

from hefspark.pipeline.result import Lines, Record, Result, TableDoc


class StoredRun(Record):
    """One LDA run. `curve` holds sweeps and the log-likelihood a token that they reached."""

    topic_count: int
    alpha: float
    beta: float
    iterations: int
    log_likelihood: float | None
    curve: list[tuple[int, float]]


class TopicsResult(Result):
    """`sample_share` is the share of the corpus's posts that was drawn for training."""

    tables_written = {
        "topics": TableDoc(
            meaning="One row for each topic of each LDA run.",
            columns={
                "topic": "The topic's number. Numbers start at 0 and go on through the runs.",
                "run": "The LDA run that it belongs to. Run 0 has the most topics.",
                "tokens": "The number of tokens that it holds.",
                "terms": "Its ten most frequent terms.",
            },
        ),
        "vocabulary": TableDoc(
            meaning="One row for each term that the topics know, the most frequent first.",
            columns={
                "term": "The term.",
                "posts": "The number of training posts that hold it.",
                "idf": "Its inverse document frequency.",
            },
        ),
    }

    corpus: str
    corpus_id: str | None = None
    corpus_posts: int
    days: dict[str, str] | None = None
    engine: str
    sample_share: float
    training_posts: int
    partitions: int
    terms: int
    runs: list[StoredRun]
    tokenizer: dict[str, Any]

    def findings(self) -> Lines:
        sizes = " + ".join(f"{run.topic_count:,}" for run in self.runs)
        source = f"{self.training_posts:,} posts"
        if self.sample_share < 1:
            source = f"a {self.sample_share:.1%} sample ({source})"
        yield "Topics", f"{sizes} by {self.engine}, over {self.terms:,} terms of {source}"
