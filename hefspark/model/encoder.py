"""A pretrained sentence encoder, from the `encoder` extra."""

import functools
import importlib.util
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from hefspark.errors import SetupError


def require_encoder_extra() -> None:
    if importlib.util.find_spec("sentence_transformers") is None:
        raise SetupError('An encoder needs an extra. In the checkout run: pip install ".[encoder]"')


def stored_name(name: str) -> str:
    """A folder is stored by its full path, so that the model works from any other."""
    return os.path.abspath(name) if os.path.isdir(name) else name


def encode(name: str, texts: Sequence[str]) -> np.ndarray:
    """(texts, dimensions) rows of length 1, computed on a GPU where there is one."""
    encoder = _open_encoder(name)
    batch_size = 32 if encoder.device.type == "cpu" else 256
    options = {"normalize_embeddings": True, "show_progress_bar": False}
    return np.asarray(encoder.encode(list(texts), batch_size=batch_size, **options), np.float32)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Around the loading of a pretrained model: no chatter, and one line if it fails."""
    require_encoder_extra()
    import huggingface_hub
    import transformers

    for library in (transformers, huggingface_hub):
        library.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"Cannot load the encoder {name} ({reason}). Name a Hugging Face model, or a folder "
            "that every executor has."
        ) from None


@functools.cache
def _open_encoder(name: str) -> Any:
    with loading(name):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(name)
