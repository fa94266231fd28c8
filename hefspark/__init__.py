"""Life-aspect distributions of Japanese and English posts, on Spark. See docs/python.md."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hefspark.api import fit, prepare, score, train_topics
    from hefspark.errors import HefsparkError
    from hefspark.model.aspect_model import AspectModel
    from hefspark.runtime.storage import Place
    from hefspark.settings import Settings

__version__ = "0.1.0"
__all__ = [
    "AspectModel",
    "HefsparkError",
    "Settings",
    "fit",
    "load",
    "prepare",
    "score",
    "train_topics",
]

# Imported on first use, so that `import hefspark` loads neither Spark nor NumPy.
_HOMES = {"AspectModel": "model.aspect_model", "HefsparkError": "errors", "Settings": "settings"}


def load(path: Place) -> AspectModel:
    """The model that `fit` wrote, or the one that `promote` put in use. No JVM for a local path."""
    from hefspark.model.aspect_model import AspectModel
    from hefspark.model.in_use import model_folder_of

    return AspectModel.load(model_folder_of(path))


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hefspark' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hefspark.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
