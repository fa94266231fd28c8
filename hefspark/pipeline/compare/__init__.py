"""`compare`: stored scores to what differs between two periods or two groups, and how surely."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError, OutputError
from hefspark.pipeline.compare.corrections import check_weights, corrected_differences
from hefspark.pipeline.compare.differences import Design, choose_design, differences
from hefspark.pipeline.compare.report import quoted_columns, write_compare_page
from hefspark.pipeline.compare.result import ASPECTS, TERMS, TOPICS, Change, CompareResult, Side
from hefspark.pipeline.compare.sample import sample_posts
from hefspark.pipeline.compare.settings import DECLARED, CompareSettings
from hefspark.pipeline.compare.sides import SIDE, Sides, listed
from hefspark.pipeline.compare.terms import differing_terms
from hefspark.pipeline.compare.topics import differing_topics
from hefspark.pipeline.compare.totals import authors_by_side
from hefspark.pipeline.score_questions import (
    CHECK,
    JOIN,
    given_checks,
    produce_answer,
    several_tables,
)
from hefspark.scores.checks import SAMPLING, SAMPLING_AND_MODEL, Checks
from hefspark.scores.filters import Filters, several
from hefspark.scores.intervals import LEVEL
from hefspark.scores.measures import Measure, counted_posts, without_aspects
from hefspark.scores.sums import author_columns
from hefspark.scores.table import Scores, ScoresInput
from hefspark.settings import Settings
from hefspark.store.locations import Place, locate
from hefspark.store.output import Workspace
from hefspark.store.parquet import write_small_table
from hefspark.tables import TableInput
from hefspark.tables.sheets import is_sheet

_MIN_POSTS = 2
_LISTED_TERMS = 8


class _Tested(NamedTuple):
    table: pa.Table
    design: Design
    sides: list[Side]
    unpaired_posts: int


def compare(
    scores: ScoresInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    split: str | date | None = None,
    by: str | None = None,
    groups: Sequence[object] = (),
    filters: Filters | None = None,
    join: TableInput | Sequence[TableInput] = (),
    check: TableInput | None = None,
) -> CompareResult:
    """Test which aspects differ between two sides, and list the terms and topics that do.

    The sides are before and from the day or time `split`, or two `groups` of the column `by`.
    """
    settings, chosen, tables = settings or Settings(), filters or Filters(), several_tables(join)
    if (split is None) == (by is None) or (several(groups) and by is None):
        raise InputError("Give either --split DATE, or --by COLUMN with --groups A B.")
    if out is not None and is_sheet(locate(out)):
        raise OutputError(f"--out {out} names a sheet, but compare writes a folder. Name one.")
    opened, own = Scores.open(scores, settings), CompareSettings.of(settings)

    def write(workspace: Workspace) -> CompareResult:
        checks, notes = given_checks(check, opened, settings)
        passing = opened.joined(tables, settings).filtered(without_aspects(chosen))
        sides = (
            Sides.between(by, several(groups), passing) if by else Sides.at(split or "", passing)
        )
        posts, left_out = counted_posts(sides.of(passing), chosen, several(by or ()))
        measure = Measure.of_aspects(posts, chosen.aspects)
        tested = _test_aspects(posts, passing, sides, measure, own, checks)
        about = posts.filtered(Filters(aspects=chosen.aspects))
        sample = sample_posts(about, quoted_columns(about, settings), settings.seed)
        terms = differing_terms(sample, own.terms)
        topics = differing_topics(about, tested.design, own.topics)
        result = CompareResult(
            filters=str(chosen),
            time_zone=opened.time_zone,
            noun=measure.noun,
            by=sides.by,
            first=tested.sides[0],
            second=tested.sides[1],
            is_paired=tested.design.is_paired,
            units=tested.design.unit,
            unpaired_posts=tested.unpaired_posts,
            left_out=sides.left_out(passing) | left_out,
            changes=_changes(tested.table),
            leaning_terms=(_leaning(terms, -1), _leaning(terms, 1)),
            notes=[*opened.notes, *notes],
        )
        written = {ASPECTS: tested.table, TERMS: terms, TOPICS: topics}
        for name, table in written.items():
            write_small_table(table, workspace.staging / name)
        write_compare_page(workspace.staging, result, written, sample, settings)
        return result

    return produce_answer(
        DECLARED,
        CompareResult,
        "comparison",
        out,
        write,
        scores=opened,
        settings=settings,
        files={JOIN: tables, CHECK: check},
        question=(split, by, several(groups), str(chosen)),
    )


def _test_aspects(
    posts: Scores,
    passing: Scores,
    sides: Sides,
    measure: Measure,
    settings: CompareSettings,
    checks: Checks | None,
) -> _Tested:
    authors: list[int] = []
    if checks:
        columns = [*author_columns(posts.columns), *measure.columns, SIDE]
        checked, labels = checks.among(posts, several(measure.names), columns)
        authors = authors_by_side(checked).tolist()
    unit = None if settings.units == "auto" else settings.units
    design, totals = choose_design(posts, measure, unit, authors)
    _require_posts(totals.sides["posts"], sides, passing)
    found, counts = differences(totals, design), [None, None]
    if checks:
        weights = check_weights(checked, totals, design)
        found = corrected_differences(found, totals, measure, checked, labels, weights)
        counts = np.bincount(checked[SIDE].to_numpy()[weights > 0]).tolist()
    covers = pa.repeat(SAMPLING_AND_MODEL if checks else SAMPLING, len(measure.names))
    tests = found.columns(len(measure.names))
    table = pa.table({"aspect": measure.names, **tests, "interval_covers": covers})
    table = table.take(found.surest_first())
    paired = "paired_" * design.is_paired
    sizes, people = (totals.sides[paired + name].round() for name in ("posts", "authors"))
    described = [
        Side(name=sides.names[at], posts=sizes[at], authors=people[at], checks=counts[at])
        for at in (0, 1)
    ]
    return _Tested(table, design, described, round((totals.sides["posts"] - sizes).sum()))


def _require_posts(posts: np.ndarray, sides: Sides, passing: Scores) -> None:
    if posts.min() >= _MIN_POSTS:
        return
    at = int(posts.argmin())
    found = f"{posts[at]:.0f} posts that count"
    if sides.by:
        raise InputError(f"{sides.by} {sides.names[at]!r} has {found}. {listed(sides.by, passing)}")
    raise InputError(
        f"There are {found} {('before', 'from')[at]} --split {sides.names[0]}. Choose a date "
        "inside the posts' range, which `hefspark summarize --by month` shows."
    )


def _changes(aspects: pa.Table) -> list[Change]:
    rows = [row for row in aspects.to_pylist() if row["p_value"] < LEVEL]
    rows.sort(key=lambda row: -abs(row["difference"]))
    return [Change(name=row["aspect"], **row) for row in rows]


def _leaning(terms: pa.Table, sign: int) -> list[str]:
    leaning = terms["term"].filter(pc.greater(pc.multiply(terms["score"], sign), 0))
    return list(leaning[:_LISTED_TERMS].to_pylist())
