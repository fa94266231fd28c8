"""Settings for tokenizing, topics and the aspect model. None means: follow the corpus's size."""

from typing import Literal

from pydantic import Field

from hefspark.settings.section import Flag, Section, setting


class TextSettings(Section):
    dictionary: str = "ipadic"
    user_dictionary: str | None = None
    stop_words: str | None = None
    default_stop_words: bool = True


class TopicSettings(Section):
    engine: Literal["gibbs", "mllib"] = setting(
        "gibbs", "The LDA engine: hefspark's own Gibbs sampler, or Spark MLlib.", Flag("--engine")
    )
    count: int | None = setting(
        None,
        "Train one LDA of this many topics and nothing else. The default trains several, sized to "
        "the corpus, and is more accurate.",
        Flag("--topics", "K"),
        ge=2,
        le=10_000,
    )
    iterations: int | None = setting(
        None,
        "The number of Gibbs sweeps, EM steps or online batches. The default is 60, or 100 for a "
        "single Gibbs run.",
        Flag("--iterations", "N"),
        ge=1,
    )
    alpha: float | None = Field(None, gt=0)
    beta: float = Field(0.1, gt=0)
    min_posts: int | None = Field(None, ge=1)
    max_terms: int = Field(200_000, ge=2)
    pooling: bool = True
    pool_tokens: int = Field(30, ge=2, le=250)
    max_posts: int = Field(2_000_000, ge=100)
    partitions: int | None = Field(None, ge=1)
    checkpoint_seconds: float = Field(60, ge=0)


class MllibSettings(Section):
    optimizer: Literal["em", "online"] = "em"
    batch_documents: int = Field(4000, ge=1)
    learning_offset: float = Field(1.0, gt=0)
    learning_decay: float = Field(0.51, gt=0.5, le=1)
    checkpoint_interval: int = Field(10, ge=1)


class FitSettings(Section):
    method: Literal["calibrated", "paper"] = setting(
        "calibrated", "The method. `paper` is the published one, as printed.", Flag("--method")
    )
    encoder: str | None = setting(
        None,
        "A sentence encoder to add, by its Hugging Face name or folder.",
        Flag("--encoder", "NAME"),
    )
    starter: Literal["auto", "add", "off"] = "auto"
    training_set: Literal["ranked", "multi", "single"] = "ranked"
    min_group_share: float = Field(0.05, ge=0, le=0.5)
