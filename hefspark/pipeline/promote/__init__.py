"""`promote`: put a model in use, if it is no worse than the current one on held-out labels."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow.compute as pc

from hefspark.aspects.associations import normalized
from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.errors import LabelError, OutputError
from hefspark.evaluation.training_posts import training_hashes
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import IN_USE, VERSIONS, read_lineage, write_lineage
from hefspark.pipeline.promote.result import Comparison, Decision
from hefspark.settings import Settings
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import MANIFEST, Manifest, fingerprint, read_manifest
from hefspark.store.output import Output
from hefspark.tables import TableInput
from hefspark.text.mask import as_text_array
from hefspark.text.same_post import RETWEET_PREFIX, post_hashes
from hefspark.text.tokenizer import open_tokenizer

_TRAINED_ON = "trained_on"
_LEAST_POSTS = 20


def promote(
    model: Place,
    labels: TableInput | None,
    out: Place,
    settings: Settings | None = None,
    trained_on: TableInput | None = None,
) -> Decision:
    """Put a model in use in the folder `out`, unless the one in use is better on `labels`.

    `trained_on` stands in for the label file of a model of format 1, which only names that file.
    """
    source, models, settings = locate(model), locate(out), settings or Settings()
    manifest, candidate = read_manifest(source, "model"), AspectModel.load(source)
    with _output(models).held([source]) as confirm_lock:
        lineage, comparison = read_lineage(models), None
        if lineage[-1:] == [candidate.id]:
            return Decision(in_use=candidate.id, candidate=candidate.id)
        record = _record(models, candidate.id)
        is_known = (models / VERSIONS / candidate.id).contains(source)
        seen = _read_seen(record) if is_known else _seen(source, manifest, trained_on, settings)
        if lineage:
            current = AspectModel.load(models / VERSIONS / lineage[-1])
            either = seen | _read_seen(_record(models, current.id))
            comparison = _compare(current, candidate, labels, either, settings)
            if not comparison.candidate_error <= comparison.current_error:
                return Decision(in_use=current.id, candidate=candidate.id, comparison=comparison)
        if not is_known:
            record.write_bytes(json.dumps(sorted(seen)).encode())
            _copy_model(source, manifest, models / VERSIONS / candidate.id)
        confirm_lock()
        reason = {"promoted": str(source), **dict(comparison or {})}
        write_lineage(models, [*lineage, candidate.id], reason)
    return Decision(in_use=candidate.id, candidate=candidate.id, comparison=comparison)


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
    shares = np.nan_to_num(model.predict_proba(labels.texts), nan=1 / len(model.aspects))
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
    held_out: TableInput | None,
    seen: set[str],
    settings: Settings,
) -> Comparison:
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
    keys = zip(post_hashes(labels.texts), *_old_keys(labels.texts, current), strict=True)
    is_new = np.array([seen.isdisjoint(own) for own in keys])
    fair = labels.subset(np.flatnonzero(is_new & labels.votes().any(axis=1)))
    if len(fair) < _LEAST_POSTS:
        raise LabelError(
            f"Only {len(fair)} of the {len(labels):,} posts in {labels.source} have one of the "
            f"models' aspects and were not trained on. Hold out at least {_LEAST_POSTS}."
        )
    return Comparison(
        posts=len(fair),
        current_error=brier_score(current, fair),
        candidate_error=brier_score(candidate, replace(fair, aspects=tuple(candidate.aspects))),
    )


def _seen(
    model: Location, manifest: Manifest, trained_on: TableInput | None, settings: Settings
) -> set[str]:
    """The hashes of the posts that a model learned from, the starter set's included."""
    used, own = manifest["labels"], training_hashes(model)
    if own is None and trained_on is None and used["file"]:
        trained_on = locate(used["file"])
        fitted_at = datetime.fromisoformat(manifest["created_at"]).timestamp() + 1
        if not trained_on.exists() or trained_on.files()[0].modified > fitted_at:
            raise LabelError(
                f"The model was fitted on {trained_on}, which has changed or gone since. Give "
                "--trained-on FILE with the labels that it saw."
            )
    texts = [] if trained_on is None else read_labels(trained_on, settings, LIFE_ASPECTS).texts
    if used["starter"] or manifest.get("uses_starter_model"):
        texts += starter_labels().texts
    return {*(own or ()), *post_hashes(texts)}


def _old_keys(texts: list[str], model: AspectModel) -> list[list[str]]:
    """The keys under which 0.1.0 would have recorded each post, and a retweet of it."""
    originals = as_text_array(re.sub(RETWEET_PREFIX, "", text) for text in texts)
    cleaned = pc.utf8_lower(open_tokenizer(model.tokenizer).clean(originals)).to_pylist()
    return [[fingerprint(rt + "".join(text.split())) for text in cleaned] for rt in ("", "rt:")]


def _copy_model(source: Location, manifest: Manifest, target: Location) -> None:
    """The manifest goes last, as in any output."""
    root = source.canonical()
    for name in (*manifest["contents"], MANIFEST):
        for file in (source / name).files():
            inner = file.location.canonical().removeprefix(f"{root}/")
            (target / inner).write_bytes(file.location.read_bytes())
