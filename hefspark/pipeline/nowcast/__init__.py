"""`nowcast`: posts and a target series to tested estimates of that series."""

from collections.abc import Sequence
from typing import Any

from hefspark.corpus.term_counts import readable
from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.nowcast.estimate import BILINEAR, estimate_series
from hefspark.pipeline.nowcast.features import read_candidates
from hefspark.pipeline.nowcast.periods import usable_periods
from hefspark.pipeline.nowcast.report import write_nowcast_page
from hefspark.pipeline.nowcast.settings import NowcastSettings
from hefspark.pipeline.nowcast.target_file import read_target
from hefspark.pipeline.nowcast.verdicts import judge
from hefspark.pipeline.period_tables import write_frame
from hefspark.scores.key import ScoreKey
from hefspark.settings import Settings
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import Manifest

_MAX_TARGETS = 20


def nowcast(
    inputs: Sequence[str],
    target: Place,
    columns: Sequence[str],
    out: Place,
    settings: Settings,
    *,
    terms: Place | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
) -> Manifest:
    """Write `predictions`, `metrics`, `estimates`, `words`, `users`, `examples` and the report."""
    own, files = (
        NowcastSettings.of(settings),
        [locate(path) for path in (target, terms) if path is not None],
    )
    if own.method == "keyphrase" and terms is None:
        raise InputError("--method keyphrase counts your phrases. List them in --terms FILE.")
    if not 0 < len(columns) <= _MAX_TARGETS:
        raise InputError(f"Name 1 to {_MAX_TARGETS} columns of the target.")
    series, dates_are_ends = read_target(files[0], columns, settings)
    analysis = Analysis.of(inputs, settings, model, aspects)
    candidates = read_candidates(files[1], analysis.tokenizer, settings) if terms else []

    def write(analysed: AnalysedPosts) -> dict[str, Any]:
        periods = usable_periods(readable(analysed.posts), series, dates_are_ends, settings)
        shares = {}
        if analysis.model and own.method not in ("keyphrase", *BILINEAR):
            key = ScoreKey(analysis.model.aspects, analysis.model.smoothing, settings.time_zone)
            shares = {aspect: key.share(aspect) for aspect in key.aspects}
        found = estimate_series(periods, candidates, shares, analysed.workspace.scratch, settings)
        metrics, results = judge(found.predictions, own.method, own.last_value)
        tables = {
            "predictions": found.predictions,
            "metrics": metrics,
            "estimates": found.estimates,
            "words": found.words,
            "examples": found.posts,
            **({"users": found.users} if own.method in BILINEAR else {}),
        }
        for name, table in tables.items():
            shown = table.drop(columns=list(settings.scores.hidden), errors="ignore")
            write_frame(shown, analysed.workspace.staging / name)
        details = {
            "counts": {**periods.counts, "tested": found.predictions["period"].nunique()},
            "span": periods.span,
            "min_posts": periods.min_posts,
            "results": [{**result, "chosen": found.chosen[result["target"]]} for result in results],
        }
        folder = analysed.workspace.staging
        write_nowcast_page(folder, found, metrics, periods, details, analysis.aspects, settings)
        return details

    cache_key = (series.to_csv(), dates_are_ends, candidates, own.model_dump())
    return analysis.produce("nowcast", out, write, cache_key, files)
