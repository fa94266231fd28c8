"""Settings for `classify`, which `child-age` uses too."""

from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from hefspark.settings.section import Section

Method = Literal[
    "naive_bayes", "logistic", "svm", "neural_network", "xgboost", "forest", "tree", "bert"
]
BERT = "bert"
_DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class ClassifySettings(Section):
    """No `methods` means all that need no extra. Naming an `encoder` adds BERT."""

    methods: tuple[Method, ...] = ()
    folds: int = Field(5, ge=2, le=20)
    search_posts: int = Field(10_000, ge=100)
    multi_label: bool | None = None
    encoder: str | None = None
    epochs: int = Field(4, ge=1)
    learning_rate: float = Field(1e-4, gt=0, lt=1)

    @field_validator("methods", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        listed = [names] if isinstance(names, str) else names
        if not isinstance(listed, list | tuple):
            return names
        return [name for item in listed for name in str(item).lower().replace(",", " ").split()]

    @property
    def chosen_methods(self) -> list[str]:
        """Simplest first, which is how a tie is settled."""
        asked = set(self.methods or set(get_args(Method)) - {BERT})
        return [m for m in get_args(Method) if m in asked or (m == BERT and self.encoder)]

    @property
    def pretrained(self) -> str:
        return self.encoder or _DEFAULT_ENCODER
