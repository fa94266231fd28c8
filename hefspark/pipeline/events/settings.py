"""The settings and side files of `events`."""

from typing import Literal

from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import setting


class EventSettings(CommandSettings):
    group = "events"

    min_posts: int = setting(
        5,
        "The number of different posts that an entity needs in a day for a snapshot. Where "
        "days have under 20 authors, a common noun needs two fewer.",
        ge=2,
    )
    common_nouns: bool = setting(
        True, "Whether a common noun gets a snapshot on a day when it bursts, as names do."
    )
    max_posts: int = setting(
        100, "The most posts of one snapshot that are drawn, tagged and read.", ge=10, le=1000
    )
    history_days: int = setting(
        28, "The number of earlier days that an entity's day is compared with.", ge=2, le=365
    )
    threshold: float = setting(
        0.5, "A snapshot is an event if its probability is at least this.", ge=0, le=1
    )
    features: Literal["aboutness", "basic"] = setting(
        "aboutness", "The detector's features: the paper's EventAboutness, or its EventBasic."
    )
    ranking: Literal["aboutness", "tfidf"] = setting(
        "aboutness", "How the main entities of a snapshot are ranked."
    )
    max_snapshots: int = setting(
        20_000,
        "The most snapshots that are merged into events. The summary counts any weaker ones.",
        ge=1,
    )


ENTITIES = SideFile("entities", "A table of entity and aliases. Only these get snapshots.")
LABELS = SideFile("labels", "A table of entity, day and label (1 or 0) to train the detector on.")
LEXICON = SideFile("lexicon", "A table of word and polarity, added to the shipped polar words.")
DECLARED = Declaration(settings=("events", *SHOWN), files=(ENTITIES, LABELS, LEXICON))
