"""`nowcast`: posts and a target series to tested estimates of that series."""

from __future__ import annotations

from collections.abc import Sequence

from hefspark.corpus.source import PostInput
from hefspark.corpus.term_counts import readable
from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.nowcast.estimate import estimate_series
from hefspark.pipeline.nowcast.features import read_candidates
from hefspark.pipeline.nowcast.report import write_nowcast_page
from hefspark.pipeline.nowcast.result import NowcastCounts, NowcastResult
from hefspark.pipeline.nowcast.settings import DECLARED, TARGET, TERMS, NowcastSettings
from hefspark.pipeline.nowcast.target_file import read_target
from hefspark.pipeline.nowcast.usable_periods import usable_periods
from hefspark.pipeline.nowcast.verdicts import error_table, judge
from hefspark.pipeline.period_tables import write_frame
from hefspark.scores.filters import Filters
from hefspark.settings import Settings
from hefspark.store.locations import Place
from hefspark.tables import TableInput

_MAX_TARGETS = 20


def nowcast(
    inputs: PostInput,
    target: TableInput,
    columns: str | Sequence[str],
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    terms: TableInput | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
    filters: Filters | None = None,
) -> NowcastResult:
    """Estimate the `columns` of a target series from posts, and test that forward in time."""
    settings, columns = settings or Settings(), [columns] if isinstance(columns, str) else columns
    own = NowcastSettings.of(settings)
    if own.method == "keyphrase" and terms is None:
        raise InputError("--method keyphrase counts your phrases. List them in --terms FILE.")
    if not 0 < len(columns) <= _MAX_TARGETS:
        raise InputError(f"Name 1 to {_MAX_TARGETS} columns of the target.")
    series, dates_are_ends = read_target(target, columns, settings)
    analysis = Analysis.of(inputs, settings, model, aspects, filters)
    candidates = [] if terms is None else read_candidates(terms, analysis.tokenizer, settings)
    takes_shares = own.method != "keyphrase" and not own.is_bilinear
    shares = analysis.model.aspects if analysis.model and takes_shares else []

    def write(analysed: AnalysedPosts) -> NowcastResult:
        periods = usable_periods(readable(analysed.posts), series, dates_are_ends, settings)
        found = estimate_series(periods, candidates, shares, analysed.workspace.scratch, settings)
        metrics = error_table(found.predictions, own.method, own.last_value)
        tables = {
            "predictions": found.predictions,
            "metrics": metrics,
            "estimates": found.estimates,
            "words": found.words,
            "examples": found.posts,
            **({"users": found.users} if own.is_bilinear else {}),
        }
        for name, table in tables.items():
            shown = table.drop(columns=list(settings.scores.hidden), errors="ignore")
            write_frame(shown, analysed.workspace.staging / name)
        result = NowcastResult(
            filters=str(analysis.filters),
            span=periods.span,
            time_zone=settings.time_zone,
            delay=own.delay,
            season=found.season,
            min_posts=periods.min_posts,
            counts=NowcastCounts(**periods.counts, tested=found.predictions["period"].nunique()),
            results=[
                judge(name, found.predictions, metrics, own.delay, chosen)
                for name, chosen in found.chosen.items()
            ],
        )
        write_nowcast_page(analysed.workspace.staging, found, metrics, periods, result, settings)
        return result

    files, cache_key = {TARGET: target, TERMS: terms}, list(series.columns)
    return analysis.run(
        DECLARED, NowcastResult, "nowcast", out, write, files=files, cache_key=cache_key
    )
