"""Settings for `classify`, which `child-age` uses too."""

from typing import Any, Literal, get_args

from pydantic import field_validator

from hefspark.settings.section import Flag, Section, setting

Method = Literal[
    "naive_bayes", "logistic", "svm", "neural_network", "xgboost", "forest", "tree", "bert"
]
BERT = "bert"
_DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class ClassifySettings(Section):
    methods: tuple[Method, ...] = setting(
        (),
        f"A method to try: {', '.join(get_args(Method))}. The default is all but bert.",
        Flag("--method", "M"),
    )
    folds: int = setting(5, "The number of validation folds.", ge=2, le=20)
    search_posts: int = setting(
        10_000, "The grid search uses about this many posts. The last fit uses all.", ge=100
    )
    multi_label: bool | None = setting(
        None, "Whether a post may have several labels. By default the file shows it."
    )
    encoder: str | None = setting(
        None,
        "A model to fine-tune as the method bert, by its Hugging Face name or folder. "
        f"Without it, bert uses {_DEFAULT_ENCODER}.",
        Flag("--encoder", "NAME"),
    )
    epochs: int = setting(4, "The number of passes over the posts that bert makes.", ge=1)
    learning_rate: float = setting(1e-4, "The learning rate of bert.", gt=0, lt=1)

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
