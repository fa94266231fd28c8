"""Life-aspect distributions of Japanese and English posts, on Spark. See docs/python.md."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from hefspark.commands import COMMANDS

if TYPE_CHECKING:
    from hefspark.model.aspect_model import AspectModel
    from hefspark.store.locations import Place

__version__ = "0.2.0"

# Imported on first use, so that `import hefspark` loads neither Spark nor NumPy.
_HOMES = {
    "AspectModel": "model.aspect_model",
    "Filters": "scores.filters",
    "HefsparkError": "errors",
    "Settings": "settings",
    **dict.fromkeys(("fit", "prepare", "score", "train_topics"), "api"),
    **{name: f"pipeline.{command.key}" for command in COMMANDS for name in command.functions},
}
__all__ = ["load", *_HOMES]


def load(path: Place) -> AspectModel:
    """The model that `fit` wrote, or the one that `promote` put in use. No JVM for a local path."""
    from hefspark.model.in_use import load_model

    return load_model(path)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hefspark' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hefspark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
