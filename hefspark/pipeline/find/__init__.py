"""`find`: stored scores to the posts about some aspects or topics."""

from __future__ import annotations

from collections.abc import Sequence

from hefspark.errors import InputError, OutputError
from hefspark.pipeline.find.query import SHARE, AspectQuery, Reach, best_matches
from hefspark.pipeline.find.result import POSTS, FindResult
from hefspark.pipeline.find.settings import DECLARED
from hefspark.pipeline.score_questions import (
    JOIN,
    produce_answer,
    several_tables,
    sheet_named,
    write_as_sheet,
)
from hefspark.scores.filters import Filters, several
from hefspark.scores.measures import without_aspects
from hefspark.scores.table import Scores, ScoresInput
from hefspark.scores.topics import Topics
from hefspark.settings import Settings
from hefspark.store.locations import Place
from hefspark.store.output import Workspace
from hefspark.store.parquet import write_small_table
from hefspark.tables import TableInput

MAX_SORTED_POSTS = 100_000


def find(
    scores: ScoresInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    filters: Filters | None = None,
    topics: str | Sequence[str | int] = (),
    reach: Reach = "usual",
    all_aspects: bool = False,
    limit: int | None = None,
    join: TableInput | Sequence[TableInput] = (),
    overwrite: bool = False,
) -> FindResult:
    """Find the posts that pass the filters, best first.

    `reach` says how much of a post the filters' aspects must hold, and `all_aspects` asks for every
    one of them. `topics` are numbers or terms. `out` is a folder, or a .csv or .xlsx file.
    """
    settings, chosen = settings or Settings(), filters or Filters()
    _check_options(chosen, reach, all_aspects, limit)
    sheet, tables = sheet_named(out, overwrite), several_tables(join)
    opened = Scores.open(scores, settings)

    def write(workspace: Workspace) -> FindResult:
        matches = opened.joined(tables, settings)
        if several(topics):
            known = Topics.of(matches)
            numbers = known.named(several(topics))
            matches = known.comparable(matches).filtered(Filters(where={"topic": numbers}))
        matches, columns = matches.filtered(without_aspects(chosen)), matches.own_columns
        if aspects := chosen.for_model(opened.aspects).aspects:
            query = AspectQuery(aspects, len(opened.aspects), reach, all_aspects)
            matches, columns = query.matches(matches), list(dict.fromkeys([*columns, SHARE]))
        best, total = best_matches(matches, columns, limit or MAX_SORTED_POSTS)
        if limit or total == len(best):
            write_small_table(best, workspace.staging / POSTS)
        elif sheet:
            raise OutputError(
                f"{total:,} posts match, and a sheet takes {MAX_SORTED_POSTS:,}. Add --limit, "
                "or give --out a folder."
            )
        else:
            matches.write(columns, workspace.staging / POSTS)
        posts = len(best) if limit else total
        return FindResult(
            filters=str(chosen), time_zone=opened.time_zone, posts=posts, matches=total
        )

    result = produce_answer(
        DECLARED,
        FindResult,
        "found",
        None if sheet else out,
        write,
        scores=opened,
        settings=settings,
        files={JOIN: tables},
        question=(str(chosen), topics, reach, all_aspects, limit),
    )
    if sheet:
        write_as_sheet(result.read(), sheet, opened.time_zone)
    return result


def _check_options(filters: Filters, reach: Reach, all_aspects: bool, limit: int | None) -> None:
    if limit is not None and not 1 <= limit <= MAX_SORTED_POSTS:
        raise InputError(
            f"--limit cannot be {limit}. Give 1 to {MAX_SORTED_POSTS:,}, or leave it out and give "
            "--out a folder."
        )
    if isinstance(reach, str) and reach not in ("strict", "usual", "broad"):
        raise InputError(f"reach cannot be {reach!r}. Give strict, usual, broad or a share.")
    if not isinstance(reach, str) and not 0 <= reach <= 1:
        raise InputError(f"--min-share cannot be {reach}. Give a number from 0 to 1.")
    if (reach != "usual" or all_aspects) and not filters.aspects:
        raise InputError(
            "--strict, --broad, --min-share and --all are about aspects. Add --aspect."
        )
