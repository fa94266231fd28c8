"""`predict`: the shares of a few texts, with the terms and topics behind them."""

from collections.abc import Iterable
from typing import Any

from hefspark.model.aspect_model import AspectModel
from hefspark.model.explain import explain
from hefspark.model.in_use import load_model
from hefspark.pipeline.predict.result import Predictions
from hefspark.settings import Settings
from hefspark.store.locations import Place
from hefspark.tables import is_frame, read_table


def predict(model: AspectModel | Place, texts: str | Iterable[str | None]) -> Predictions:
    """Score texts and explain each result, without Spark. A DataFrame gives its `text` column."""
    model = load_model(model)
    return Predictions(explain(model, _as_list(texts)))


def _as_list(texts: Any) -> list[str | None]:
    if is_frame(texts):
        return list(read_table(texts, Settings()).require("text").cells)
    return [
        text if isinstance(text, str) else None
        for text in ([texts] if isinstance(texts, str) else texts)
    ]
