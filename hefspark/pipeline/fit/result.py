"""What `fit` stored, and its summary."""

from hefspark.model.aspect_model import AspectModel
from hefspark.pipeline.result import Lines, Record, Result, TableDoc

_TOPIC = "The topic's number, counted from 0 through the LDA runs."
_RUN = "The LDA run that the topic is from. Run 0 has the most topics."
_SHOWN_KEYWORDS = 20


class LabelsUsed(Record):
    """The numbers of posts that the model learned from: yours, and those of the starter set."""

    file: str | None
    own: int
    starter: int


class KeywordFindings(Record):
    """What became of one aspect's keywords in the sample of the corpus."""

    aspect: str
    posts: int  # that hold a keyword
    terms_taken_on: list[str]
    never_found: list[str]


class FitResult(Result):
    """`penalty` is that of the calibration; null where the method has none."""

    tables_written = {
        "associations": TableDoc(
            meaning="How strongly a topic is tied to an aspect.",
            columns={
                "aspect": "The aspect.",
                "run": _RUN,
                "topic": _TOPIC,
                "relevance": "The aspect's share of the topic. The `paper` method has p(a, t).",
                "rank": "1 for the aspect's most relevant topic of that run.",
                "t_value": "The t value of a cut just below this topic.",
                "kept": "Whether the topic counts as one of the aspect's.",
                "within_aspect": "The relevance over its sum on the aspect's kept topics.",
                "within_topic": "The relevance over its sum on all aspects.",
            },
        ),
        "topics": TableDoc(
            meaning="A topic.",
            columns={
                "topic": _TOPIC,
                "run": _RUN,
                "tokens": "The number of tokens that it holds.",
                "terms": "Its most frequent terms.",
            },
        ),
        "terms": TableDoc(
            meaning="A row of the model's tables.",
            columns={"term": "A term, a pair of terms, an emoji or a linked site."},
        ),
        "term_topics": TableDoc(
            meaning="A topic of run 0 that holds at least a tenth of a term's tokens.",
            columns={"term": "The term.", "topic": _TOPIC, "share": "That share, p(t | w)."},
        ),
        "training_posts": TableDoc(
            meaning="One of your labelled posts, so that tests of the model can leave it out.",
            columns={"hash": "A hash of the post's wording."},
        ),
    }

    method: str
    aspects: list[str]
    languages: list[str]
    encoder: str | None
    tokenizer: dict[str, object]
    topics: str
    topics_id: str
    labels: LabelsUsed
    uses_starter_model: bool = False
    penalty: float | None = None
    keywords: list[KeywordFindings] = []

    @property
    def model(self) -> AspectModel:
        return AspectModel.load(self.folder)

    def findings(self) -> Lines:
        sources = {
            f"{self.labels.own:,} labelled posts": self.labels.own,
            "keywords": self.keywords,
            "the starter model": self.uses_starter_model,
            f"{self.labels.starter:,} model-written starter posts": self.labels.starter
            and not self.uses_starter_model,
        }
        used = " and ".join(name for name, is_used in sources.items() if is_used)
        aspects = f"{len(self.aspects)} aspects by the {self.method} method"
        yield "Model", f"{aspects}, from {used}; it scores {', '.join(self.languages)}"
        for found in self.keywords:
            taken = ", ".join(found.terms_taken_on) or "no other term"
            yield "Aspect", f"{found.aspect}: {found.posts:,} posts had a keyword; took on {taken}"
        for found in self.keywords:
            if missing := found.never_found:
                more = len(missing[_SHOWN_KEYWORDS:])
                shown = ", ".join(missing[:_SHOWN_KEYWORDS]) + f" and {more} more" * bool(more)
                yield "Not found", f"{found.aspect}: {shown}"
