"""What the columns of the scores mean. It needs only NumPy, so that readers start quickly."""

import re

import numpy as np

_LEAST_SHARE_OF_TOP = 1 / 3


def smooth(shares: np.ndarray, smoothing: float) -> np.ndarray:
    """Spread `smoothing` of each row evenly over the aspects."""
    return (1 - smoothing) * shares + smoothing / shares.shape[-1]


def is_about(shares: np.ndarray) -> np.ndarray:
    """Which aspects a post is about: those at or above its mean and a third of its largest."""
    top = shares.max(axis=1, keepdims=True)
    return shares >= np.maximum(top * _LEAST_SHARE_OF_TOP, np.minimum(top, 1 / shares.shape[1]))


def column_name(aspect: str) -> str:
    """The column of the scores that holds this aspect's probability."""
    return "p_" + (re.sub(r"\W+", "_", aspect.lower()).strip("_") or aspect)
