"""Errors of held-out estimates beside the baselines, and what they mean in plain words."""

from typing import Any

import numpy as np
import pandas as pd

_BASELINES = {"mean": "mean", "last_value": "last value"}
_LEAST_GAIN = 0.02


def judge(
    predictions: pd.DataFrame, method: str, uses_last_value: bool
) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """The table of metrics, and each target's `rmse` by name and `verdict`."""
    names = {"predicted": method, "text_only": "text alone", **_BASELINES}
    if not uses_last_value:
        del names["text_only"]
    metrics, results = [], []
    for target, rows in predictions.groupby("target", sort=False):
        own = [
            {"target": target, "method": name, **_errors(rows["actual"], rows[column])}
            for column, name in names.items()
        ]
        rmse = {row["method"]: row["rmse"] for row in own}
        results.append({"target": target, "rmse": rmse, "verdict": _verdict(rmse, method)})
        metrics += own
    return pd.DataFrame(metrics), results


def _errors(actual: pd.Series, estimated: pd.Series) -> dict[str, float]:
    misses, varies = estimated - actual, np.ptp(actual) > 0 and np.ptp(estimated) > 0
    return {
        "rmse": float(np.sqrt((misses**2).mean())),
        "mae": float(misses.abs().mean()),
        "correlation": float(actual.corr(estimated)) if varies else np.nan,
    }


def _verdict(rmse: dict[str, float], method: str) -> str:
    best = min(_BASELINES.values(), key=rmse.__getitem__)
    if rmse[best] <= rmse[method]:
        return f"A baseline wins: the {best} does as well or better."
    if rmse[method] > (1 - _LEAST_GAIN) * rmse[best]:
        return f"It only ties with a baseline: the {best} is within {_LEAST_GAIN:.0%} of its error."
    gain = f"It beats both baselines, with {1 - rmse[method] / rmse[best]:.0%} less error"
    if rmse.get("text alone", 0) >= rmse[best]:
        return f"{gain} than the {best}. Text alone loses to that baseline."
    return f"{gain} than the {best}."
