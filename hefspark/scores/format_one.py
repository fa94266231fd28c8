"""Plain shares from scores of format 1, whose `p_` columns hold equation 9's constant."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import HefsparkError
from hefspark.model.columns import column_name
from hefspark.scores.questions import Question, Rows
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest, peek_manifest
from hefspark.store.output import is_daily

_MOST_SMOOTHING = 0.5  # that of one label from one annotator


def smoothing_by_model(
    rows: Rows, folder: Location, manifest: Manifest
) -> tuple[dict[str, float], list[str]]:
    """Each model's smoothing, and a note for each that had to be estimated from its rows.

    A table in days may hold several models' rows, and its manifest has only the last one's.
    """
    known, aspects = {manifest["model_id"]: manifest["smoothing"]}, manifest["aspects"]
    if not is_daily(manifest):
        return known, []
    columns = ["model_id", "aspects", *map(column_name, aspects)]
    question = Question(columns, partial(_smoothing_limits, aspects), _least)
    limits = rows.ask(question, lambda batch: batch)
    if limits.keys() - known.keys():
        known |= {model["id"]: model["smoothing"] for model in _models_near(folder)}
    notes = [
        f"Model {model} is not in a folder beside the scores, so its smoothing is estimated. "
        "Score its days again for exact shares."
        for model in sorted(limits.keys() - known.keys())
    ]
    return limits | known, notes


def without_smoothing(
    aspects: Sequence[str], smoothing: Mapping[str, float], batch: pa.RecordBatch
) -> pa.RecordBatch:
    """Take each row's own model's smoothing out of whichever `p_` columns the batch has."""
    models = pc.index_in(batch["model_id"], pa.array(list(smoothing))).fill_null(0).to_numpy()
    taken = np.array(list(smoothing.values()), np.float32)[models]
    for name in set(map(column_name, aspects)) & set(batch.schema.names):
        plain = (batch[name].to_numpy(False) - taken / len(aspects)) / (1 - taken)
        shares = pa.array(plain.clip(0, 1), mask=np.isnan(plain))
        batch = batch.set_column(batch.schema.get_field_index(name), name, shares)
    return batch


def _models_near(folder: Location) -> Iterator[Manifest]:
    """The manifests of format 1 models that stand beside a folder, or were promoted there."""
    for neighbour in folder.parent.children():
        with suppress(OSError, HefsparkError):  # a neighbour may be anything, and closed to us
            versions = neighbour / "versions"
            promoted = versions.children() if versions.is_dir() else []
            for found in map(peek_manifest, (neighbour, neighbour / "model", *promoted)):
                if found and found["kind"] == "model" and found["format_version"] == 1:
                    yield found


def _least(answers: Sequence[dict[str, float]]) -> dict[str, float]:
    models = {model for answer in answers for model in answer}
    return {m: min(_MOST_SMOOTHING, *(a[m] for a in answers if m in a)) for m in models}


def _smoothing_limits(aspects: Sequence[str], batch: pa.RecordBatch) -> dict[str, float]:
    """The most smoothing that each model's rows allow, which a few hundred rows nearly reach.

    No plain share is below 0, and one that `aspects` lists is at least a third of the largest.
    """
    batch = batch.filter(batch["aspects"].is_valid())
    values = np.array([batch[column_name(aspect)].to_numpy(False) for aspect in aspects], float)
    rows = pc.list_parent_indices(batch["aspects"]).to_numpy()
    listed = pc.index_in(batch["aspects"].flatten(), pa.array(aspects)).to_numpy()
    even = values.min(axis=0)
    np.minimum.at(even, rows, (3 * values[listed, rows] - values.max(axis=0)[rows]) / 2)
    models = batch["model_id"].dictionary_encode()
    return {
        model: float(np.clip(len(aspects) * even[models.indices.to_numpy() == at].min(), 0, None))
        for at, model in enumerate(models.dictionary.to_pylist())
    }
