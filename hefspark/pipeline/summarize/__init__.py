"""`summarize`: stored scores to the share of each aspect or topic, with an interval."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hefspark.errors import InputError
from hefspark.pipeline.score_questions import (
    CHECK,
    JOIN,
    given_checks,
    produce_answer,
    several_tables,
    sheet_named,
    write_as_sheet,
)
from hefspark.pipeline.summarize.result import SHARES, SummarizeResult
from hefspark.pipeline.summarize.settings import DECLARED
from hefspark.scores.checks import (
    MIN_CHECKS,
    SAMPLING,
    SAMPLING_AND_MODEL,
    CorrectedShares,
    corrected_shares,
)
from hefspark.scores.filters import Filters, several
from hefspark.scores.measures import Measure, counted_posts, without_aspects
from hefspark.scores.shares import Shares, shares_by
from hefspark.scores.table import Scores, ScoresInput
from hefspark.scores.topics import Topics, largest_topics
from hefspark.settings import Settings
from hefspark.store.locations import Place
from hefspark.store.output import Workspace
from hefspark.store.parquet import write_small_table
from hefspark.tables import TableInput

MAX_TOPICS = 200


def summarize(
    scores: ScoresInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    by: str | Sequence[str] = (),
    filters: Filters | None = None,
    topics: int | Sequence[str | int] = 0,
    join: TableInput | Sequence[TableInput] = (),
    check: TableInput | None = None,
    overwrite: bool = False,
) -> SummarizeResult:
    """Give the share of each aspect in each group of posts, with a 95% interval.

    `by` names periods or columns. `topics` asks for the shares of topics instead: so many of the
    largest, or those with these numbers or terms. `out` is a folder, or a .csv or .xlsx file.
    """
    settings, chosen, groups = settings or Settings(), filters or Filters(), several(by)
    sheet, tables = sheet_named(out, overwrite), several_tables(join)
    if topics and check is not None:
        raise InputError("--check corrects the shares of aspects, not of topics. Leave one out.")
    opened = Scores.open(scores, settings)

    def write(workspace: Workspace) -> SummarizeResult:
        (checks, notes), terms = given_checks(check, opened, settings), None
        joined = opened.joined(tables, settings)
        if topics:
            terms = Topics.of(joined)
            counted, left_out = counted_posts(
                terms.comparable(joined.filtered(chosen)), chosen, groups
            )
            measure = _topic_measure(counted, terms, topics)
        else:
            passing = joined.filtered(without_aspects(chosen))
            counted, left_out = counted_posts(passing, chosen, groups)
            measure = Measure.of_aspects(joined, chosen.aspects)
        shares = shares_by(counted, groups, measure)
        corrected = corrected_shares(counted, shares, checks) if checks else None
        if corrected and corrected.checks.max(initial=0) < MIN_CHECKS:
            raise InputError(
                f"No group has over {corrected.checks.max(initial=0)} checked posts among those "
                f"that count, and a correction needs {MIN_CHECKS}. Label more, or use fewer groups."
            )
        table = _as_table(shares, corrected, terms)
        write_small_table(table, workspace.staging / SHARES)
        return SummarizeResult(
            filters=str(chosen),
            time_zone=opened.time_zone,
            noun=measure.noun,
            by=table.column_names[: len(shares.groupings)],
            left_out=left_out,
            checks=corrected.checks.sum() if corrected else None,
            groups_not_corrected=(corrected.checks < MIN_CHECKS).sum() if corrected else 0,
            notes=[*opened.notes, *notes],
        )

    result = produce_answer(
        DECLARED,
        SummarizeResult,
        "summary",
        None if sheet else out,
        write,
        scores=opened,
        settings=settings,
        files={JOIN: tables, CHECK: check},
        question=(groups, str(chosen), topics),
    )
    if sheet:
        write_as_sheet(result.read(), sheet, opened.time_zone)
    return result


def _topic_measure(scores: Scores, topics: Topics, asked: int | Sequence[str | int]) -> Measure:
    if not isinstance(asked, int):
        return Measure.of_topics(topics.named(asked))
    if not 0 < asked <= MAX_TOPICS:
        raise InputError(f"--topics cannot be {asked}. Give a number from 1 to {MAX_TOPICS}.")
    if not (largest := largest_topics(scores, asked)):
        raise InputError("None of these posts has a main topic. Check the filters.")
    return Measure.of_topics(largest)


def _as_table(shares: Shares, corrected: CorrectedShares | None, topics: Topics | None) -> pa.Table:
    """A row for each group and aspect."""
    names, groups = list(shares.measure.names), len(shares.posts)
    group, name = np.divmod(np.arange(groups * len(names)), len(names))
    share, low, high = corrected[:3] if corrected else (shares.share, *shares.interval())
    is_corrected = corrected.checks >= MIN_CHECKS if corrected else np.zeros(groups, bool)
    columns = {shares.measure.noun: pa.array(names).take(name)}
    if topics:
        columns["terms"] = pa.array([topics.words(int(t)) for t in shares.measure.names]).take(name)
    columns |= {"posts": shares.posts.astype(int)[group], "share": share[name, group]}
    columns |= {"low": low[name, group], "high": high[name, group]}
    if corrected:
        columns["checks"] = corrected.checks[group]
    covers = pa.array([SAMPLING, SAMPLING_AND_MODEL])
    columns["interval_covers"] = covers.take(is_corrected[group].astype(int))
    keys = {f"by_{by}" if by in columns else by: key.take(group) for by, key in shares.keys.items()}
    return pa.table(keys | columns)
