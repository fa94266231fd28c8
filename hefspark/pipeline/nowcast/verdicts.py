"""Errors of the tested estimates, and what the text adds to the best baseline."""

import numpy as np
import pandas as pd
from scipy import special

from hefspark.pipeline.result import Record
from hefspark.report.wording import Wording

BASELINES = {
    "mean": "mean",
    "last value": "last_value",
    "seasonal": "seasonal",
    "without text": "without_text",
}
"""Each baseline's name, and its column."""

_LEAST_GAIN, _MOST_CHANCE = 0.02, 0.05


class TargetResult(Record):
    """`gain` is the share of the best baseline's RMSE that the estimate removes, and `chance` is
    the one-sided p-value of that. `chosen` names the settings that validation chose.
    """

    target: str
    rmse: dict[str, float]
    best_baseline: str
    gain: float
    chance: float
    verdict: str
    chosen: str


def error_table(predictions: pd.DataFrame, method: str, uses_last_value: bool) -> pd.DataFrame:
    """`target`, `method`, `rmse`, `mae` and `correlation`, with each target's estimate first."""
    text_alone = {"text alone": "text_only"} if uses_last_value else {}
    return pd.DataFrame(
        {"target": target, "method": name, **_errors(rows["actual"], rows[column])}
        for target, rows in predictions.groupby("target", sort=False)
        for name, column in {method: "predicted", **text_alone, **BASELINES}.items()
        if rows[column].notna().all()
    )


def judge(
    target: str, predictions: pd.DataFrame, metrics: pd.DataFrame, delay: int, chosen: str
) -> TargetResult:
    """Compare a target's estimate with the baseline that did best on the same periods."""
    rows = predictions[predictions["target"] == target]
    rmse = metrics[metrics["target"] == target].set_index("method")["rmse"]
    best = rmse[rmse.index.isin(BASELINES)].idxmin()
    gain = 1 - rmse.iloc[0] / rmse[best] if rmse[best] > 0 else 0.0
    ours, theirs = ((rows[name] - rows["actual"]) ** 2 for name in ("predicted", BASELINES[best]))
    chance = chance_of_gain((theirs - ours).to_numpy(), delay)
    return TargetResult(
        target=target,
        rmse=rmse.to_dict(),
        best_baseline=best,
        gain=gain,
        chance=chance,
        verdict=verdict(best, gain, chance, Wording()),
        chosen=chosen,
    )


def verdict(baseline: str, gain: float, chance: float, _: Wording) -> str:
    best = {
        "mean": _("the mean"),
        "last value": _("the last value"),
        "seasonal": _("the seasonal baseline"),
        "without text": _("the estimate without text"),
    }[baseline]
    if gain < _LEAST_GAIN:
        return _("The text adds nothing: {best} does as well or better.", best=best)
    if chance > _MOST_CHANCE:
        return _(
            "The text adds no more than chance could: {gain:.0%} less error than {best}.",
            gain=gain,
            best=best,
        )
    return _(
        "The text helps: {gain:.0%} less error than the best baseline, {best}.",
        gain=gain,
        best=best,
    )


def chance_of_gain(gains: np.ndarray, delay: int) -> float:
    """The one-sided p-value of a mean gain above 0, by Diebold and Mariano's test.

    Errors within `delay` periods of each other rest on the same last value, so their covariances
    count too, with Bartlett's weights. With a delay of 1 this is the paired t-test.
    """
    count, centred = len(gains), gains - gains.mean()
    lags = range(1, min(delay, count))
    spread = centred @ centred + sum(2 * (1 - k / delay) * centred[k:] @ centred[:-k] for k in lags)
    if spread <= 0:
        return float(count < 2 or gains.mean() <= 0)
    return float(special.stdtr(count - 1, -gains.mean() / np.sqrt(spread / count / (count - 1))))


def _errors(actual: pd.Series, estimated: pd.Series) -> dict[str, float]:
    misses, varies = estimated - actual, np.ptp(actual) > 0 and np.ptp(estimated) > 0
    return {
        "rmse": float(np.sqrt((misses**2).mean())),
        "mae": float(misses.abs().mean()),
        "correlation": float(actual.corr(estimated)) if varies else np.nan,
    }
