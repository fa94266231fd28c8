"""`promote`: put a model in use, if it is no worse than the current one on held-out labels."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from hefspark.aspects.associations import normalized
from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.errors import LabelError, OutputError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import IN_USE, VERSIONS, read_lineage, write_lineage
from hefspark.settings import Settings
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import MANIFEST, Manifest, fingerprint, read_manifest
from hefspark.store.output import Output
from hefspark.text.normal_form import as_text_array, clean

_TRAINED_ON = "trained_on"
_LEAST_POSTS = 20


class Decision(NamedTuple):
    in_use: str
    candidate: str
    comparison: dict[str, Any]  # `posts` and both errors; empty if there was nothing to compare


def promote(
    model_folder: Place,
    held_out: Place | None,
    out: Place,
    settings: Settings,
    trained_on: Place | None = None,
) -> Decision:
    """`trained_on` stands in for the label file that the model's manifest names."""
    source, models = locate(model_folder), locate(out)
    manifest, candidate = read_manifest(source, "model"), AspectModel.load(source)
    with _output(models).held([source]) as confirm_lock:
        lineage, comparison = read_lineage(models), {}
        if lineage[-1:] == [candidate.id]:
            return Decision(candidate.id, candidate.id, {})
        record = _record(models, candidate.id)
        is_known = (models / VERSIONS / candidate.id).contains(source)
        seen = _read_seen(record) if is_known else _training_posts(manifest, trained_on, settings)
        if lineage:
            current = AspectModel.load(models / VERSIONS / lineage[-1])
            either = seen | _read_seen(_record(models, current.id))
            comparison = _compare(current, candidate, held_out, either, settings)
            if not comparison["candidate_error"] <= comparison["current_error"]:
                return Decision(current.id, candidate.id, comparison)
        if not is_known:
            record.write_bytes(json.dumps(sorted(seen)).encode())
            _copy_model(source, manifest, models / VERSIONS / candidate.id)
        confirm_lock()
        write_lineage(models, [*lineage, candidate.id], {"promoted": str(source), **comparison})
    return Decision(candidate.id, candidate.id, comparison)


def undo(out: Place) -> str:
    """Bring back the model that was in use before, and return its id."""
    models = locate(out)
    with _output(models).held([]):
        lineage = read_lineage(models)
        if len(lineage) < 2:
            raise OutputError(f"{models} has no earlier model to go back to. Check --out.")
        AspectModel.load(models / VERSIONS / lineage[-2])
        write_lineage(models, lineage[:-1], {"undone": lineage[-1]})
    return lineage[-2]


def brier_score(model: AspectModel, labels: Labels) -> float:
    """Mean squared distance from the labels. A post that is not scored counts as an even guess."""
    shares = model.predict(as_text_array(labels.texts)).shares
    shares = np.nan_to_num(shares, nan=1 / len(model.aspects))
    return float(((shares - normalized(labels.votes())) ** 2).sum(axis=1).mean())


def _output(models: Location) -> Output:
    return Output(models, "models", beside=(VERSIONS, IN_USE, _TRAINED_ON))


def _record(models: Location, model_id: str) -> Location:
    return models / _TRAINED_ON / f"{model_id}.json"


def _read_seen(record: Location) -> set[str]:
    return set(json.loads(record.require_file("record of training posts").read_bytes()))


def _compare(
    current: AspectModel,
    candidate: AspectModel,
    held_out: Place | None,
    seen: set[str],
    settings: Settings,
) -> dict[str, Any]:
    if held_out is None:
        raise LabelError(
            f"Model {current.id} is in use. Give --labels FILE, with posts that neither model "
            "trained on, to compare them."
        )
    if differing := set(current.aspects) ^ set(candidate.aspects):
        raise OutputError(
            f"The model and the one in use differ in their aspects ({', '.join(sorted(differing))})"
            ", so they cannot be compared. Promote it to a new --out."
        )
    labels = read_labels(held_out, settings, current.aspects)
    labels = replace(labels, aspects=tuple(current.aspects))
    is_new = np.array([key not in seen for key in _keys(labels.texts)])
    fair = labels.subset(np.flatnonzero(is_new & labels.votes().any(axis=1)))
    if len(fair) < _LEAST_POSTS:
        raise LabelError(
            f"Only {len(fair)} of the {len(labels):,} posts in {labels.source} have one of the "
            f"models' aspects and were not trained on. Hold out at least {_LEAST_POSTS}."
        )
    return {
        "posts": len(fair),
        "current_error": brier_score(current, fair),
        "candidate_error": brier_score(candidate, replace(fair, aspects=tuple(candidate.aspects))),
    }


def _training_posts(manifest: Manifest, trained_on: Place | None, settings: Settings) -> set[str]:
    used = manifest["labels"]
    if trained_on is None and used["file"]:
        trained_on = locate(used["file"])
        fitted_at = datetime.fromisoformat(manifest["created_at"]).timestamp() + 1
        if not trained_on.exists() or trained_on.files()[0].modified > fitted_at:
            raise LabelError(
                f"The model was fitted on {trained_on}, which has changed or gone since. Give "
                "--trained-on FILE with the labels that it saw."
            )
    own = read_labels(trained_on, settings, LIFE_ASPECTS).texts if trained_on else []
    return set(_keys([*own, *(starter_labels().texts if used["starter"] else [])]))


def _keys(texts: Iterable[str]) -> list[str]:
    """The same for posts that differ only in links, mentions, case or spacing."""
    cleaned = pc.utf8_lower(clean(as_text_array(texts))).to_pylist()
    return [fingerprint("".join(text.split())) for text in cleaned]


def _copy_model(source: Location, manifest: Manifest, target: Location) -> None:
    """The manifest goes last, as in any output."""
    root = source.canonical()
    for name in (*manifest["contents"], MANIFEST):
        for file in (source / name).files():
            inner = file.location.canonical().removeprefix(f"{root}/")
            (target / inner).write_bytes(file.location.read_bytes())
