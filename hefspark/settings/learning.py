"""Settings for tokenizing, topics and the aspect model. None means: follow the corpus's size."""

from typing import Literal

from pydantic import Field

from hefspark.settings.section import Section


class TextSettings(Section):
    dictionary: str = "ipadic"
    user_dictionary: str | None = None
    stop_words: str | None = None
    default_stop_words: bool = True


class TopicSettings(Section):
    engine: Literal["gibbs", "mllib"] = "gibbs"
    count: int | None = Field(None, ge=2, le=10_000)
    iterations: int | None = Field(None, ge=1)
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
    method: Literal["calibrated", "paper"] = "calibrated"
    encoder: str | None = None
    starter: Literal["auto", "add", "off"] = "auto"
    training_set: Literal["ranked", "multi", "single"] = "ranked"
    min_group_share: float = Field(0.05, ge=0, le=0.5)
