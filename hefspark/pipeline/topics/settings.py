"""What decides the result of `topics`. Its groups of settings are shared with `evaluate`."""

from hefspark.pipeline.declaration import Declaration
from hefspark.settings.model import TopicSettings

_DECIDING = [
    f"topics.{name}" for name in TopicSettings.model_fields if name != "checkpoint_seconds"
]

DECLARED = Declaration(settings=(*_DECIDING, "mllib", "seed"))
