"""An encoder's vectors, computed once for all folds and methods."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import special

from hefspark.model.aspect_model import AspectModel
from hefspark.model.encoder import encode
from hefspark.spark.executors import Spread, batched
from hefspark.text.tokenizer import open_tokenizer

_TEXTS_A_TASK = 512


@dataclass(frozen=True)
class EncoderSpeed:
    name: str
    posts_a_second: float  # on one task


@dataclass(frozen=True)
class Embeddings:
    name: str
    vectors: dict[str, np.ndarray]  # by cleaned text
    speed: EncoderSpeed

    @classmethod
    def compute(cls, name: str, cleaned: Iterable[str], spread: Spread) -> Embeddings:
        texts = list(dict.fromkeys(cleaned))
        batches = batched(texts, _TEXTS_A_TASK)
        vectors, seconds = zip(*spread("Encoding", _encode_timed, name, batches), strict=True)
        by_text = dict(zip(texts, np.vstack(vectors), strict=True))
        return cls(name, by_text, EncoderSpeed(name, len(texts) / sum(seconds)))

    def look_up(self, name: str, cleaned: list[str]) -> np.ndarray:
        """Stands in for `encode`."""
        # A fold can cover a language, and so use starter posts, that the whole file does not.
        new = [text for text in cleaned if text not in self.vectors]
        extra = dict(zip(new, encode(name, new), strict=True)) if new else {}
        return np.array([extra[text] if text in extra else self.vectors[text] for text in cleaned])

    def predict(self, model: AspectModel, texts: pa.Array) -> np.ndarray:
        """Equals `model.predict(texts).shares`: the encoder only adds to the logits."""
        shares = replace(model, encoder=None).predict(texts).shares
        cleaned = open_tokenizer(model.tokenizer).clean(texts).to_pylist()
        offsets = self.look_up(self.name, cleaned) @ model.encoder_weights
        weights = shares * special.softmax(offsets, axis=1)
        return weights / weights.sum(axis=1, keepdims=True)


def _encode_timed(name: str, texts: Sequence[str]) -> tuple[np.ndarray, float]:
    encode(name, [""])  # loading the encoder is not part of its speed
    started = time.perf_counter()
    return encode(name, texts), time.perf_counter() - started
