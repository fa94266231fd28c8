"""The sums that a comparison needs, for each unit and for each side.

An author who wrote n0 and n1 posts on the two sides has the weight n0·n1 / (n0 + n1), on both.
That is the weight of a regression with a fixed effect for each author.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from hefspark.corpus.periods import local_hours
from hefspark.pipeline.compare.sides import SIDE
from hefspark.scores.measures import Measure
from hefspark.scores.questions import Question
from hefspark.scores.sums import (
    AUTHOR,
    Sums,
    add_up,
    author_columns,
    authors,
    group_numbers,
    hashes,
)
from hefspark.scores.table import Scores

Unit = Literal["authors", "days", "posts"]

UNIT = "_unit"
MAX_UNITS = 1 << 13
"""More units are pooled at random into so many, which are as independent as their members."""


class Totals(NamedTuple):
    """Values are (rows,) or (names, rows).

    units: by `UNIT` and `SIDE`. `posts` and `shares` are plain sums. `change` and `weight` are the
    sums of x·y and x², where x is the side and y the share, each less its author's mean.
    sides: by `SIDE`. `weighted` sums the shares by the authors' weights, and `within` the squared
    distances of a post from its author's mean on that side.
    checked: the `weight` of one post, by `AUTHOR` and `SIDE`, for the authors asked for.
    """

    units: Sums
    sides: Sums
    checked: Sums


def add_up_sides(
    scores: Scores, measure: Measure, unit: Unit, checked_authors: Sequence[int] = ()
) -> Totals:
    """Add up the posts, which have a `SIDE`."""
    columns = [*author_columns(scores.columns), *measure.columns, SIDE]
    columns += ["created_at"] if unit == "days" else []
    cells = partial(_cells, measure, unit, scores.time_zone)
    return scores.ask(Question(columns, partial(_totals, checked_authors), _combine, cells))


def authors_by_side(batch: pa.RecordBatch) -> np.ndarray:
    """A number for each post's author. Posts with none are pooled, each side's under its own."""
    numbers = authors(batch).to_numpy()
    if "user_id" in batch.schema.names and not batch["user_id"].null_count:
        return numbers
    nameless = -1 - (numbers % (MAX_UNITS // 4) * 2 + batch[SIDE].to_numpy())
    if "user_id" not in batch.schema.names:
        return nameless
    return np.where(batch["user_id"].is_null().to_numpy(False), nameless, numbers)


def _cells(measure: Measure, unit: Unit, time_zone: str, batch: pa.RecordBatch) -> Sums:
    """Sums by author, side and unit."""
    units = by = authors_by_side(batch)
    if unit != "authors":
        units = -1 - hashes(batch["id"]) % (MAX_UNITS // 4)
    if unit == "days":
        hours = local_hours(batch["created_at"], time_zone)
        units = np.where(hours.mask, units, hours.data // 24)
    keys = {AUTHOR: pa.array(by), SIDE: batch[SIDE], UNIT: pa.array(units)}
    values = measure.values(batch)
    return Sums(keys, {"posts": np.ones(len(batch)), "shares": values, "squares": values**2}).by(
        *keys
    )


def _totals(checked_authors: Sequence[int], cells: Sums) -> Totals:
    posts, shares, side = cells["posts"], cells["shares"], cells[SIDE].astype(int)
    author, count = group_numbers([cells.keys[AUTHOR]], len(cells))
    own, other = 2 * author + side, 2 * author + 1 - side
    sizes, sums = add_up(posts, own, 2 * count), add_up(shares, own, 2 * count)
    both = sizes[own] + sizes[other]
    weight = sizes[other] / both  # of each post; 0 for an author who is on one side only
    mean = (sums[:, own] + sums[:, other]) / both
    change = (2 * side - 1) * weight * (shares - posts * mean)
    units = {"posts": posts, "shares": shares, "change": change, "weight": weight**2 * posts}
    part, is_paired, is_named = posts / sizes[own], weight > 0, cells[AUTHOR] >= 0
    sides = {
        "posts": posts,
        "shares": shares,
        "squares": cells["squares"],
        "authors": part * is_named,
        "nameless_posts": posts * ~is_named,
        "paired_posts": posts * is_paired,
        "paired_authors": part * is_paired,
        "weight": weight * posts,
        "weight²": (weight * sizes[own]) ** 2 * part,
        "weighted": weight * shares,
        "within": (cells["squares"] - shares * sums[:, own] / sizes[own]) * is_paired,
    }
    by_side = {name: values @ np.eye(2)[side] for name, values in sides.items()}
    keys = {AUTHOR: cells.keys[AUTHOR], SIDE: cells.keys[SIDE]}
    checked = Sums(keys, {"weight": weight * part})
    return Totals(
        _pooled(Sums(cells.keys, units).by(UNIT, SIDE)),
        Sums({SIDE: pa.array([0, 1])}, by_side),
        checked.take(np.flatnonzero(np.isin(cells[AUTHOR], checked_authors))).by(*keys),
    )


def _combine(parts: Sequence[Totals]) -> Totals:
    units, sides, checked = map(Sums.combine, zip(*parts, strict=True))
    return Totals(_pooled(units), sides, checked)


def _pooled(units: Sums) -> Sums:
    if len(units) <= MAX_UNITS // 2:
        return units
    keys = {UNIT: pa.array(units[UNIT] % MAX_UNITS), SIDE: units.keys[SIDE]}
    return Sums(keys, units.values).by(*keys)
