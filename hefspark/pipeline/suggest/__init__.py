"""`suggest`: a sheet of posts to label, either to teach a model or to check its shares."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hefspark.aspects.aspect_file import OTHER
from hefspark.corpus.source import PostInput, PostSource
from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import model_folder_of
from hefspark.pipeline.sheet_posts import draw_posts, require_outside
from hefspark.pipeline.suggest.label_sheet import LabelSheet
from hefspark.pipeline.suggest.picks import likely_examples, new_rows
from hefspark.pipeline.suggest.result import SuggestResult
from hefspark.scores.filters import OWN_WORDS, Filters
from hefspark.settings import Settings
from hefspark.spark.progress import step
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.tables import TableInput
from hefspark.tables.sheets import check_sheet
from hefspark.text.same_post import post_hashes
from hefspark.text.tokenizer import open_tokenizer

__all__ = ["SuggestResult", "suggest"]

_MAX_COUNT = 2000
_CANDIDATES = 20_000


def suggest(
    model: AspectModel | Place,
    inputs: PostInput,
    out: Place,
    settings: Settings | None = None,
    *,
    count: int = 100,
    random: bool = False,
    labels: TableInput | None = None,
    filters: Filters | None = None,
) -> SuggestResult:
    """Write a sheet of likely examples of every aspect, or with `random` a sample for `--check`.

    The sheet also holds the rows of `labels`, so that only the newest sheet is needed.
    """
    settings, filters, target = settings or Settings(), filters or Filters(), locate(out)
    if not 1 <= count <= _MAX_COUNT:
        raise InputError(f"--count cannot be {count}. Ask for 1 to {_MAX_COUNT:,} posts a round.")
    check_sheet(target, remedy="It may hold labels: give it to --labels, and name a new file.")
    model, label_file = _open_model(model)
    source = PostSource.find(inputs, settings)
    require_outside(source, target)
    sheet = LabelSheet() if labels is None else LabelSheet.read(labels, settings)
    wanted = filters.for_model(model.aspects).aspects
    seen = _trained_on(model, label_file, settings)
    if random:
        _require_random_sheet(sheet, wanted, seen)
        filters, purpose = replace(filters, kinds=filters.kinds or OWN_WORDS), "check"
    else:
        seen.update(post_hashes(sheet.texts))
        purpose = f"round after {len(seen)}"

    drawn = draw_posts(source, replace(filters, aspects=()), _CANDIDATES, purpose, target)
    with step("Choosing posts"):
        earlier_ids = sheet.ids if random else set()
        drawn = [post for post in drawn if post.id not in earlier_ids]
        # A text that is posted twice counts twice in the shares, so a random sample keeps both.
        rows = np.array(new_rows([post.text for post in drawn], seen, keep_repeats=random), int)
        shares = model.predict_proba([drawn[row].text for row in rows])
        is_scored = ~np.isnan(shares[:, 0])
        rows, shares = rows[is_scored], shares[is_scored]
        if not len(rows):
            raise InputError(
                "No post of the input is both new and in the model's language "
                f"({', '.join(model.languages)}). Give other posts."
            )
        sought = wanted or [aspect for aspect in model.aspects if aspect != OTHER]
        columns = [model.aspects.index(aspect) for aspect in sought]
        picks = rows[:count] if random else rows[likely_examples(shares[:, columns], count)]
    sheet.write(target, [drawn[row] for row in picks], model.aspects)
    return SuggestResult(
        file=target.path,
        posts=len(picks),
        earlier_rows=len(sheet.rows),
        is_random=random,
        labels_left_out=label_file if labels is None else None,
    )


def _open_model(given: AspectModel | Place) -> tuple[AspectModel, str | None]:
    """The model, and the label file that it was fitted on."""
    model, label_file = given, None
    if not isinstance(model, AspectModel):
        folder = model_folder_of(model)
        model, label_file = (
            AspectModel.load(folder),
            read_manifest(folder, "model")["labels"]["file"],
        )
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    return model, label_file


def _trained_on(model: AspectModel, label_file: str | None, settings: Settings) -> set[str]:
    """The hashes of the model's labelled posts. Format 1 names only a file, which may be gone."""
    if model.training_posts is not None:
        return set(model.training_posts.to_pylist())
    with suppress(InputError):
        return set(post_hashes(LabelSheet.read(label_file, settings).texts if label_file else []))
    return set()


def _require_random_sheet(sheet: LabelSheet, aspects: Sequence[str], trained_on: set[str]) -> None:
    if aspects:
        raise InputError("--random draws from the posts of every aspect. Leave out --aspect.")
    if sheet.id_place is None or trained_on.intersection(post_hashes(sheet.texts)):
        raise InputError(
            "With --random, --labels must be an earlier random sheet: one with ids, that the "
            "model was not trained on. Leave out --labels to start a new one."
        )
