"""Reading the labels of `--check`, and refusing those that cannot correct the scores."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.scores.checks import Checks, rows_with_ids
from hefspark.scores.table import Scores
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.store.manifest import peek_manifest
from hefspark.tables import TableInput
from hefspark.text.same_post import post_hashes


def read_checks(given: TableInput, scores: Scores, settings: Settings) -> tuple[Checks, list[str]]:
    """Read labels by id. Also give sentences about whatever could not be used or verified."""
    if scores.noun != "aspect":
        raise LabelError("--check corrects the shares of aspects, not of moods. Leave it out.")
    labels = read_labels(given, settings, scores.aspects, by_id=True)
    ids = [post.id or "" for post in labels.posts]
    found = rows_with_ids(scores, pa.array(ids), ["text"] * ("text" in scores.columns))
    found_ids = found["id"].cast(pa.string()).to_pylist()
    texts = found["text"].to_pylist() if "text" in scores.columns else [""] * len(found)
    stored = dict(zip(found_ids, texts, strict=True))
    trained_on = _training_hashes(scores, settings)
    for own_texts in (labels.texts, [stored.get(post_id) or "" for post_id in ids]):
        _refuse_trained_on(labels, own_texts, trained_on or set())
    if not stored:
        raise LabelError(
            f"No id of {labels.source}, such as {ids[0]!r}, is in the scores. Draw the posts to "
            "check from the same posts, with `hefspark suggest --random`."
        )
    for place, named in ((labels.source, ids), ("the scores", found_ids)):
        post_id, uses = Counter(named).most_common(1)[0]
        if uses > 1:
            raise LabelError(
                f"The id {post_id!r} stands for {uses} posts in {place}, so its label cannot be "
                "joined. Give each post an id of its own."
            )
    notes = []
    if missing := len(ids) - len(stored):
        notes.append(f"{missing:,} of the {len(ids):,} labelled posts are not in the scores.")
    if trained_on is None:
        notes.append(
            "These scores do not say what their model trained on. No check may be among it."
        )
    votes = labels.votes()
    shares = dict(zip(labels.aspects, (votes / votes.sum(axis=1, keepdims=True)).T, strict=True))
    by_aspect = {aspect: shares.get(aspect, 0 * votes[:, 0]) for aspect in scores.aspects}
    return Checks(pa.array(ids), by_aspect), notes


def _training_hashes(scores: Scores, settings: Settings) -> set[str] | None:
    """The hashes of the posts that the model learned from; None if nothing tells."""
    if (table := scores.side_table("training_posts")) is not None:
        return set(table["hash"].to_pylist())
    model = peek_manifest(scores.folder / "model") if scores.folder else None
    if not (model and scores.manifest and model["id"] == scores.manifest["model_id"]):
        return None
    # A model of format 1 names only its label file.
    if (file := model["labels"]["file"]) is None:
        return set()
    return set(post_hashes(read_labels(file, settings).texts)) if locate(file).exists() else None


def _refuse_trained_on(labels: Labels, texts: Sequence[str], trained_on: set[str]) -> None:
    known = trained_on - set(post_hashes([""]))
    rows = [p.row for p, own in zip(labels.posts, post_hashes(texts), strict=True) if own in known]
    if rows:
        listed = ", ".join(map(str, rows[:10])) + ("..." if len(rows) > 10 else "")
        raise LabelError(
            f"The model trained on {len(rows):,} of the posts in {labels.source} (row {listed}), "
            "which would hide its errors. Remove those rows, or draw other posts with "
            "`hefspark suggest --random`."
        )
